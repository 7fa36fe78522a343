"""No secret stays on the card. The simulator's memory holds the card's, the rings and its own."""

import hashlib
import random
import signal

import pytest

from gateware.contract import Engine, Op, Status, formats_of, operations_on, record_format
from gateware.contract.curves import CURVES, ED25519, P256, P384, X25519, Montgomery
from gateware.contract.rsa import PUBLIC_EXPONENT, RSA2048
from gateware.contract.wrapping import Use
from gateware.phy.ultrascale_stub import REQUEST_BEATS
from gateware.profiles import PROFILES, Family
from tests.card.rig import ABORTED, nops
from tests.key_unit import requests as key_unit
from tests.support import wrapping
from tests.support.jobs import KeyPair, rsa_pair, width
from tests.support.memory import read_memory, read_unused_stack, search, search_dwords
from tests.support.records import Record
from tests.support.waiting import wait_until

SECRET_OPS = sorted(
    {each.op for each in formats_of([P256]) if any(f.secret for f in each.operands)}
)
DIGEST = bytes(range(32))
SAMPLED_CURVES = (P256, P384, X25519)  # one limb, two limbs, and the ladder
ECDH_CURVES = [curve for curve in CURVES if curve is not ED25519]


def secret_request(op, curve, seed=0, **changes):
    """A request, and by name what nobody may find afterwards."""
    draw = random.Random(f"{op} {curve.name} {seed}")
    ours, peer = KeyPair.draw(curve, draw), KeyPair.draw(curve, draw)
    size, nonce = width(curve), draw.randrange(1, curve.n)
    if isinstance(curve, Montgomery):
        key, x, y, shared = ours.private[::-1], peer.public[::-1], b"", ours.agree(peer)[::-1]
    else:
        key, x, y, shared = (
            ours.private,
            peer.public[1:-size],
            peer.public[-size:],
            ours.agree(peer),
        )
    operands = {"key": key, "x": x, "y": y, "digest": draw.randbytes(20)}
    operands |= {"nonce": nonce.to_bytes(size), "blind": draw.randbytes(32)}
    secrets = {f.name: operands[f.name] for f in record_format(op, curve).operands if f.secret}
    if op == Op.SIGN:
        secrets["inverse of the nonce"] = pow(nonce, -1, curve.n).to_bytes(size)
    if op == Op.ECDH:
        secrets["shared secret"] = shared
    numbers = {name: int.from_bytes(value) for name, value in operands.items()} | changes
    names = {f"{curve.name} {op.name} {seed} {name}": value for name, value in secrets.items()}
    return bytes(Record(op, curve, numbers).encode(tag=seed)), names


def batch(count):
    requests = [secret_request(SECRET_OPS[i % 3], P256, i) for i in range(count)]
    secrets = {name: value for _, names in requests for name, value in names.items()}
    return [request for request, _ in requests], secrets


class Inspector:
    def __init__(self, simulator):
        self._simulator = simulator
        self._before = read_memory(simulator.process)

    def find_now(self, secrets):
        memory = read_memory(self._simulator.process)
        return search(memory, secrets) | search_dwords(memory, self._before, secrets)

    def find_when_idle(self, secrets):
        self._simulator.wait_until_asleep()
        return self.find_now(secrets)


def start_working(channel, observer, requests):
    products = observer.counters()["products"]
    channel.send(requests)
    wait_until(lambda: observer.counters()["products"] > products)


def test_the_search_finds_a_key_and_a_nonce_in_flight(simulator, channel):
    inspector = Inspector(simulator)
    request, secrets = secret_request(Op.SIGN, P384)
    assert inspector.find_now(secrets) == set()
    start_working(channel, simulator.connect(), [request])
    simulator.process.send_signal(signal.SIGSTOP)
    found = inspector.find_now(secrets)
    # The ring has them as the record does. Only a core's registers have them as numbers.
    for name in ("P-384 SIGN 0 key", "P-384 SIGN 0 nonce"):
        assert {(name, "big-endian"), (name, "little-endian"), (name, "dword")} <= found


@pytest.mark.parametrize("op", SECRET_OPS, ids=lambda op: op.name)
def test_nothing_stays_after_a_request(each_phy, simulator, channel, op, soak):
    """One at a time, or a later request would cover what an earlier one left."""
    inspector = Inspector(simulator)
    for curve in ECDH_CURVES if soak else SAMPLED_CURVES:
        if op in operations_on(curve):
            request, secrets = secret_request(op, curve)
            assert channel.ask(request).status == Status.OK
            if PROFILES[each_phy].family is Family.ULTRASCALE_PLUS:
                # These overwrite the PCIe block's buffer, and pass nothing behind the router.
                channel.exchange(nops(range(REQUEST_BEATS)))
            assert inspector.find_when_idle(secrets) == set()


def key_unit_case(op, curve):
    """A request of the key unit's, and the key that it will hold."""
    draw = random.Random(f"{op} {curve.name}")
    key, peer = (key_unit.draw_key(curve, draw) for _ in range(2))
    blob, scalar = wrapping.wrap(key), wrapping.scalar_of(key)
    request = {
        Op.SIGN_WRAPPED: lambda: key_unit.signing(blob, DIGEST),
        Op.ECDH_WRAPPED: lambda: key_unit.agreeing(blob, peer),
        Op.REWRAP: lambda: key_unit.request(op, curve, **blob.operands),
        Op.WRAP: lambda: key_unit.request(op, curve, uses=Use.SIGN, key=scalar),
        Op.GENERATE: lambda: key_unit.request(op, curve, uses=Use.SIGN),
    }[op]()
    return request, key


def test_the_key_unit_keeps_only_the_wrapping_key_and_that_until_it_is_erased(simulator, channel):
    inspector = Inspector(simulator)
    wrapping.load(simulator.path)
    wrapping_key = {"wrapping key": wrapping.WRAPPING_KEY}
    for op in operations_on(P256, Engine.KEY_UNIT):
        request, key = key_unit_case(op, P256)
        (answer,) = key_unit.ask(simulator, request)
        assert answer.status == Status.OK
        if op == Op.GENERATE:
            key = key_unit.new_blob(answer, P256).unwrap()
        secrets = {op.name: wrapping.scalar_of(key).to_bytes(32)}
        if op == Op.SIGN_WRAPPED:
            secrets["nonce"] = key_unit.nonce_of(answer, key, DIGEST).to_bytes(32)
        assert inspector.find_when_idle(secrets) == set()
    assert inspector.find_now(wrapping_key)
    assert key_unit.statuses(simulator, key_unit.request(Op.ERASE)) == [Status.OK]
    assert inspector.find_when_idle(wrapping_key) == set()


def test_nothing_stays_of_a_wrapped_ed25519_key(simulator):
    inspector = Inspector(simulator)
    wrapping.load(simulator.path)
    key, message = key_unit.draw_key(ED25519, random.Random(0)), bytes(4096)
    seed, expanded = key.private_bytes_raw(), wrapping.plaintext_of(key)
    nonce = hashlib.sha512(expanded[32:64] + message).digest()
    reduced = (int.from_bytes(nonce, "little") % ED25519.n).to_bytes(32)
    secrets = {"seed": seed, "scalar": expanded[:32], "prefix": expanded[32:64]}
    secrets |= {"nonce": nonce, "reduced nonce": reduced}
    for request in (
        key_unit.request(Op.WRAP, ED25519, uses=Use.SIGN, seed=int.from_bytes(seed)),
        key_unit.signing_message(wrapping.wrap(key), message),
    ):
        assert key_unit.statuses(simulator, request) == [Status.OK]
        assert inspector.find_when_idle(secrets) == set()


def test_nothing_stays_of_a_wrapped_rsa_key(simulator, draw):
    inspector = Inspector(simulator)
    wrapping.load(simulator.path)
    key = rsa_pair(RSA2048).key
    plain, n = wrapping.plaintext_of(key), key.public_key().public_numbers().n
    secrets = {at: plain[at : at + 32] for at in range(0, len(plain), 32)}
    secrets["output"] = draw.randbytes(255)
    block = pow(int.from_bytes(secrets["output"]), PUBLIC_EXPONENT, n)
    for request in (
        key_unit.request(Op.WRAP, RSA2048, uses=Use.SIGN, key=int.from_bytes(plain), modulus=n),
        key_unit.request(Op.SIGN_WRAPPED, RSA2048, **wrapping.wrap(key).operands, input=block),
    ):
        assert key_unit.statuses(simulator, request) == [Status.OK]
        assert inspector.find_when_idle(secrets) == set()


def test_no_wrapped_key_stays_after_a_reset_or_a_refusal(simulator, channel):
    inspector = Inspector(simulator)
    wrapping.load(simulator.path)
    request, key = key_unit_case(Op.SIGN_WRAPPED, P256)
    secrets = {"key": wrapping.scalar_of(key).to_bytes(32)}
    misuse = key_unit.signing(wrapping.wrap(key, Use.DERIVE), DIGEST)
    assert key_unit.statuses(simulator, misuse) == [Status.WRONG_USE]
    assert inspector.find_when_idle(secrets) == set()

    start_working(channel, simulator.connect(), [bytes(request)] * 90)
    simulator.process.send_signal(signal.SIGSTOP)
    assert inspector.find_now(secrets)
    simulator.faults.inject("reset")
    simulator.process.send_signal(signal.SIGCONT)
    assert ABORTED in {completion.status for completion in channel.receive(90)}
    assert inspector.find_when_idle(secrets) == set()


def test_nothing_stays_after_a_refusal(simulator, channel):
    inspector = Inspector(simulator)
    good, secrets = secret_request(Op.ECDH, P256)
    for request, status in (
        (secret_request(Op.ECDH, P256, y=1)[0], Status.BAD_POINT),
        (b"\xff" + good[1:], Status.UNSUPPORTED),
        (good[:-1], Status.BAD_RECORD),
    ):
        assert channel.ask(request).status == status
        assert inspector.find_when_idle(secrets) == set()


@pytest.mark.parametrize("faults", ["reset", "core-bit", "removed returned"])
def test_nothing_stays_after_a_reset(each_phy, simulator, channel, faults):
    """There are more requests than contexts, so the reset finds some in every buffer."""
    inspector = Inspector(simulator)
    requests, secrets = batch(90)
    start_working(channel, simulator.connect(), requests)
    first, *later = faults.split()
    simulator.faults.inject(first)
    assert ABORTED in {completion.status for completion in channel.receive(len(requests))}
    for fault in later:
        simulator.faults.inject(fault)
        assert channel.ask(*nops([0])).status == Status.OK
    assert inspector.find_when_idle(secrets) == set()


def test_the_simulator_wipes_its_own_stack(simulator, channel):
    """Whether a key would stay there depends on timing, so the searches seldom show it."""
    channel.exchange(batch(3)[0])
    simulator.wait_until_asleep()
    unused = read_unused_stack(simulator.process)
    assert len(unused) - unused.count(0) < 64  # the return addresses of the wipe itself


def test_nothing_stays_after_a_client_leaves(simulator, channel):
    inspector = Inspector(simulator)
    requests, secrets = batch(90)
    start_working(channel, simulator.connect(), requests)
    channel.socket.close()
    assert inspector.find_when_idle(secrets) == set()
