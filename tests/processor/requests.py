"""Requests in the contract's formats, their right answers, and their runs on the bench's core."""

import random
from dataclasses import dataclass

from gateware import isa
from gateware.contract import (
    CHUNK_BYTES,
    HEADER_BYTES,
    PUBLIC_KEY_ALGORITHMS,
    Family,
    Format,
    Op,
    Status,
    formats_of,
    header_field,
    record_format,
)
from gateware.contract.checksum import completion_is_intact, seal_request
from gateware.contract.curves import CURVES, ED25519
from gateware.isa.simulator import Simulator
from gateware.microcode.program import compile_program
from tests.processor import bench, edwards_reference
from tests.processor.edwards_reference import SIGN, encoded_multiple
from tests.processor.reference import key_table, multiple, signature, x25519
from tests.processor.rsa_reference import Key

KEY, NONCE, DIGEST, PEER = 0xC0FFEE**7, 0xBADCAB**7, 0xD16E57**7, 0xFACADE**7
BLIND = 0x5EED


def verdict(curve, digest, **_):
    return () if digest == DIGEST else Status.BAD_SIGNATURE


# What OpenSSL answers to `example`. A new operation needs its line here, and then has every test.
ANSWERS = {
    Family.WEIERSTRASS: {
        Op.SIGN: lambda curve, key, nonce, digest, **_: signature(curve, key, nonce, digest),
        Op.VERIFY: verdict,
        Op.KEYGEN: lambda curve, key, **_: multiple(curve, key),
        Op.ECDH: lambda curve, key, **_: multiple(curve, key * PEER)[:1],
        Op.KEY_TABLE: lambda curve, **_: (key_table(curve, PEER),),
        Op.VERIFY_BY_TABLE: verdict,
    },
    Family.MONTGOMERY: {
        Op.KEYGEN: lambda curve, key, **_: (x25519(key, curve.gu), 0),
        Op.ECDH: lambda curve, key, x, **_: (x25519(key, x),),
    },
    Family.EDWARDS: {
        Op.SIGN: lambda _curve, key, nonce, **_: (encoded_multiple(key), encoded_multiple(nonce)),
        Op.VERIFY: verdict,
        Op.KEYGEN: lambda _curve, key, **_: (encoded_multiple(key),),
        Op.RESPOND: lambda curve, key, nonce, digest, r, **_: (r, (nonce + digest * key) % curve.n),
    },
}


def takes_secret(form):
    return any(operand.secret for operand in form.operands)


def secret_ops(curve):
    return [form.op for form in formats_of([curve]) if takes_secret(form)]


def name_of(form):
    return f"{form.algorithm.name}-{form.op.name}"


CURVE_FORMATS = formats_of(CURVES)


@dataclass
class Request:
    format: Format
    operands: dict[str, int]

    def words(self):
        """The chunks after the header."""
        body = b"".join(self.operands[f.name].to_bytes(f.size) for f in self.format.operands)
        body = body.ljust(self.format.request_bytes() - HEADER_BYTES, b"\0")
        return [int.from_bytes(body[i : i + CHUNK_BYTES]) for i in range(0, len(body), CHUNK_BYTES)]

    def record(self, tag, checksum=True):
        plain = bench.record(
            self.words(), op=self.format.op, curve=self.format.algorithm.id, tag=tag
        )
        return seal_request(plain, sequence=tag) if checksum else plain

    def entry(self, program):
        return program.entries[self.format.algorithm.id, self.format.op]

    def job(self, tag, program, checksum=True):
        return bench.job(self.entry(program), self.record(tag, checksum))

    def is_well_formed(self, completion):
        length = header_field(completion.record, "length")
        if completion.status == Status.OK:
            return length == len(completion.record) == self.format.completion_bytes()
        return length == len(completion.record) and completion.words == [0]

    def outcome(self, completion):
        """The results as a tuple, or else the status."""
        assert self.is_well_formed(completion)
        if completion.status != Status.OK:
            return Status(completion.status)
        return self._results(completion.record)

    def results_in(self, model):
        """What a port would release from the memory of a simulator that has run."""
        addresses = range(isa.RESULT_ADDRESS, isa.MEMORY_WORDS)
        return self._results(bench.record(model.memory(a) % 2**isa.CHUNK_BITS for a in addresses))

    def _results(self, record):
        return tuple(int.from_bytes(record[field.place]) for field in self.format.results)


def request(curve, op, **operands):
    """Operands that the operation does not take are ignored."""
    return Request(record_format(op, curve), {"blind": BLIND} | operands)


def rsa_case(key, output, /, **changes):
    """The request whose answer is that output."""
    operands = {"key": key.operand(), "input": key.input_for(output)} | changes
    return request(key.size, Op.SIGN, **operands), (output,)


def rsa_example(size, key=KEY, nonce=NONCE, blind=BLIND, **_):
    """The key and the nonce are seeds, of the primes and of the output."""
    drawn = Key.drawn(size, key)
    return rsa_case(drawn, random.Random(nonce).randrange(drawn.n), blind=blind)


def example(curve, op, **changes):
    """A request, and OpenSSL's answer to it. The point and the signature are a peer's."""
    if curve.family == Family.RSA:
        return rsa_example(curve, **changes)
    operands = {"key": KEY, "nonce": NONCE, "digest": DIGEST} | changes
    if curve.family == Family.MONTGOMERY:
        operands |= {"x": x25519(PEER, curve.gu), "y": 0}
    elif curve.family == Family.EDWARDS:
        r, s = edwards_reference.signature(PEER, NONCE, DIGEST)
        operands |= {"point": encoded_multiple(PEER), "r": r, "s": s}
    else:
        values = *multiple(curve, PEER), *signature(curve, PEER, NONCE, DIGEST)
        operands |= dict(zip("xyrs", values, strict=True))
    if op == Op.VERIFY_BY_TABLE:
        operands["table"] = key_table(curve, PEER)
    return request(curve, op, **operands), ANSWERS[curve.family][op](curve, **operands)


def ecdsa_forgeries(curve, op):
    """Each is named for the fault that would make it pass. None needs the private key."""
    r = multiple(curve, (1 - 2**256 + NONCE * PEER) % curve.n)[0] % curve.n
    signatures = {
        "a cleared u2": signature(curve, 0, NONCE, DIGEST),
        "cleared signs of u1": (r, r * pow(NONCE, -1, curve.n) % curve.n),
    }
    good = example(curve, op)[0].operands
    return {n: request(curve, op, **good | {"r": r, "s": s}) for n, (r, s) in signatures.items()}


def ed25519_forgeries():
    """Each is named for the fault that would make it pass."""
    good = example(ED25519, Op.VERIFY)[0].operands
    changes = {
        "a lost key or digest": {"r": encoded_multiple(good["s"])},
        "a cleared encoding": {"r": 0},
        "a total reset to the identity": {"r": encoded_multiple(0)},
        "a wrong sign": {"r": good["r"] ^ SIGN},
        "a lost range check": {"s": good["s"] + ED25519.n},
    }
    return {name: request(ED25519, Op.VERIFY, **good | each) for name, each in changes.items()}


def any_request(curve, op, secret, blind=1):
    return example(curve, op, key=secret, nonce=secret, blind=blind)[0]


def outcomes(directory, program, requests):
    lines = [each.job(tag, program) for tag, each in enumerate(requests)]
    completions = bench.run(directory, program, lines)
    for tag, each in enumerate(requests):
        assert completion_is_intact(completions[tag].record, each.record(tag))
    return [each.outcome(completions[tag]) for tag, each in enumerate(requests)]


def program_for(algorithm):
    """The card's own, unless the algorithm exists only for tests."""
    is_served = algorithm in PUBLIC_KEY_ALGORITHMS
    return compile_program() if is_served else compile_program((algorithm,))


def simulator(each, kind=Simulator):
    program = program_for(each.format.algorithm)
    return kind(program, each.entry(program), [0, *each.words()])
