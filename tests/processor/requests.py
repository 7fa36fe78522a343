"""Runs whole operations on the bench's core."""

from dataclasses import dataclass

from gateware import contract, isa
from gateware.contract import Op
from gateware.contract.curves import X25519, Curve
from gateware.isa.simulator import Simulator
from gateware.microcode.program import compile_program
from tests.processor import bench
from tests.processor.reference import multiple, signature

ANY_BLIND = 0x5EED
KEY, NONCE, DIGEST = 0xC0FFEE**7, 0xBADCAB**7, 0xD16E57**7
PEER = 0xFACADE**7


@dataclass
class Request:
    curve: Curve
    op: Op
    operands: dict[str, int]

    def words(self):
        operands = {contract.BLIND: ANY_BLIND} | self.operands
        names = contract.OPERANDS[self.op]
        words = [
            operands[name] >> i * isa.CHUNK_BITS & (1 << isa.CHUNK_BITS) - 1
            for name in names
            for i in reversed(range(contract.operand_chunks(self.curve, name)))
        ]
        chunks = contract.record_bytes(self.curve, names) // contract.CHUNK_BYTES
        return words + [0] * (chunks - 1 - len(words))

    def job(self, tag, program):
        results = len(contract.RESULTS[self.op]) * contract.operand_chunks(self.curve)
        return bench.job(tag, program.entries[self.curve.id, self.op], self.words(), results)

    def outcome(self, completion):
        """The results as a tuple, or else the status."""
        if completion.status != contract.Status.OK:
            assert completion.words == [0]
            return contract.Status(completion.status)
        size = contract.operand_chunks(self.curve)
        return tuple(
            int.from_bytes(b"".join(w.to_bytes(32) for w in completion.words[i * size :][:size]))
            for i in range(len(contract.RESULTS[self.op]))
        )

    def results_in(self, model):
        """What a port would release from the memory of a simulator that has run."""
        count = len(contract.RESULTS[self.op]) * contract.operand_chunks(self.curve)
        words = [model.memory(isa.RESULT_ADDRESS + i) % 2**isa.CHUNK_BITS for i in range(count)]
        return self.outcome(bench.Completion(0, 0, contract.Status.OK, words))


def request(curve, op, **operands):
    return Request(curve, op, operands)


def example(curve, op, key=KEY):
    """A request, and OpenSSL's answer to it."""
    x, y = multiple(curve, PEER)
    expected = {
        Op.SIGN: signature(curve, key, NONCE, DIGEST),
        Op.KEYGEN: multiple(curve, key),
        Op.ECDH: multiple(curve, key * PEER)[:1],
    }
    return request(curve, op, key=key, nonce=NONCE, digest=DIGEST, x=x, y=y), expected[op]


def outcomes(directory, program, requests):
    lines = [each.job(tag, program) for tag, each in enumerate(requests)]
    completions = bench.run(directory, program, lines)
    return [each.outcome(completions[tag]) for tag, each in enumerate(requests)]


def any_request(curve, op, secret, blind=1):
    if curve == X25519:
        return request(curve, op, key=secret, x=curve.gu, y=0, blind=blind)
    x, y = multiple(curve, 5)
    r, s = signature(curve, 5, 9, 11)
    operands = {"key": secret, "nonce": secret, "digest": 11, "blind": blind}
    return request(curve, op, x=x, y=y, r=r, s=s, **operands)


def simulator(each, kind=Simulator):
    program = compile_program()
    return kind(program, program.entries[each.curve.id, each.op], [0, *each.words()])
