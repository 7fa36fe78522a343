"""The CRC unit, against the vectors of RFC 3720, appendix B.4."""

import struct

from migen.sim import run_simulation

from gateware.crc import Crc32c

VECTORS = {
    bytes(32): 0x8A9136AA,
    b"\xff" * 32: 0x62A8AB43,
    bytes(range(32)): 0x46DD794E,
    bytes(reversed(range(32))): 0x113FDB5C,
}


def test_one_message_after_another_with_gaps():
    crc, found = Crc32c(), {}

    def feed():
        for message in VECTORS:
            for (dword,) in struct.iter_unpack("<I", message):
                yield crc.data.eq(dword)
                for enable in (1, 0):
                    yield crc.enable.eq(enable)
                    yield
            found[message] = yield crc.value
            for clear in (1, 0):
                yield crc.clear.eq(clear)
                yield

    run_simulation(crc, feed())
    assert found == VECTORS
