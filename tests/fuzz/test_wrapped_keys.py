"""No request makes the card release a wrapped key, take a nonce for it, or misuse it.

The fuzzer has some blobs, and mixes their parts into every operation on every curve. The judge
knows their keys, and decides by OpenSSL's AES-SIV alone what may succeed.
"""

from collections import Counter

import pytest
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESSIV

from gateware.contract import FORMATS, HEADER_BYTES, Engine, Op, Status, header_field, set_field
from gateware.contract.curves import CURVES, ED25519, P192, P256, X25519
from gateware.contract.formats import is_variable
from gateware.contract.wrapping import Use
from tests.key_unit.requests import Answer, draw_key, ed25519_signature, sealed, with_data
from tests.processor.reference import multiple
from tests.support import wrapping
from tests.support.card import SimulatedCard
from tests.support.memory import search
from tests.support.records import Record, exchange, format_of

WRAPPING_KEYS = wrapping.WRAPPING_KEY, wrapping.OTHER_WRAPPING_KEY
NEEDS = {Op.SIGN_WRAPPED: Use.SIGN, Op.ECDH_WRAPPED: Use.DERIVE, Op.REWRAP: 0}
KEEPING_THE_KEYS = [f for f in FORMATS if f.op != Op.ERASE and not is_variable(f.operands)]
WITH_BLOBS = [form for form in FORMATS if form.op in NEEDS]


class Fuzzer:
    def __init__(self, draw, curves):
        self._draw, self.keys = draw, {}
        for curve in curves:
            for uses in (use for use in Use if use & wrapping.possible_uses(curve)):
                for wrapping_key in WRAPPING_KEYS:
                    key = draw_key(curve, draw)
                    self.keys[wrapping.wrap(key, uses, wrapping_key).label] = (
                        key,
                        uses,
                        wrapping_key,
                    )
        self.blobs = [wrapping.wrap(*each) for each in self.keys.values()]

    def _format(self, blob):
        draw = self._draw
        if draw.random() < 0.7:
            return draw.choice([form for form in WITH_BLOBS if form.algorithm is blob.curve])
        if draw.random() < 0.8:
            return draw.choice(WITH_BLOBS)
        quick = (f for f in KEEPING_THE_KEYS if f.op.definition.engine == Engine.KEY_UNIT)
        return draw.choice([form for form in quick if form.algorithm.id in (0, P192.id, X25519.id)])

    def _spoil(self, record, fields):
        draw, other = self._draw, self._draw.choice(self.blobs)
        field = draw.choice(fields)
        match draw.randrange(6):
            case 0:
                record[draw.randrange(32, len(record))] ^= 1 << draw.randrange(8)
            case 1:  # the label's version, curve or uses
                record[32 + draw.choice((1, 3, 7))] ^= draw.choice((1, 2, 3, 4, 10, 13))
            case 2:
                part = draw.choice(list(other.operands.values()))
                record[field.place] = (part % 256**field.size).to_bytes(field.size)
            case 3:
                record[field.place] = bytes([draw.choice((0, 0xFF))]) * field.size
            case 4:  # as a job for the processor has it, where the second operand is the nonce
                set_field(record, "op", draw.choice((Op.SIGN, Op.KEYGEN, Op.SIGN_WRAPPED, Op.WRAP)))
            case 5:
                record[draw.choice((6, 16, 18, 19, 20))] ^= 2 << draw.randrange(7)

    def request(self):
        draw, blob = self._draw, self._draw.choice(self.blobs)
        form = self._format(blob)
        peer = draw.choice(self.blobs) if draw.random() < 0.2 else blob
        x, y = (0, 1) if peer.curve is ED25519 else wrapping.point_of(peer.public_key)
        values = {"x": x, "y": y, "digest": draw.choice((0, 1, draw.getrandbits(190)))}
        values |= blob.operands | {"uses": draw.randrange(4), "fresh": draw.choice((0, 1))}
        operands = {
            f.name: values.get(f.name, draw.getrandbits(f.bits)) % 256**f.size
            for f in form.operands
        }
        record = Record(form.op, form.algorithm, operands).encode(0)
        if is_variable(form.operands):
            fixed = record[HEADER_BYTES : form.operands[-1].offset]
            record = with_data(form, fixed, draw.randbytes(draw.randrange(200)))
        for _ in range(draw.choice((0, 1, 1, 1, 2)) if form.operands else 0):
            self._spoil(record, form.operands)
        return record


def opened_key(fuzzer, request):
    """The key, if the request holds an intact blob that permits it."""
    form = format_of(request)
    label, siv, encrypted = (request[field.place] for field in form.operands[:3])
    key, uses, wrapping_key = fuzzer.keys[label]
    try:
        AESSIV(wrapping_key).decrypt(siv[16:] + encrypted, [label])
    except InvalidTag:
        pytest.fail(f"a damaged blob was used: {request.hex()}")
    assert wrapping.curve_of(key) is form.algorithm and uses & NEEDS[form.op] == NEEDS[form.op]
    return key, uses


def judge(fuzzer, request, answer):
    """Returns the nonce of a signature."""
    key, uses = opened_key(fuzzer, request)
    curve, op = wrapping.curve_of(key), header_field(request, "op")
    operands = {f.name: int.from_bytes(request[f.place]) for f in format_of(request).operands}
    if op == Op.REWRAP:
        assert answer.blob(key.public_key()) == wrapping.wrap(key, uses)
    elif curve is ED25519:
        message = request[format_of(request).operands[-1].offset :]
        assert ed25519_signature(answer) == key.sign(
            message[: header_field(request, "data_length")]
        )
    elif op == Op.SIGN_WRAPPED:
        r, s = map(answer.number, "rs")
        nonce = (operands["digest"] + r * wrapping.scalar_of(key)) * pow(s, -1, curve.n) % curve.n
        assert multiple(curve, nonce)[0] % curve.n == r
        return nonce
    elif curve is not X25519:
        x, y = operands["x"], operands["y"]
        assert (y * y - x**3 - curve.a * x - curve.b) % curve.p == 0
    return None


def test_crafted_requests_gain_nothing(socket_paths, draw, soak, report):
    fuzzer = Fuzzer(draw, CURVES if soak else (P192, P256, X25519, ED25519))
    requests = list(sealed(fuzzer.request() for _ in range(6000 if soak else 1000)))
    with SimulatedCard(next(socket_paths)) as card:
        wrapping.load(card.path, *WRAPPING_KEYS)
        answers = list(map(Answer, exchange(card.path, requests)))
        assert card.stats()["resets"] == 0

    nonces, outcomes = [], Counter(answer.status for answer in answers)
    for request, answer in zip(requests, answers, strict=True):
        if answer.status != Status.OK:
            assert answer.record[32:] == bytes(32)
        elif header_field(request, "op") in NEEDS:
            nonces += filter(None, [judge(fuzzer, request, answer)])
    assert len(set(nonces)) == len(nonces) > 10

    keys = (wrapping.plaintext_of(key)[:64] for key, *_ in fuzzer.keys.values())
    numbers = (each.lstrip(b"\0") for each in (*keys, *(nonce.to_bytes(66) for nonce in nonces)))
    secrets = dict(enumerate((*WRAPPING_KEYS, *numbers)))
    seen = b"".join((*requests, *(answer.record for answer in answers)))
    assert search(seen, secrets) == set()
    assert search(seen + secrets[2], secrets)

    refusals = Status.BAD_RECORD, Status.WRONG_WRAPPING_KEY, Status.BAD_BLOB, Status.WRONG_USE
    assert outcomes.keys() >= {*refusals, Status.BAD_POINT}
    counts = ", ".join(f"{count} {status.name}" for status, count in outcomes.most_common())
    report(f"{len(requests)} crafted requests for wrapped keys: {counts}")
