"""The RSA keys that the card serves: two primes of equal length, and one public exponent."""

from dataclasses import dataclass

from gateware.contract.algorithms import Algorithm, Family, Size

PUBLIC_EXPONENT = 65537
KEY_NUMBERS = ("p", "q", "dp", "dq", "qinv")  # RFC 8017's second form of a private key


@dataclass(frozen=True)
class Rsa(Algorithm):
    family = Family.RSA

    bits: int  # of the modulus

    @property
    def prime_bits(self) -> int:
        return self.bits // 2

    def operand_bits(self, size: Size) -> int:
        if size in (Size.CRT_KEY, Size.CIPHERTEXT):
            return len(KEY_NUMBERS) * self.prime_bits
        return self.bits if size == Size.RESIDUE else super().operand_bits(size)


RSA2048 = Rsa("RSA-2048", "RSA", 52, 2048)
RSA3072 = Rsa("RSA-3072", "RSA", 53, 3072)
RSA4096 = Rsa("RSA-4096", "RSA", 54, 4096)
RSA_SIZES = (RSA2048, RSA3072, RSA4096)
