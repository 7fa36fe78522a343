"""RSA keys of any shape, from OpenSSL's test for primes, and their answers by plain powers."""

import random
from dataclasses import dataclass
from functools import cache
from itertools import count

from gateware.contract.rsa import PUBLIC_EXPONENT, Rsa
from tests.processor.reference import LIBCRYPTO, new

# No card has this size. The same microcode compiles for it, and runs six times as fast as RSA-2048.
SHORT_RSA = Rsa("RSA-1024", "RSA", 51, 1024)


def is_prime(number):
    encoded = number.to_bytes(number.bit_length() // 8 + 1)
    bignum = new(LIBCRYPTO.BN_bin2bn, encoded, len(encoded), None)
    verdict = LIBCRYPTO.BN_check_prime(bignum, None, None)
    LIBCRYPTO.BN_free(bignum)
    return verdict == 1


@cache
def prime_from(start, direction=1):
    candidates = count(start | 1, 2 * direction)
    return next(p for p in candidates if p % PUBLIC_EXPONENT != 1 and is_prime(p))


@dataclass(frozen=True)
class Key:
    size: Rsa
    p: int
    q: int

    @classmethod
    def drawn(cls, size, seed):
        rng, bits = random.Random(seed), size.prime_bits
        return cls(size, *(prime_from(rng.getrandbits(bits) | 1 << bits - 1) for _ in "pq"))

    @classmethod
    def extreme(cls, size):
        """The least prime of its length, and the greatest."""
        top = 1 << size.prime_bits
        return cls(size, prime_from(top // 2), prime_from(top - 1, -1))

    @property
    def n(self):
        return self.p * self.q

    def swapped(self):
        return Key(self.size, self.q, self.p)

    def numbers(self):
        dp, dq = (pow(PUBLIC_EXPONENT, -1, prime - 1) for prime in (self.p, self.q))
        return {"p": self.p, "q": self.q, "dp": dp, "dq": dq, "qinv": pow(self.q, -1, self.p)}

    def operand(self, **changes):
        numbers = (self.numbers() | changes).values()
        return int.from_bytes(b"".join(x.to_bytes(self.size.prime_bits // 8) for x in numbers))

    def input_for(self, output):
        """The public operation. It is a permutation, so this input has no other answer."""
        return pow(output, PUBLIC_EXPONENT, self.n)
