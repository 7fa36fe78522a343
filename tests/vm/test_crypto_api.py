"""The card in the kernel's crypto API."""

import datetime
import hashlib

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.card.rig import SELF_TEST
from tests.support.card import Counts
from tests.vm import inside, scenarios

# One digest is longer than the group order, and one is shorter.
SIGNERS = {
    "p192": (ec.SECP192R1(), hashes.SHA256()),
    "p256": (ec.SECP256R1(), hashes.SHA256()),
    "p384": (ec.SECP384R1(), hashes.SHA384()),
    "p521": (ec.SECP521R1(), hashes.SHA512()),
}
ECDH_CURVES = ("p192", "p256", "p384")

KERNEL_DEPTH = 256
MAY_SLEEP, MAY_BACKLOG = 0x200, 0x400


def ecdsa_curves(guest):
    return [name for name in SIGNERS if name != "p521" or guest.kernel != "6.1"]


def add_key(guest, name):
    """Loads a certificate. Returns a function that gives the command to verify a signature."""
    curve, algorithm = SIGNERS[name]
    key, today = ec.generate_private_key(curve), datetime.datetime.now()
    subject = x509.Name.from_rfc4514_string(f"CN={name}")
    certificate = x509.CertificateBuilder(
        subject, subject, key.public_key(), x509.random_serial_number(), today, today
    ).sign(key, algorithm)
    files = {
        "der": certificate.public_bytes(serialization.Encoding.DER),
        "digest": hashlib.new(algorithm.name, b"message").digest(),
        "good": (good := key.sign(b"message", ec.ECDSA(algorithm))),
        "bad": key.sign(b"another message", ec.ECDSA(algorithm)),
        "cut": good[:-1],
    }
    guest.call(scenarios.write_files, {f"/run/{name}.{end}": data for end, data in files.items()})
    serial = guest.run(f"keyctl padd asymmetric '' @u < /run/{name}.der").stdout.strip()
    return lambda signature: (
        f"keyctl pkey_verify {serial} 0 /run/{name}.digest /run/{name}.{signature} "
        f"enc=x962 hash={algorithm.name} 2>&1 && echo accepted || true\n"
    )


def verdicts(output):
    return [line.rpartition(": ")[2] for line in output.splitlines()]


@pytest.fixture
def without_card(guest):
    """Returns a function that unbinds the card until the test ends."""
    address = guest.call(inside.address)
    yield lambda: guest.write(inside.DRIVER / "unbind", address.encode())
    guest.write(inside.DRIVER / "bind", address.encode())
    guest.call(inside.await_card)


def test_the_kernels_self_tests_pass_on_the_card(guest):
    before = guest.counts()
    guest.run("rmmod eccp")
    guest.load_driver(kernel_self_tests=True)
    moved = guest.counts() - before - SELF_TEST

    names = [f"ecdsa-nist-{name}" for name in ecdsa_curves(guest)]
    names += [f"ecdh-nist-{name}" for name in ECDH_CURVES]
    found = {e["name"]: (e["selftest"], e["priority"]) for e in guest.call(inside.algorithms)}
    assert found == dict.fromkeys(names, ("passed", "300"))
    # The kernel has at least four signatures and one agreement for each curve.
    assert moved.verify >= 4 * len(ecdsa_curves(guest))
    assert min(moved.keygen, moved.ecdh) >= len(ECDH_CURVES)


def test_keyctl_verifies_on_the_card(guest):
    for name in ecdsa_curves(guest):
        verify = add_key(guest, name)
        before = guest.counts()
        output = guest.run(verify("good") + verify("bad")).stdout
        assert verdicts(output) == ["accepted", "Key was rejected by service"]
        assert guest.counts() - before == Counts(verify=2)
        # From Linux 6.13 the kernel parses the signature itself, and its error differs.
        (cut,) = verdicts(guest.run(verify("cut")).stdout)
        assert cut in ("Bad message", "Key was rejected by service")


def test_keyctl_gets_through_a_flood(guest):
    verify = add_key(guest, "p256")
    user_queues = int(guest.read(inside.sysfs() / "queues")) - 1
    before = guest.counts()
    output, flooded = guest.call(
        scenarios.run_under_flood, verify("good") + verify("bad"), user_queues
    )
    assert verdicts(output) == ["accepted", "Key was rejected by service"]
    assert (guest.counts() - before).verify == 2
    assert flooded > 0
    guest.call(scenarios.await_no_requests)


@pytest.mark.parametrize("flags", [0, MAY_BACKLOG, MAY_SLEEP], ids=["none", "backlog", "sleep"])
def test_flags_decide_what_happens_past_the_kernels_share(guest, caller, flags):
    count = KERNEL_DEPTH + 100
    before = guest.counts()
    seen, point = guest.call(scenarios.kernel_burst, count, flags)
    # The card frees a few places during the burst.
    excess = count - seen["accepted"]
    assert seen["accepted"] >= KERNEL_DEPTH
    assert (
        seen
        == {"accepted": count - excess}
        | {
            0: {"refused": excess},
            MAY_BACKLOG: {"backlogged": excess, "promoted": excess},
            MAY_SLEEP: {},
        }[flags]
    )
    assert point == caller
    assert (guest.counts() - before).keygen == count - seen.get("refused", 0)


@pytest.mark.parametrize("how", ["reset", "unbind"])
def test_the_kernels_requests_survive_the_loss_of_their_card(guest, caller, how):
    address = guest.call(inside.address)
    switch = {
        "reset": (inside.sysfs() / "reset", "1"),
        "unbind": (inside.DRIVER / "unbind", address),
    }[how]
    count = KERNEL_DEPTH + 20
    (seen, point), too_late = guest.call(
        scenarios.disturb_kernel_burst, count, MAY_BACKLOG, *switch
    )
    if how == "unbind":
        guest.write(inside.DRIVER / "bind", address.encode())
        guest.call(inside.await_card)
    assert not too_late
    assert seen.pop("promoted", 0) == seen.get("backlogged", 0)
    assert seen.pop("accepted") + seen.pop("backlogged", 0) == count
    assert (seen, point) == ({}, caller)


def test_transforms_outlive_the_last_card(guest, caller, without_card):
    verify = add_key(guest, "p256")
    without_card()
    assert guest.call(scenarios.kernel_burst, 2, 0) == ({"accepted": 2}, caller)
    # Debian builds 6.1 without the kernel's own ECDSA.
    software = ["accepted", "Key was rejected by service"]
    expected = ["No such device"] * 2 if guest.kernel == "6.1" else software
    assert verdicts(guest.run(verify("good") + verify("bad")).stdout) == expected
