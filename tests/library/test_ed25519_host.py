"""The host's part of an Ed25519 signature: its arithmetic, and what a flipped bit does to it."""

import ctypes
import itertools
import subprocess
from ctypes import byref, c_char_p, c_size_t

from gateware.contract.curves import ED25519
from tests.support.card import BUILD, PATIENCE_SECONDS
from tests.support.jobs import KeyPair

ORDER = ED25519.n


class Curve(ctypes.Structure):
    _fields_ = (("sizes", c_size_t * 3), ("order", c_char_p))


def test_the_response_is_right_at_each_edge_of_the_division(draw):
    multiply_add = ctypes.CDLL(BUILD / "tests/algorithms.so").ed25519_multiply_add
    curve, s = Curve(order=ORDER.to_bytes(32)), ctypes.create_string_buffer(32)
    edges = [0, 1, 2**252 - 1, 2**252, ORDER - 1, ORDER, 2**256 - 1, 2**512 - 1]
    edges += [(ORDER << shift) - less for shift in (32, 64, 224, 256) for less in (0, 1)]
    drawn = ([draw.getrandbits(512) for _ in range(3)] for _ in range(2000))
    for r, k, a in itertools.chain(itertools.product(edges, repeat=3), drawn):
        multiply_add(byref(curve), s, *(number.to_bytes(64, "little") for number in (r, k, a)))
        assert int.from_bytes(s.raw, "little") == (r + k * a) % ORDER


def test_no_flipped_bit_releases_a_wrong_signature(draw, report):
    pair, message = KeyPair.draw(ED25519, draw), draw.randbytes(20)
    values = (value.hex() for value in (pair.private, message, pair.public, pair.sign(message)))
    command = [BUILD / "tests/eddsa-flips", *values]
    lines = subprocess.check_output(command, text=True, timeout=PATIENCE_SECONDS).splitlines()
    counts = {(way, place): [*map(int, rest)] for way, place, *rest in map(str.split, lines)}
    assert [where for where, (_, _, wrong) in counts.items() if wrong] == []
    # Each place ends with a run without a flip. Software uses neither a completion nor our sum.
    assert all(right for _, right, _ in counts.values())
    assert {where for where, (withheld, _, _) in counts.items() if not withheld} == {
        ("card", "PUBLIC_KEY"),
        *(("software", place) for place in ("COMPLETION", "FACTOR", "SUM")),
    }
    withheld, right, _ = map(sum, zip(*counts.values(), strict=True))
    report(f"Ed25519 in the host: {withheld} flipped bits caught, {right - len(counts)} harmless")
