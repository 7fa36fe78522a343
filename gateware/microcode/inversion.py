"""Inversion by Fermat's little theorem, along an addition chain found at build time."""

from functools import cache
from typing import NamedTuple

from gateware.isa import INDEX_BITS, Counters, Index
from gateware.microcode.elements import Carried, Stored

SMALL_POWER_BITS = 5


class Link(NamedTuple):
    """Squares the running power, then multiplies it by an earlier one."""

    squarings: int
    factor: int  # that one's exponent
    result: int  # the exponent reached


def chain_from(exponent: int, prefix_bits: int) -> list[Link]:
    """All odd powers up to the exponent's first bits, then the longest match each time."""
    digits = f"{exponent:b}"
    reached = int(digits[:prefix_bits], 2)
    links = [Link(0, 1, 2), Link(0, 1, 3)] if reached > 1 else []
    links += [Link(0, 2, odd) for odd in range(5, reached + 1, 2)]
    known = list(range(1, reached + 1, 2))
    rest = digits[prefix_bits:]
    while rest:
        after_zeros = rest.lstrip("0")
        factor = max(power for power in known if after_zeros.startswith(f"{power:b}"))
        squarings = len(rest) - len(after_zeros) + factor.bit_length()
        reached = (reached << squarings) + factor
        links.append(Link(squarings, factor, reached))
        if reached & reached + 1 == 0:  # runs of ones double in length, and these primes have many
            known.append(reached)
        rest = rest[squarings:]
    return links


@cache
def addition_chain(exponent: int) -> list[Link]:
    odd_prefixes = [n + 1 for n, bit in enumerate(f"{exponent:b}"[:SMALL_POWER_BITS]) if bit == "1"]
    chains = [chain_from(exponent, bits) for bits in odd_prefixes]
    return min(chains, key=lambda links: sum(link.squarings + 1 for link in links))


def invert(value: Stored) -> None:
    """In place; 0 stays 0. The chain depends on the modulus alone."""
    field = value.field
    links = addition_chain(field.modulus - 2)
    slots = {power: slot for slot, power in enumerate(sorted({link.factor for link in links}))}
    spare = len(slots)
    powers = Stored(field, f"powers modulo {field.modulus}", spare + 1)
    settings = [
        Counters(link.squarings, slots.get(link.result, spare) << INDEX_BITS | slots[link.factor])
        for link in links
    ]

    base = value.load()
    powers.store(base)
    power = Carried([base])
    field.keep_constants()
    with field.t.each(settings):
        factor = powers.load(Index.LOW)
        with field.t.repeat():
            (x,) = power.get()
            power.set([x * x])
        product = power.get()[0] * factor
        powers.store(product, Index.HIGH)
        power.set([product])
    value.store(power.get()[0])
