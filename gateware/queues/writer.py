"""Writes the engines' completions to the completion rings."""

from collections.abc import Sequence
from typing import Any

from litepcie.common import request_layout
from litex.gen import LiteXModule
from litex.soc.interconnect import stream
from migen import FSM, Array, Cat, If, Memory, NextState, NextValue, Signal, log2_int

from gateware.contract import MAX_COMPLETION_BYTES
from gateware.contract.rings import COMPLETION_SLOT_BYTES, COMPLETION_SLOTS, POSITION_BITS
from gateware.shell.registers import QueueRegisters
from gateware.streams.records import BEAT_BITS, BEAT_BYTES, DWORDS_PER_BEAT, RECORD_LAYOUT

PACKET_BYTES = COMPLETION_SLOT_BYTES
PACKET_BEATS = PACKET_BYTES // BEAT_BYTES


class CompletionWriter(LiteXModule):
    """Gathers a packet, so that it leaves without gaps, and wipes each beat as it is sent.

    Each packet goes to the next slot of its ring. The host reserved them with the request.
    """

    def __init__(self, queues: Sequence[QueueRegisters], own_id: Any) -> None:
        self.sink = sink = stream.Endpoint(RECORD_LAYOUT)
        self.requests = requests = stream.Endpoint(request_layout(BEAT_BITS, 64))
        self.enable = Signal()
        self.written = Signal()  # pulses in the cycle after each completion
        self.queue = queue = Signal(max=max(len(queues), 2))  # of that completion

        packet = Signal(max=MAX_COMPLETION_BYTES // PACKET_BYTES)  # within the record
        beat, last_beat = Signal(max=PACKET_BEATS), Signal(max=PACKET_BEATS)
        ends_record, finishes, store, wipe = (Signal() for _ in range(4))
        self.sync += self.written.eq(finishes)

        self.buffer = Memory(BEAT_BITS, PACKET_BEATS, name="packet_buffer")
        port = self.buffer.get_port(write_capable=True, async_read=True)
        self.specials += port
        self.comb += (
            port.adr.eq(beat),
            port.we.eq(wipe | store),
            If(store, port.dat_w.eq(sink.data)),
        )

        registers = Array(queues)[queue]
        slot = Signal(max=COMPLETION_SLOTS)
        self.comb += [
            slot.eq(registers.completion_tail + packet),
            requests.we.eq(1),
            requests.req_id.eq(own_id),
            requests.len.eq((last_beat + 1) * DWORDS_PER_BEAT),
            requests.dat.eq(port.dat_r),
            requests.first.eq(beat == 0),
            requests.last.eq(beat == last_beat),
        ]
        self.sync += requests.adr[log2_int(PACKET_BYTES) :].eq(Cat(slot, registers.completion_ring))
        # The tail moves once the data is ahead of any packet that could reveal it.
        tail, past_packet = registers.completion_tail, Signal(POSITION_BITS)
        self.sync += past_packet.eq(tail + packet + 1), If(self.written, tail.eq(past_packet))

        self.fsm = fsm = FSM()
        fsm.act(
            "SCRUB",
            wipe.eq(1),
            NextValue(beat, beat + 1),
            If(beat == PACKET_BEATS - 1, NextState("GATHER")),
        )
        fsm.act(
            "GATHER",
            sink.ready.eq(1),
            store.eq(sink.valid),
            If(
                sink.valid,
                NextValue(beat, beat + 1),
                If(
                    sink.last | (beat == PACKET_BEATS - 1),
                    NextValue(queue, sink.queue),
                    NextValue(ends_record, sink.last),
                    NextValue(last_beat, beat),
                    NextValue(beat, 0),
                    NextState("WAIT"),
                ),
            ),
        )
        fsm.act("WAIT", If(self.enable, NextState("SEND")))
        fsm.act(
            "SEND",
            requests.valid.eq(1),
            If(
                requests.ready,
                wipe.eq(1),
                NextValue(beat, beat + 1),
                If(
                    requests.last,
                    finishes.eq(ends_record),
                    If(ends_record, NextValue(packet, 0)).Else(NextValue(packet, packet + 1)),
                    NextValue(beat, 0),
                    NextState("GATHER"),
                ),
            ),
        )
