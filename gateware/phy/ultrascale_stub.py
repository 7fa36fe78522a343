"""Stands for the UltraScale+ PCIe block in the simulator, with the same ports."""

from typing import Any

from litepcie.tlp.common import cpl_dict, tlp_completion_header, tlp_request_header, type_dict
from litepcie.tlp.packetizer import LitePCIeTLPPacketizer
from litex.gen import reverse_bytes
from litex.soc.interconnect import stream
from litex.soc.interconnect.packet import Dispatcher
from migen import FSM, Cat, If, Mux, NextState, NextValue, Signal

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
from gateware.phy.endpoint import HeaderSizeKeeper
from gateware.phy.stub import StubPHY
from gateware.phy.ultrascale import HANDSHAKE, first_beat, headed
from gateware.phy.ultrascale_block import BlockPorts

# Requests stay this long in the block, and completions and MSIs overtake them meanwhile.
REQUEST_CYCLES = 64
REQUEST_BEATS = 32


def little_endian(beat: Any) -> Any:
    return Cat(reverse_bytes(beat[i : i + 32]) for i in range(0, len(beat), 32))


class StubBlock(BlockPorts):
    """Turns descriptors into the TLPs of `link`, and back. It keeps no record of tags."""

    def __init__(self, link: StubPHY) -> None:
        super().__init__()
        self.link = link
        self.packetizer = LitePCIeTLPPacketizer(link.data_width, link.endianness, address_width=64)
        requests, completions = (stream.Endpoint(link.source.description) for _ in range(2))
        self.dispatcher = Dispatcher(link.source, [requests, completions])
        header = decoded(self, tlp_request_header, link.source.dat)
        self.comb += [
            self.packetizer.source.connect(link.sink),
            self.dispatcher.sel.eq(header.type == type_dict["cpl"]),
            self.bus_master.eq(link.bus_master),
            [If(link.max_request_size == 128 << n, self.max_read_code.eq(n)) for n in range(6)],
            self.msi_enable.eq(1),
        ]

        self._send_interrupts()
        self._send_requests(self._delayed_requests())
        self._send_completions()
        self._receive_requests(requests)
        self._receive_completions(completions)

    def _send_interrupts(self) -> None:
        """An MSI follows the requests that the block has confirmed, and no others."""
        pending, msi = Signal(), self.link.msi
        self.comb += msi.valid.eq(pending & ~self.packetizer.source.valid)
        self.sync += [
            pending.eq(self.msi_request | (pending & ~msi.valid)),
            self.msi_sent.eq(msi.valid),
        ]

    def _delayed_requests(self) -> Any:
        rq, now, age = self.rq, Signal(16), Signal(16)
        layout = rq.description.payload_layout
        self.held = held = stream.SyncFIFO([*layout, ("arrival", len(now))], REQUEST_BEATS)
        # The block would discard a packet with a gap in it. Here it takes no more, so tests fail.
        saw_gap, due = Signal(), stream.Endpoint(layout)
        self.sync += now.eq(now + 1), If(~first_beat(self, rq) & ~rq.valid, saw_gap.eq(1))
        self.comb += [
            If(self.link.sink.ready & ~saw_gap, rq.connect(held.sink)),
            held.sink.arrival.eq(now),
            age.eq(now - held.source.arrival),
            If(age >= REQUEST_CYCLES, held.source.connect(due, omit={"arrival"})),
        ]
        return due

    def _send_requests(self, due: Any) -> None:
        self.keeper = HeaderSizeKeeper(self.packetizer.req_sink, self.packetizer)
        request, bits = self.keeper.sink, Signal.like(due.data)
        descriptor = decoded(self, REQUEST, bits)
        self.comb += [
            request.we.eq(descriptor.type == int(RequestType.WRITE)),
            request.adr.eq(descriptor.address),
            request.len.eq(descriptor.length),
            request.req_id.eq(self.link.id),
            request.tag.eq(descriptor.tag),
            request.first.eq(first_beat(self, request)),
            request.dat.eq(due.data),
            self.sequence_valid.eq(request.valid & request.ready & request.last),
        ]
        self.request_fsm = fsm = FSM()
        fsm.act(
            "DESCRIPTOR",
            due.ready.eq(1),
            NextValue(bits, due.data),
            NextValue(self.sequence, due.sequence),
            If(due.valid, If(due.last, NextState("READ")).Else(NextState("WRITE"))),
        )
        until_sent = If(self.sequence_valid, NextState("DESCRIPTOR"))
        fsm.act("READ", request.valid.eq(1), request.last.eq(1), until_sent)
        fsm.act("WRITE", due.connect(request, keep=HANDSHAKE), until_sent)

    def _send_completions(self) -> None:
        cc, completion = self.cc, self.packetizer.cmp_sink
        descriptor = decoded(self, COMPLETION, cc.data)
        self.comb += [
            cc.connect(completion, keep=HANDSHAKE),
            completion.first.eq(1),
            completion.err.eq(descriptor.status != cpl_dict["sc"]),
            completion.adr.eq(descriptor.lower_address),
            completion.len.eq(descriptor.length),
            completion.req_id.eq(descriptor.requester_id),
            completion.cmp_id.eq(self.link.id),
            completion.tag.eq(descriptor.tag),
            completion.dat.eq(cc.data[COMPLETION_BITS:]),
        ]

    def _receive_requests(self, tlps: Any) -> None:
        """The simulated host reads and writes single dwords below 4 GiB, so a TLP is one beat."""
        cq, header = self.cq, decoded(self, tlp_request_header, tlps.dat)
        first, writes = first_beat(self, cq), header.fmt[1]
        descriptor = encoded(
            self,
            REQUEST,
            **fields_of(header, REQUEST_FIELDS),
            address=header.address[:32],
            type=Mux(writes, RequestType.WRITE, RequestType.READ),
        )
        self.comb += [
            cq.valid.eq(tlps.valid),
            cq.data.eq(Mux(first, descriptor, little_endian(tlps.dat[-32:]))),
            cq.last.eq(~first | ~writes),
            tlps.ready.eq(cq.ready & cq.last),
        ]

    def _receive_completions(self, tlps: Any) -> None:
        rc, header = self.rc, decoded(self, tlp_completion_header, tlps.dat)
        error, data = Signal(max=max(CompletionError) + 1), Signal.like(rc.data)
        descriptor = encoded(self, COMPLETION, **fields_of(header, COMPLETION_FIELDS), error=error)
        self.comb += [
            If(header.requester_id != self.link.id, error.eq(CompletionError.OTHER_REQUESTER))
            .Elif(header.status != cpl_dict["sc"], error.eq(CompletionError.BAD_STATUS))
            .Elif(header.ep, error.eq(CompletionError.POISONED)),
            tlps.connect(rc, keep=HANDSHAKE),
            data.eq(little_endian(tlps.dat)),
            rc.data.eq(Mux(first_beat(self, rc), headed(descriptor, data), data)),
        ]
