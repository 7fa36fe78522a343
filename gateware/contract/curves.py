"""The curves that the card serves. Microcode, tables and C headers are generated from these."""

from dataclasses import dataclass

from gateware.contract.algorithms import KEY_TABLE_POINTS, Algorithm, Family, Size
from gateware.contract.records import CHUNK_BYTES, round_up

MAX_BITS = 521  # what two of the processor's words hold, with room for lazy sums


@dataclass(frozen=True)
class Curve(Algorithm):
    """A curve over GF(p), whose generator has the prime order n."""

    p: int
    n: int

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.bits > MAX_BITS:
            raise ValueError(f"{self.name}: p has more than {MAX_BITS} bits")

    @property
    def bits(self) -> int:
        return self.p.bit_length()

    @property
    def order_bits(self) -> int:
        return self.n.bit_length()

    def operand_bits(self, size: Size) -> int:
        if size == Size.CIPHERTEXT:
            return round_up(self.operand_bits(Size.SCALAR), 8 * CHUNK_BYTES)
        return super().operand_bits(size)


@dataclass(frozen=True)
class Weierstrass(Curve):
    """y^2 = x^3 + a*x + b, with n points in all and the generator (gx, gy)."""

    family = Family.WEIERSTRASS

    a: int
    b: int
    gx: int
    gy: int

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.gy**2 - self.gx**3 - self.a * self.gx - self.b) % self.p:
            raise ValueError(f"{self.name}: the generator is not on the curve")
        if (self.p + 1 - self.n) ** 2 > 4 * self.p:  # Hasse's bound on the number of points
            raise ValueError(f"{self.name}: the cofactor is not 1")
        if (self.bits + 7) // 8 != (self.order_bits + 7) // 8:
            raise ValueError(f"{self.name}: p and n differ in their number of bytes")

    def operand_bits(self, size: Size) -> int:
        points = 2 * KEY_TABLE_POINTS * round_up(self.bits, 8 * CHUNK_BYTES)
        own = {Size.COORDINATE: self.bits, Size.SCALAR: self.order_bits, Size.POINTS: points}
        return own.get(size) or super().operand_bits(size)


@dataclass(frozen=True)
class Montgomery(Curve):
    """v^2 = u^3 + a*u^2 + u, for key agreement on u alone as in RFC 7748."""

    family = Family.MONTGOMERY

    a: int
    cofactor: int
    gu: int

    def operand_bits(self, size: Size) -> int:
        if size in (Size.COORDINATE, Size.SCALAR):  # every string of bytes is a key, and a point
            return round_up(self.bits, 8)
        return super().operand_bits(size)


@dataclass(frozen=True)
class Edwards(Curve):
    """-x^2 + y^2 = 1 + d*x^2*y^2, for the signatures of RFC 8032. The generator's x is even."""

    family = Family.EDWARDS

    d: int
    cofactor: int
    gy: int

    def operand_bits(self, size: Size) -> int:
        string = round_up(self.bits + 1, 8)  # a point is its y, under the lowest bit of its x
        # A blob holds the secret scalar, the nonces' prefix and the public key.
        strings = {Size.COORDINATE: 1, Size.SCALAR: 1, Size.WIDE_SCALAR: 2, Size.CIPHERTEXT: 3}
        return strings[size] * string if size in strings else super().operand_bits(size)


P192 = Weierstrass(
    name="P-192",
    openssl_name="prime192v1",
    id=19,
    p=2**192 - 2**64 - 1,
    a=-3,
    b=0x64210519E59C80E70FA7E9AB72243049FEB8DEECC146B9B1,
    n=0xFFFFFFFFFFFFFFFFFFFFFFFF99DEF836146BC9B1B4D22831,
    gx=0x188DA80EB03090F67CBF20EB43A18800F4FF0AFD82FF1012,
    gy=0x7192B95FFC8DA78631011ED6B24CDD573F977A11E794811,
)

P224 = Weierstrass(
    name="P-224",
    openssl_name="secp224r1",
    id=21,
    p=2**224 - 2**96 + 1,
    a=-3,
    b=0xB4050A850C04B3ABF54132565044B0B7D7BFD8BA270B39432355FFB4,
    n=0xFFFFFFFFFFFFFFFFFFFFFFFFFFFF16A2E0B8F03E13DD29455C5C2A3D,
    gx=0xB70E0CBD6BB4BF7F321390B94A03C1D356C21122343280D6115C1D21,
    gy=0xBD376388B5F723FB4C22DFE6CD4375A05A07476444D5819985007E34,
)

P256 = Weierstrass(
    name="P-256",
    openssl_name="prime256v1",
    id=23,
    p=2**256 - 2**224 + 2**192 + 2**96 - 1,
    a=-3,
    b=0x5AC635D8AA3A93E7B3EBBD55769886BC651D06B0CC53B0F63BCE3C3E27D2604B,
    n=0xFFFFFFFF00000000FFFFFFFFFFFFFFFFBCE6FAADA7179E84F3B9CAC2FC632551,
    gx=0x6B17D1F2E12C4247F8BCE6E563A440F277037D812DEB33A0F4A13945D898C296,
    gy=0x4FE342E2FE1A7F9B8EE7EB4A7C0F9E162BCE33576B315ECECBB6406837BF51F5,
)

P384 = Weierstrass(
    name="P-384",
    openssl_name="secp384r1",
    id=24,
    p=2**384 - 2**128 - 2**96 + 2**32 - 1,
    a=-3,
    b=int(
        "B3312FA7E23EE7E4988E056BE3F82D19"
        "181D9C6EFE8141120314088F5013875AC656398D8A2ED19D2A85C8EDD3EC2AEF",
        16,
    ),
    n=int(
        "FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF"
        "FFFFFFFFFFFFFFFFC7634D81F4372DDF581A0DB248B0A77AECEC196ACCC52973",
        16,
    ),
    gx=int(
        "AA87CA22BE8B05378EB1C71EF320AD74"
        "6E1D3B628BA79B9859F741E082542A385502F25DBF55296C3A545E3872760AB7",
        16,
    ),
    gy=int(
        "3617DE4A96262C6F5D9E98BF9292DC29"
        "F8F41DBD289A147CE9DA3113B5F0B8C00A60B1CE1D7E819D7A431D7C90EA0E5F",
        16,
    ),
)

P521 = Weierstrass(
    name="P-521",
    openssl_name="secp521r1",
    id=25,
    p=2**521 - 1,
    a=-3,
    b=int(
        "51"
        "953EB9618E1C9A1F929A21A0B68540EEA2DA725B99B315F3B8B489918EF109E1"
        "56193951EC7E937B1652C0BD3BB1BF073573DF883D2C34F1EF451FD46B503F00",
        16,
    ),
    n=int(
        "1FF"
        "FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFA"
        "51868783BF2F966B7FCC0148F709A5D03BB5C9B8899C47AEBB6FB71E91386409",
        16,
    ),
    gx=int(
        "C6"
        "858E06B70404E9CD9E3ECB662395B4429C648139053FB521F828AF606B4D3DBA"
        "A14B5E77EFE75928FE1DC127A2FFA8DE3348B3C1856A429BF97E7E31C2E5BD66",
        16,
    ),
    gy=int(
        "118"
        "39296A789A3BC0045C8A5FB42C7D1BD998F54449579B446817AFBD17273E662C"
        "97EE72995EF42640C550B9013FAD0761353C7086A272C24088BE94769FD16650",
        16,
    ),
)

SECP256K1 = Weierstrass(
    name="secp256k1",
    openssl_name="secp256k1",
    id=22,
    p=0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFEFFFFFC2F,
    a=0,
    b=7,
    n=0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFEBAAEDCE6AF48A03BBFD25E8CD0364141,
    gx=0x79BE667EF9DCBBAC55A06295CE870B07029BFCDB2DCE28D959F2815B16F81798,
    gy=0x483ADA7726A3C4655DA4FBFC0E1108A8FD17B448A68554199C47D08FFB10D4B8,
)

BRAINPOOL256 = Weierstrass(
    name="brainpoolP256r1",
    openssl_name="brainpoolP256r1",
    id=26,
    p=0xA9FB57DBA1EEA9BC3E660A909D838D726E3BF623D52620282013481D1F6E5377,
    a=0x7D5A0975FC2C3057EEF67530417AFFE7FB8055C126DC5C6CE94A4B44F330B5D9,
    b=0x26DC5C6CE94A4B44F330B5D9BBD77CBF958416295CF7E1CE6BCCDC18FF8C07B6,
    n=0xA9FB57DBA1EEA9BC3E660A909D838D718C397AA3B561A6F7901E0E82974856A7,
    gx=0x8BD2AEB9CB7E57CB2C4B482FFC81B7AFB9DE27E1E3BD23C23A4453BD9ACE3262,
    gy=0x547EF835C3DAC4FD97F8461A14611DC9C27745132DED8E545C1D54C72F046997,
)

BRAINPOOL384 = Weierstrass(
    name="brainpoolP384r1",
    openssl_name="brainpoolP384r1",
    id=27,
    p=int(
        "8CB91E82A3386D280F5D6F7E50E641DF"
        "152F7109ED5456B412B1DA197FB71123ACD3A729901D1A71874700133107EC53",
        16,
    ),
    a=int(
        "7BC382C63D8C150C3C72080ACE05AFA0"
        "C2BEA28E4FB22787139165EFBA91F90F8AA5814A503AD4EB04A8C7DD22CE2826",
        16,
    ),
    b=int(
        "4A8C7DD22CE28268B39B55416F0447C"
        "2FB77DE107DCD2A62E880EA53EEB62D57CB4390295DBC9943AB78696FA504C11",
        16,
    ),
    n=int(
        "8CB91E82A3386D280F5D6F7E50E641DF"
        "152F7109ED5456B31F166E6CAC0425A7CF3AB6AF6B7FC3103B883202E9046565",
        16,
    ),
    gx=int(
        "1D1C64F068CF45FFA2A63A81B7C13F6B"
        "8847A3E77EF14FE3DB7FCAFE0CBD10E8E826E03436D646AAEF87B2E247D4AF1E",
        16,
    ),
    gy=int(
        "8ABE1D7520F9C2A45CB1EB8E95CFD552"
        "62B70B29FEEC5864E19C054FF99129280E4646217791811142820341263C5315",
        16,
    ),
)

BRAINPOOL512 = Weierstrass(
    name="brainpoolP512r1",
    openssl_name="brainpoolP512r1",
    id=28,
    p=int(
        "AADD9DB8DBE9C48B3FD4E6AE33C9FC07CB308DB3B3C9D20ED6639CCA70330871"
        "7D4D9B009BC66842AECDA12AE6A380E62881FF2F2D82C68528AA6056583A48F3",
        16,
    ),
    a=int(
        "7830A3318B603B89E2327145AC234CC594CBDD8D3DF91610A83441CAEA9863BC"
        "2DED5D5AA8253AA10A2EF1C98B9AC8B57F1117A72BF2C7B9E7C1AC4D77FC94CA",
        16,
    ),
    b=int(
        "3DF91610A83441CAEA9863BC2DED5D5AA8253AA10A2EF1C98B9AC8B57F1117A7"
        "2BF2C7B9E7C1AC4D77FC94CADC083E67984050B75EBAE5DD2809BD638016F723",
        16,
    ),
    n=int(
        "AADD9DB8DBE9C48B3FD4E6AE33C9FC07CB308DB3B3C9D20ED6639CCA70330870"
        "553E5C414CA92619418661197FAC10471DB1D381085DDADDB58796829CA90069",
        16,
    ),
    gx=int(
        "81AEE4BDD82ED9645A21322E9C4C6A9385ED9F70B5D916C1B43B62EEF4D0098E"
        "FF3B1F78E2D0D48D50D1687B93B97D5F7C6D5047406A5E688B352209BCB9F822",
        16,
    ),
    gy=int(
        "7DDE385D566332ECC0EABFA9CF7822FDF209F70024A57B1AA000C55B881F8111"
        "B2DCDE494A5F485E5BCA4BD88A2763AED1CA2B2FA8F0540678CD1E0F3AD80892",
        16,
    ),
)

X25519 = Montgomery(
    name="X25519",
    openssl_name="X25519",
    id=29,
    p=2**255 - 19,
    n=2**252 + 0x14DEF9DEA2F79CD65812631A5CF5D3ED,
    a=486662,
    cofactor=8,
    gu=9,
)

ED25519 = Edwards(
    name="Ed25519",
    openssl_name="ED25519",
    id=51,
    p=X25519.p,
    n=X25519.n,
    d=-121665 * pow(121666, -1, X25519.p) % X25519.p,
    cofactor=X25519.cofactor,
    gy=4 * pow(5, -1, X25519.p) % X25519.p,
)

CURVES: tuple[Curve, ...] = (
    *(P192, P224, P256, P384, P521),
    *(BRAINPOOL256, BRAINPOOL384, BRAINPOOL512),
    SECP256K1,
    *(X25519, ED25519),
)
