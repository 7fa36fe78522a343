"""The UltraScale+ PHY against cocotbext-pcie, an outside model of that family's PCIe block.

The simulator's stub shares the PHY's table of descriptors, so it could not notice a wrong one.
"""

import struct

import pytest
from cocotbext.pcie.core.tlp import CplStatus, Tlp, TlpType
from cocotbext.pcie.core.utils import PcieId
from cocotbext.pcie.xilinx.us.interface import UsPcieFrame
from cocotbext.pcie.xilinx.us.tlp import ErrorCode, Tlp_us
from migen import run_simulation

from gateware.phy.descriptors import RequestType
from gateware.phy.ultrascale import OWN_ID, UltraScalePHY
from gateware.phy.ultrascale_block import BlockPorts

HOST, CARD = PcieId(0x12, 3, 4), PcieId(0x56, 0, 0)
DATA = bytes(range(1, 65))
CYCLES = 20


@pytest.fixture
def block():
    return BlockPorts()


@pytest.fixture
def phy(block):
    return UltraScalePHY(block)


def tlp(kind, **fields):
    packet = Tlp_us()
    packet.fmt_type, packet.tag = kind, 0x15
    for name, value in fields.items():
        setattr(packet, name, value)
    return packet


def dwords_of(packet):
    """In LitePCIe's little-endian form, which swaps only the data."""
    header, data = packet.pack_header(), packet.get_data()
    return struct.unpack(f">{len(header) // 4}I", header) + struct.unpack(
        f"<{len(data) // 4}I", data
    )


def tlp_of(dwords):
    packet = Tlp.unpack_header(struct.pack(">3I", *dwords[:3]))
    packet.data = struct.pack(f"<{len(dwords) - 3}I", *dwords[3:])[: 4 * packet.length]
    return packet


def data_of(stream):
    return stream.dat if hasattr(stream, "dat") else stream.data


def send(sink, dwords):
    for start in range(0, len(dwords), 4):
        beat = dwords[start : start + 4]
        yield data_of(sink).eq(sum(dword << 32 * i for i, dword in enumerate(beat)))
        yield sink.valid.eq(1)
        yield sink.last.eq(start + 4 >= len(dwords))
        yield
        while not (yield sink.ready):
            yield
    yield sink.valid.eq(0)


def through(phy, sink, dwords, source):
    """The frame that leaves by `source`."""
    frame = UsPcieFrame()

    def receive():
        yield source.ready.eq(1)
        for _ in range(CYCLES):
            yield
            if (yield source.valid):
                if hasattr(source, "byte_enables") and not frame.data:
                    frame.last_be, frame.first_be = divmod((yield source.byte_enables), 16)
                beat = yield data_of(source)
                frame.data += struct.unpack("<4I", beat.to_bytes(16, "little"))
                if (yield source.last):
                    return
        raise AssertionError("no whole packet came out")

    run_simulation(phy, [send(sink, dwords), receive()])
    return frame


@pytest.mark.parametrize(
    ("kind", "address"),
    [
        (TlpType.MEM_READ, 0x8765_4340),
        (TlpType.MEM_WRITE, 0x8765_4340),
        (TlpType.MEM_READ_64, 0xFEDC_BA98_7654_3240),
        (TlpType.MEM_WRITE_64, 0xFEDC_BA98_7654_3240),
    ],
)
def test_dma_requests(phy, block, kind, address):
    sent = tlp(kind)
    if sent.has_data():
        sent.set_addr_be_data(address, DATA)
    else:
        sent.set_addr_be(address, 512)
    assert Tlp_us.unpack_us_rq(through(phy, phy.req_sink, dwords_of(sent), block.rq)) == sent


@pytest.mark.parametrize(
    ("error", "own", "status"),
    [
        (ErrorCode.NORMAL_TERMINATION, True, CplStatus.SC),
        (ErrorCode.POISONED, True, CplStatus.SC),
        (ErrorCode.INVALID_LENGTH, True, CplStatus.UR),
        (ErrorCode.INVALID_ADDRESS, True, CplStatus.UR),
        (ErrorCode.TIMEOUT, True, CplStatus.UR),
        (ErrorCode.MISMATCH, False, CplStatus.UR),
        (ErrorCode.INVALID_TAG, False, CplStatus.UR),
    ],
)
def test_answers_to_dma_reads(phy, block, error, own, status):
    poisoned = error == ErrorCode.POISONED
    sent = tlp(TlpType.CPL_DATA, requester_id=CARD, error_code=error, ep=poisoned)
    sent.byte_count, sent.lower_address = 192, 0x940
    sent.set_data(DATA)
    got = tlp_of(through(phy, block.rc, sent.pack_us_rc().data, phy.cmp_source).data)
    assert (got.fmt_type, got.tag, got.data) == (sent.fmt_type, sent.tag, DATA)
    assert (got.byte_count, got.lower_address) == (192, 0x40)
    assert (int(got.requester_id) == OWN_ID, got.status, got.ep) == (own, status, poisoned)


@pytest.mark.parametrize("kind", [TlpType.MEM_READ, TlpType.MEM_WRITE])
def test_register_requests(phy, block, kind):
    sent = tlp(kind, requester_id=HOST, address=0xC000_1234, length=1, first_be=0xF)
    if sent.has_data():
        sent.set_data(DATA[:4])
    got = tlp_of(through(phy, block.cq, sent.pack_us_cq().data, phy.req_source).data)
    assert (got.fmt_type, got.address, got.length) == (kind, sent.address, 1)
    assert (got.requester_id, got.tag) == (HOST, sent.tag)
    assert not sent.has_data() or got.data == sent.data


def test_register_values(phy, block):
    sent = tlp(TlpType.CPL_DATA, requester_id=HOST, byte_count=4, lower_address=0x34)
    sent.set_data(DATA[:4])
    assert Tlp_us.unpack_us_cc(through(phy, phy.cmp_sink, dwords_of(sent), block.cc)) == sent


@pytest.mark.parametrize("release", ["confirmation", "no bus mastering"])
@pytest.mark.parametrize("follower", ["register value", "interrupt"])
def test_nothing_overtakes_an_earlier_write(phy, block, follower, release):
    offered, leaves = {
        "register value": (phy.cmp_sink.valid, block.cc.valid),
        "interrupt": (phy.msi.valid, block.msi_request),
    }[follower]
    write = tlp(TlpType.MEM_WRITE)
    write.set_addr_be_data(0x1000, DATA)

    def it_leaves():
        seen = False
        for _ in range(CYCLES):
            yield
            seen |= yield leaves
        return seen

    def report(sequence):
        yield [block.sequence.eq(sequence), block.sequence_valid.eq(1)]
        yield
        yield block.sequence_valid.eq(0)

    def steps():
        yield [block.bus_master.eq(1), block.msi_enable.eq(1), block.rq.ready.eq(1)]
        yield from send(phy.req_sink, dwords_of(write))
        yield offered.eq(1)
        yield from report(RequestType.READ)
        assert not (yield from it_leaves())
        if release == "confirmation":
            yield from report(RequestType.WRITE)
        else:
            yield block.bus_master.eq(0)
        assert (yield from it_leaves())

    run_simulation(phy, steps())
