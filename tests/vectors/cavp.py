"""NIST's CAVP vectors, from the cryptography_vectors package."""

import re
from dataclasses import dataclass

from cryptography_vectors import open_vector_file

from gateware.contract import Op
from gateware.contract.curves import Curve
from tests.support.libeccp import Call
from tests.support.records import Record
from tests.vectors import cases
from tests.vectors.cases import CURVES_BY_NAME, Case, Expect, fixed, point

EDITIONS = ("FIPS_186-2", "FIPS_186-3")
KAS_FILES = [
    f"ECDH/KASValidityTest_ECCStaticUnified_{kind}_{role}.fax"
    for kind in ("NOKC_ZZOnly", "KDFConcat_NOKC")
    for role in ("init", "resp")
]


@dataclass(frozen=True)
class Vector:
    name: str
    curve: Curve
    hash_name: str
    fields: dict[str, str]

    def numbers(self, *names):
        return [int(self.fields[name], 16) for name in names]

    @property
    def digest(self):
        return cases.digest_of(self.hash_name, bytes.fromhex(self.fields["Msg"]))

    @property
    def verdict(self):
        return self.fields["Result"]

    @property
    def passes(self):
        return self.verdict.startswith("P")


def paragraphs_of(path):
    with open_vector_file(f"asymmetric/{path}", "r") as file:
        return re.split(r"\n\s*\n", file.read())


def fields_of(paragraph):
    return dict(re.findall(r"^(\w+) = (.*\S)", paragraph, re.MULTILINE))


def read(path):
    """The file's paragraphs, on the curves that the card has."""
    curve_name = hash_name = parameter_set = None
    parameter_sets = {}
    for number, paragraph in enumerate(paragraphs_of(path)):
        for heading in re.findall(r"^\[(.*)\]", paragraph, re.MULTILINE):
            if match := re.fullmatch(r"([PKB]-\d+)(?:,(\S+))?", heading):
                curve_name, hash_name = match[1], match[2] or "SHA-1"
            elif match := re.fullmatch(r"(E[A-E])(?: - \w+)?", heading):
                parameter_set = match[1]
                curve_name = parameter_sets.get(parameter_set)
            elif match := re.fullmatch(r"Curve selected: +(\S+)", heading):
                parameter_sets[parameter_set] = match[1]
        fields = fields_of(paragraph)
        if len(fields) > 1 and curve_name in CURVES_BY_NAME:
            name = f"{path}, paragraph {number}"
            yield Vector(name, CURVES_BY_NAME[curve_name], hash_name, fields)


def read_editions(file):
    return [vector for edition in EDITIONS for vector in read(f"ECDSA/{edition}/{file}")]


def key_pair():
    for vector in read_editions("KeyPair.rsp"):
        curve, (d, x, y) = vector.curve, vector.numbers("d", "Qx", "Qy")
        call = Call("public_key", curve, (fixed(curve, d),))
        yield Case(vector.name, (), call, Expect(result=point(curve, x, y)))


def refusal_of_point(curve, x, y):
    fits_a_record = cases.fit(cases.operand_bytes(curve), x, y)
    return Expect(("BAD_POINT" if fits_a_record else "POINT_FORMAT",))


def public_key_validation():
    """The card validates every point that it takes, and with the key 1 it gives x back."""
    for vector in read_editions("PKV.rsp"):
        curve, (x, y) = vector.curve, vector.numbers("Qx", "Qy")
        expect = Expect(result=fixed(curve, x)) if vector.passes else refusal_of_point(curve, x, y)
        yield Case(vector.name, (vector.verdict,), cases.agreement(curve, 1, x, y), expect)


def signature_generation():
    for vector in read_editions("SigGen.txt"):
        curve, (d, k, r, s) = vector.curve, vector.numbers("d", "k", "R", "S")
        operands = {"key": d, "nonce": k, "digest": cases.leftmost_bits(curve, vector.digest)}
        record = Record(Op.SIGN, curve, operands)
        yield Case(vector.name, (vector.hash_name,), record, Expect(result=fixed(curve, r, s)))


def signature_verification():
    for vector in read_editions("SigVer.rsp"):
        x, y, r, s = vector.numbers("Qx", "Qy", "R", "S")
        request = cases.verification(vector.curve, x, y, vector.digest, r, s)
        refusals = ("BAD_SIGNATURE", *(["BAD_POINT"] if "Q changed" in vector.verdict else []))
        flags = (vector.verdict, vector.hash_name) if vector.passes else (vector.verdict,)
        yield Case(vector.name, flags, request, Expect() if vector.passes else Expect(refusals))


def agreement_case(vector):
    """Aims at what the verdict says was changed. Changes after Z leave Z right."""
    curve, verdict = vector.curve, vector.verdict
    own_key, *own_point = vector.numbers("dsIUT", "QsIUTx", "QsIUTy")
    peer_key, *peer_point = vector.numbers("dsCAVS", "QsCAVSx", "QsCAVSy")
    if "IUT's Static public key" in verdict:
        return cases.agreement(curve, peer_key, *own_point), refusal_of_point(curve, *own_point)
    if "IUT's Static private key" in verdict:
        call = Call("public_key", curve, (fixed(curve, own_key),))
        if own_key >= curve.n:
            return call, Expect(("BAD_KEY",))
        return call, Expect(result=point(curve, *own_point), differs=True)
    request = cases.agreement(curve, own_key, *peer_point)
    if "CAVS's Static public key" in verdict:
        return request, refusal_of_point(curve, *peer_point)
    return request, Expect(result=bytes.fromhex(vector.fields["Z"]), differs="Z changed" in verdict)


def key_agreement():
    for path in KAS_FILES:
        for vector in read(path):
            yield Case(vector.name, (vector.verdict,), *agreement_case(vector))
