"""The command and the library, when records are damaged between them and the card."""

from contextlib import ExitStack

import pytest

from gateware.contract import Op, Status
from tests.support.records import header_field, operand_slices, result_slices, set_field
from tests.support.relay import Relay

SIGN = "sign --key key.pem --out sig message"


@pytest.fixture
def tap(user, card, socket_paths):
    with ExitStack() as stack:

        def insert(**changes):
            relay = stack.enter_context(Relay(next(socket_paths), card, **changes))
            user.env["ECCP_DEVICE"] = str(relay.path)

        yield insert


def spoil_signature(completion):
    if header_field(completion, "op") == Op.SIGN:
        completion[result_slices(completion)["s"].stop - 1] ^= 1


def zero_nonces(limit, attempts):
    """Makes the card refuse up to `limit` nonces, and notes what each attempt held."""

    def change(request):
        if header_field(request, "op") == Op.SIGN:
            places = operand_slices(request)
            attempts.append({name: bytes(request[place]) for name, place in places.items()})
            if len(attempts) <= limit:
                request[places["nonce"]] = bytes(len(attempts[0]["nonce"]))

    return change


def test_a_retry_has_a_new_nonce_and_blinding_value(user, tap):
    attempts = []
    tap(on_request=zero_nonces(2, attempts))
    user.eccp(SIGN)
    assert user.openssl_accepts()
    distinct = {name: len({attempt[name] for attempt in attempts}) for name in attempts[0]}
    assert distinct == {"key": 1, "digest": 1, "nonce": 3, "blind": 3}


def test_retries_end(user, tap):
    attempts = []
    tap(on_request=zero_nonces(100, attempts))
    user.fails(SIGN, Status.BAD_RANDOM.meaning)
    assert len(attempts) == 5


def test_a_faulty_deterministic_signature_is_withheld(user, tap):
    tap(on_completion=spoil_signature)
    user.fails(f"{SIGN} --deterministic", Status.FAULT.meaning)


@pytest.mark.parametrize(
    ("field", "value"), [("tag", 0), ("length", 0), ("length", 64), ("status", 99), ("op", Op.ECDH)]
)
def test_a_completion_that_breaks_the_contract_is_no_result(user, tap, field, value):
    def change(completion):
        if header_field(completion, "op") == Op.SIGN:
            set_field(completion, field, value)

    tap(on_completion=change)
    user.fails(SIGN, "breaks the contract")


def test_speed_notices_a_wrong_result(user, tap):
    tap(on_completion=spoil_signature)
    user.fails("speed --curve P-192 --op sign --count 2 --json", "differs from OpenSSL's", 1)


def test_selftest_notices_a_card_that_accepts_every_signature(user, tap):
    def accept(completion):
        if header_field(completion, "status") == Status.BAD_SIGNATURE:
            set_field(completion, "status", Status.OK)

    tap(on_completion=accept)
    done = user.run("selftest")
    assert done.returncode == 1
    assert b"P-521: wrong answer in refusing a bad signature" in done.stderr
