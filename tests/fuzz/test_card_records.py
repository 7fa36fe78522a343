"""The RTL's parsers and operand checks, against a second statement of the contract."""

from collections import Counter

import pytest

from gateware.contract.curves import ED25519, P256, Montgomery
from tests.fuzz import contract_model as model
from tests.load.mix import draw_curve
from tests.processor import edwards_reference
from tests.processor.reference import key_table, multiple, signature
from tests.support.card import SimulatedCard
from tests.support.records import exchange

CHANNEL_OPS = range(0x80, 0x85)  # they never reach the card
TAG = slice(8, 16)


class Fuzzer:
    def __init__(self, draw):
        self._draw = draw
        self.private_keys = {}

    def _operands(self, curve):
        draw = self._draw
        key, nonce, peer = (draw.randrange(1, curve.n) for _ in range(3))
        operands = {"key": key, "blind": draw.getrandbits(256)}
        if isinstance(curve, Montgomery):
            return operands | {"x": draw.getrandbits(256), "y": 0}
        if curve is ED25519:
            wide = {f"wide {name}": draw.getrandbits(512) for name in ("key", "nonce", "digest")}
            r, s = edwards_reference.signature(peer, nonce, wide["wide digest"])
            self.private_keys[point := edwards_reference.encoded_multiple(peer)] = peer
            return operands | wide | {"point": point, "r": r, "s": s}
        digest, (x, y) = draw.getrandbits(curve.order_bits), multiple(curve, peer)
        self.private_keys |= {(x, y): peer, (x, curve.p - y): curve.n - peer}
        if curve == P256:
            operands["table"] = key_table(curve, peer)
            self.private_keys[operands["table"]] = peer
        r, s = signature(curve, peer, nonce, digest)
        return operands | {"nonce": nonce, "digest": digest, "x": x, "y": y, "r": r, "s": s}

    def _edge(self, curve, value, bits):
        near = (curve.n, curve.p, 1 << curve.order_bits, 0)
        candidates = [edge + step for edge in near for step in (-1, 0, 1)]
        candidates += [value + curve.n, value + curve.p, curve.n - value, curve.p - value]
        candidates += [value ^ 1 << self._draw.randrange(bits) for _ in range(6)]
        return self._draw.choice(candidates) % (1 << bits)

    def good(self, odd_operands=0):
        draw, curve = self._draw, draw_curve(self._draw)
        op = draw.choice([op for op, curve_id in model.SUPPORTED if curve_id == curve.id])
        operands, names = self._operands(curve), model.operand_names(op, curve)
        for name in draw.sample(names, odd_operands):
            operands[name] = self._edge(curve, operands[name], 8 * model.operand_size(curve, name))
        body = b"".join(operands[name].to_bytes(model.operand_size(curve, name)) for name in names)
        return bytearray(model.pack(op, curve.id, 0, body))

    def _good_or_empty(self):
        return self.good() if self._draw.random() < 0.8 else bytearray(model.pack(0, 0, 0, b""))

    def odd_operands(self):
        return self.good(self._draw.choice((1, 1, 2)))

    def odd_header(self):
        record = self._good_or_empty()
        place = self._draw.choice([*range(4), 6, 7] * 3 + [*range(16, 32)])
        record[place] ^= 1 << self._draw.randrange(8)
        return record

    def odd_ending(self):
        """The last 32 bytes are padding in some records, and an operand in the others."""
        record = self._good_or_empty()
        record[-self._draw.randint(1, 32)] ^= 1 << self._draw.randrange(8)
        return record

    def odd_length(self):
        length = 64 * self._draw.randint(1, 8)
        record = self._good_or_empty().ljust(length, b"\0")[:length]
        record[4:6] = length.to_bytes(2, "little")
        return record

    def noise(self):
        record = self.odd_length()
        start = self._draw.choice((6, 32))
        record[start:] = self._draw.randbytes(len(record) - start)
        return record

    def echo(self):
        size = self._draw.randrange(1000)
        record = bytearray(model.pack(model.ECHO, 0, 0, self._draw.randbytes(size)))
        record[18:20] = (size + self._draw.choice((0, 0, 1, 40))).to_bytes(2, "little")
        return record

    def _maybe_sealed(self, record):
        """Half get a checksum, and a tenth of those a flipped operand after it."""
        if self._draw.random() < 0.5:
            return record
        sealed = bytearray(model.seal(record, self._draw.getrandbits(32)))
        if self._draw.random() < 0.1:
            sealed[self._draw.randrange(32, len(sealed))] ^= 1 << self._draw.randrange(8)
        return bytes(sealed)

    def requests(self, count):
        makers = self.good, self.odd_operands, self.odd_ending
        makers += self.odd_header, self.odd_length, self.noise, self.echo
        records = (make() for make in self._draw.choices(makers, (2, 4, 1, 5, 2, 2, 1), k=count))
        for tag, record in enumerate(r for r in records if r[1] not in CHANNEL_OPS):
            record[TAG] = tag.to_bytes(8, "little")
            yield self._maybe_sealed(bytes(record))


@pytest.mark.parametrize("host", ["typical", "awkward"])
def test_each_record_gets_the_completion_that_the_contract_gives_it(socket_paths, draw, soak, host):
    fuzzer = Fuzzer(draw)
    requests = list(fuzzer.requests(6000 if soak else 300))
    with SimulatedCard(next(socket_paths), "--host", host) as card:
        completions = exchange(card.path, requests)
        assert card.stats()["resets"] == 0
    unexpected = [
        (request.hex(), completion.hex())
        for request, completion in zip(requests, completions, strict=True)
        if completion not in model.allowed_completions(request, fuzzer.private_keys)
    ]
    assert unexpected == []
    statuses = Counter(model.HEADER.unpack_from(completion)[4] for completion in completions)
    assert statuses.keys() >= {*range(model.BAD_RANDOM + 1), model.CORRUPTED}
