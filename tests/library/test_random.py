"""Random bytes from the card, and what it says of itself."""

import ctypes
import struct
from ctypes import c_size_t

import pytest

from gateware.contract import PUBLIC_KEY_ALGORITHMS, Op, header_field
from gateware.contract.algorithms import RANDOM_BYTES
from tests.library.scenarios import run
from tests.support.records import operand_slices
from tests.support.relay import Relay


@pytest.mark.parametrize(("size", "requests"), [(0, 0), (32, 1), (2 * RANDOM_BYTES + 16, 3)])
def test_exactly_the_buffer_is_filled(libeccp, size, requests):
    output = ctypes.create_string_buffer(size + 16)
    before = libeccp.completed(Op.RANDOM)
    assert libeccp.c.eccp_random(output, c_size_t(size)) == 0
    assert libeccp.completed(Op.RANDOM) - before == requests
    *blocks, beyond = (output.raw[start : start + 16] for start in range(0, size + 16, 16))
    assert len({*blocks, beyond}) == len(blocks) + 1
    assert beyond == bytes(16)


def test_a_failed_source_is_reported_and_the_kernels_bytes_stand_in(spare_card, socket_paths):
    entropy = []

    def tap(request):
        if header_field(request, "op") == Op.RANDOM:
            entropy.append(bytes(request[operand_slices(request)["entropy"]]))

    spare_card.inject("stuck-noise")
    with Relay(next(socket_paths), spare_card, on_request=tap) as relay:
        run("failed_source", "asan", relay)
    assert len(set(entropy)) == len(entropy) > 1


def test_a_cards_curves_include_rsa_and_no_hash(libeccp):
    description = ctypes.create_string_buffer(struct.pack("NQ", 16, 0))
    assert libeccp.c.eccp_card_describe(c_size_t(0), description) == 0
    assert struct.unpack_from("NQ", description)[1] == sum(
        1 << curve.id for curve in PUBLIC_KEY_ALGORITHMS
    )
