"""Assembles every operation that the contract gives the key unit into one program."""

from collections.abc import Callable, Mapping
from functools import cache

from gateware.contract import Algorithm, Engine, Family, Op, Status, formats_of
from gateware.key_unit.assembler import Assembler
from gateware.key_unit.instructions import Entry, Program
from gateware.key_unit.microcode import blobs, ecc, ed25519, port, rsa, services, wrapping_keys
from gateware.key_unit.microcode.memory import Page

Microcode = Mapping[Op, Callable[[Assembler, Page], Entry]]

OPERATIONS: Microcode = {
    Op.REWRAP: blobs.rewrap,
    Op.HASH: services.hash_blocks,
    Op.RANDOM: services.random_bytes,
    Op.KEY_STATUS: wrapping_keys.status,
    Op.OFFER: wrapping_keys.offer,
    Op.LOAD: wrapping_keys.load,
    Op.ERASE: wrapping_keys.erase,
}
BY_FAMILY: Mapping[Family, Microcode] = {
    Family.WEIERSTRASS: ecc.OPERATIONS,
    Family.MONTGOMERY: ecc.OPERATIONS,
    Family.EDWARDS: ed25519.OPERATIONS,
    Family.RSA: rsa.OPERATIONS,
}


@cache
def assemble_program(algorithms: tuple[Algorithm, ...]) -> Program:
    a = Assembler()
    a.program.corrupted = port.refusal(a, Status.CORRUPTED)
    for form in formats_of(algorithms, Engine.KEY_UNIT):
        operation = OPERATIONS.get(form.op) or BY_FAMILY[form.algorithm.family][form.op]
        a.on_arrival(form.op, form.algorithm, operation(a, Page(form)))
    return a.program
