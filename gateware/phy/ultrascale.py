"""The UltraScale+ PHY: LitePCIe's four little-endian streams of TLPs, on the block's descriptors.

This stands where LitePCIe's USPPCIEPHY would. At this width, that one garbles an address above
4 GiB, passes a poisoned completion as data, takes the I/O enable for the bus master enable, lets a
register read overtake a DMA write, and keeps the last 256 beats that it sent, here shared secrets.
"""

from typing import Any

from litepcie.common import get_bar_mask, msi_layout, phy_layout
from litepcie.tlp.common import (
    cpl_dict,
    fmt_dict,
    tlp_completion_header,
    tlp_request_header,
    type_dict,
)
from litex.gen import LiteXModule
from litex.soc.interconnect import stream
from migen import FSM, Array, Cat, If, Mux, NextState, Signal

from gateware.phy.descriptors import (
    COMPLETION,
    COMPLETION_BITS,
    COMPLETION_FIELDS,
    REQUEST,
    REQUEST_FIELDS,
    CompletionError,
    RequestType,
    decoded,
    encoded,
    fields_of,
)
from gateware.phy.ultrascale_block import BlockPorts
from gateware.queues.geometry import MAX_READ_BYTES
from gateware.shell.registers import BAR_BYTES
from gateware.streams.records import BEAT_BYTES

HANDSHAKE = {"valid", "ready", "last"}
EVERY_DWORD = 0b1111
OWN_ID = 0  # the block puts in the bus number
OTHER_ID = 0xFFFF
UNCONFIRMED_BITS = 12  # counts far more writes than the block can hold


def first_beat(module: Any, packets: Any) -> Signal:
    first = Signal(reset=1)
    module.sync += If(packets.valid & packets.ready, first.eq(packets.last))
    return first


class UltraScalePHY(LiteXModule):
    """Runs on the block's own clock."""

    data_width = 8 * BEAT_BYTES
    endianness = "little"
    bar0_mask = get_bar_mask(BAR_BYTES)

    def __init__(self, block: BlockPorts) -> None:
        self.req_sink, self.cmp_source, self.req_source, self.cmp_sink = (
            stream.Endpoint(phy_layout(self.data_width)) for _ in range(4)
        )
        self.msi = stream.Endpoint(msi_layout())
        self.id = Signal(16, reset=OWN_ID)
        self.max_request_size = Signal(16)
        self.bus_master = block.bus_master

        sizes = Array(min(128 << code, MAX_READ_BYTES) for code in range(8))
        self.sync += self.max_request_size.eq(sizes[block.max_read_code])
        write_starts = Signal()
        self.completion_fence = WriteFence(block, write_starts)
        self.msi_fence = WriteFence(block, write_starts)
        self._send_requests(block.rq, write_starts)
        self._receive_completions(block.rc)
        self._receive_requests(block.cq)
        self._send_completions(block.cc)
        self._interrupt(block)

    def _send_requests(self, rq: Any, write_starts: Any) -> None:
        """The card writes whole beats, so a packet has as many beats in either form."""
        sink, first = self.req_sink, first_beat(self, self.req_sink)
        header = decoded(self, tlp_request_header, sink.dat)
        long_address, writes = header.fmt[0], header.fmt[1]
        kind = Mux(writes, RequestType.WRITE, RequestType.READ)
        early, late = header.address[:32], header.address[32:]
        descriptor = encoded(
            self,
            REQUEST,
            **fields_of(header, REQUEST_FIELDS),
            address=Mux(long_address, Cat(late, early), early),
            type=kind,
        )
        # After a header of three dwords, the data runs one dword ahead of its place.
        aligned, carried = Signal(), Signal(32)
        self.sync += If(
            sink.valid & sink.ready,
            If(first, aligned.eq(long_address)),
            carried.eq(Mux(sink.last, 0, sink.dat[-32:])),
        )
        self.comb += [
            sink.connect(rq, keep=HANDSHAKE),
            rq.data.eq(Mux(first, descriptor, Mux(aligned, sink.dat, Cat(carried, sink.dat)))),
            rq.keep.eq(EVERY_DWORD),
            If(first, rq.byte_enables.eq(Cat(header.first_be, header.last_be))),
            If(first, rq.sequence.eq(kind)),
            write_starts.eq(sink.valid & sink.ready & first & writes),
        ]

    def _receive_completions(self, rc: Any) -> None:
        """Says the block's verdict in the TLP's own terms, for the guard behind the endpoint."""
        descriptor = decoded(self, COMPLETION, rc.data)

        def verdict_is(*errors: CompletionError) -> Any:
            return Cat(descriptor.error == int(error) for error in errors) != 0

        stray = verdict_is(CompletionError.OTHER_REQUESTER, CompletionError.UNKNOWN_TAG)
        answered = verdict_is(CompletionError.NONE, CompletionError.POISONED)
        fields = fields_of(descriptor, COMPLETION_FIELDS) | {
            "fmt": Mux(descriptor.length == 0, fmt_dict["cpl"], fmt_dict["cpld"]),
            "type": type_dict["cpl"],
            "requester_id": Mux(stray, OTHER_ID, OWN_ID),
            "status": Mux(answered, descriptor.status, cpl_dict["ur"]),
        }
        header = encoded(self, tlp_completion_header, **fields)
        self.comb += [
            rc.connect(self.cmp_source, keep=HANDSHAKE),
            self.cmp_source.dat.eq(Mux(first_beat(self, rc), headed(header, rc.data), rc.data)),
        ]

    def _receive_requests(self, cq: Any) -> None:
        """A register has one dword, so the rest of a longer write is dropped."""
        source, first = self.req_source, first_beat(self, cq)
        second, previous = Signal(), Signal.like(cq.data)
        self.sync += If(cq.valid & cq.ready, second.eq(first & ~cq.last), previous.eq(cq.data))
        bits = Signal.like(cq.data)
        descriptor = decoded(self, REQUEST, bits)
        reads = first & (descriptor.type == int(RequestType.READ))
        writes = second & (descriptor.type == int(RequestType.WRITE)) & ~cq.discontinue
        header = encoded(
            self,
            tlp_request_header,
            **fields_of(descriptor, REQUEST_FIELDS),
            fmt=Mux(first, fmt_dict["mem_rd32"], fmt_dict["mem_wr32"]),
            address=Cat(descriptor.address[:32], cq.data[:32]),  # the fourth dword is the data
        )
        self.comb += [
            bits.eq(Mux(first, cq.data, previous)),
            source.valid.eq(cq.valid & (reads | writes)),
            source.last.eq(1),
            source.dat.eq(header),
            cq.ready.eq(source.ready | ~(reads | writes)),
        ]

    def _send_completions(self, cc: Any) -> None:
        """Each is one beat, with the value of a register."""
        sink, fence = self.cmp_sink, self.completion_fence
        header = decoded(self, tlp_completion_header, sink.dat)
        descriptor = encoded(self, COMPLETION, **fields_of(header, COMPLETION_FIELDS))
        self.comb += [
            fence.waits.eq(sink.valid & ~sink.ready),
            If(fence.open, sink.connect(cc, keep={"valid", "ready"})),
            cc.last.eq(1),
            cc.data.eq(headed(descriptor, sink.dat)),
            cc.keep.eq(EVERY_DWORD),
        ]

    def _interrupt(self, block: BlockPorts) -> None:
        self.msi_fsm = fsm = FSM()
        fsm.act("IDLE", self.msi.ready.eq(1), If(self.msi.valid, NextState("FENCE")))
        fsm.act("FENCE", self.msi_fence.waits.eq(1), If(self.msi_fence.open, NextState("ASK")))
        fsm.act("ASK", If(block.msi_enable, block.msi_request.eq(1), NextState("WAIT")))
        fsm.act(
            "WAIT",
            If(block.msi_sent | ~block.msi_enable, NextState("IDLE")).Elif(
                block.msi_failed, NextState("ASK")
            ),
        )


def headed(header: Any, beat: Any) -> Any:
    """The first beat of a completion, with another header."""
    return Cat(header[:COMPLETION_BITS], beat[COMPLETION_BITS:])


class WriteFence(LiteXModule):
    """Holds a completion or an MSI back until it can no longer overtake the writes before it.

    The block does not order its streams. An MSI must not reach the host before the status block,
    nor the news that a reset has ended before the last write to a ring.
    """

    def __init__(self, block: BlockPorts, write_starts: Any) -> None:
        self.waits, self.open = Signal(), Signal()

        unconfirmed, ahead = Signal(UNCONFIRMED_BITS), Signal(UNCONFIRMED_BITS)
        confirms, waited = Signal(), Signal()
        was_write = block.sequence == int(RequestType.WRITE)
        self.comb += [
            confirms.eq(block.sequence_valid & was_write & (unconfirmed != 0)),
            self.open.eq(waited & (ahead == 0)),
        ]
        self.sync += [
            waited.eq(self.waits),
            unconfirmed.eq(unconfirmed + write_starts - confirms),
            If(~waited, ahead.eq(unconfirmed - confirms)).Elif(
                ahead != 0, ahead.eq(ahead - confirms)
            ),
            # The block then drops writes, and never confirms them.
            If(~block.bus_master, unconfirmed.eq(0), ahead.eq(0)),
        ]
