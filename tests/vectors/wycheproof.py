"""Project Wycheproof's vectors, from the folder that $WYCHEPROOF names."""

import json
import os
from pathlib import Path

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.utils import decode_dss_signature

from tests.support.libeccp import Call
from tests.vectors import cases
from tests.vectors.cases import CURVES_BY_NAME, Case, Command, Expect

FOLDER = os.environ.get("WYCHEPROOF")
DER = serialization.Encoding.DER
GROUPS = {group.name: group for group in ec.EllipticCurve.__subclasses__()}


def groups(schema):
    """(file name, group) from each file of this schema."""
    if not Path(FOLDER).is_dir():
        raise FileNotFoundError(f"WYCHEPROOF names {FOLDER}, which is not a folder")
    for path in sorted(Path(FOLDER).glob("*_test.json")):
        document = json.loads(path.read_bytes())
        if document["schema"].startswith(f"{schema}_schema"):
            yield from ((path.name, group) for group in document["testGroups"])


def read(schema):
    """(name, curve, group, test) on each curve that the card has."""
    for file, group in groups(schema):
        if curve := CURVES_BY_NAME.get(group.get("publicKey", group)["curve"]):
            for test in group["tests"]:
                yield f"{file}, tcId {test['tcId']}", curve, group, test


def expectation(test, refusals, result):
    statuses = {"valid": ("OK",), "invalid": refusals, "acceptable": ("OK", *refusals)}
    return Expect(statuses[test["result"]], result)


def case(name, test, request, refusals, result=None):
    return Case(name, tuple(test["flags"]), request, expectation(test, refusals, result))


def signatures_p1363():
    for name, curve, group, test in read("ecdsa_p1363_verify"):
        arguments = (
            bytes.fromhex(group["publicKey"]["uncompressed"]),
            cases.digest_of(group["sha"], bytes.fromhex(test["msg"])),
            bytes.fromhex(test["sig"]),
        )
        yield case(name, test, Call("verify", curve, arguments), ("BAD_SIGNATURE",))


def signatures_ed25519():
    for name, curve, group, test in read("eddsa_verify"):
        arguments = tuple(map(bytes.fromhex, (group["publicKey"]["pk"], test["msg"], test["sig"])))
        yield case(name, test, Call("verify", curve, arguments), ("BAD_SIGNATURE",))


def der_verification(curve, group, message, signature):
    try:
        r, s = decode_dss_signature(signature)
    except ValueError:
        return None
    x, y = (int(group["publicKey"][name], 16) for name in ("wx", "wy"))
    return cases.verification(curve, x, y, cases.digest_of(group["sha"], message), r, s)


def signatures_der():
    """Sound encodings go to the card in a batch. The rest test the command's parser."""
    for name, curve, group, test in read("ecdsa_verify"):
        message, signature = bytes.fromhex(test["msg"]), bytes.fromhex(test["sig"])
        if request := der_verification(curve, group, message, signature):
            yield case(name, test, request, ("BAD_SIGNATURE",))
        else:
            key = bytes.fromhex(group["publicKeyDer"])
            options = ("--key", key, "--hash", group["sha"], "--signature", signature)
            yield case(name, test, Command(curve, ("verify", *options, message)), ("exit 1",))


def point_agreement(name, curve, test, point):
    call = Call("ecdh", curve, (bytes.fromhex(test["private"]), point))
    return case(name, test, call, ("BAD_POINT", "POINT_FORMAT"), bytes.fromhex(test["shared"]))


def agreements_point():
    for name, curve, _, test in read("ecdh_ecpoint_test"):
        yield point_agreement(name, curve, test, bytes.fromhex(test["public"]))


def agreements_x25519():
    """Every string is a key here, so only the all-zero secret may be refused, and it must be."""
    for name, curve, _, test in read("xdh_comp"):
        private, public, shared = (bytes.fromhex(test[k]) for k in ("private", "public", "shared"))
        expect = Expect(result=shared) if any(shared) else Expect(("BAD_POINT",))
        yield Case(name, tuple(test["flags"]), Call("ecdh", curve, (private, public)), expect)


def agreements_der():
    """Keys in the usual encoding go to the card in a batch. The rest go through the command."""
    for name, curve, group, test in read("ecdh_test"):
        key = ec.derive_private_key(int(test["private"], 16), GROUPS[group["curve"]]())
        usual = key.public_key().public_bytes(DER, serialization.PublicFormat.SubjectPublicKeyInfo)
        peer, point_size = bytes.fromhex(test["public"]), 1 + 2 * cases.width(curve)
        if peer[:-point_size] == usual[:-point_size]:
            yield point_agreement(name, curve, test, peer[-point_size:])
        else:
            own = key.private_bytes(
                DER, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
            )
            command = Command(curve, ("derive", "--key", own, "--peer", peer, "--out", "-"))
            yield case(name, test, command, ("exit 2",), bytes.fromhex(test["shared"]))
