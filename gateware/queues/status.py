"""Writes the status block, which spares the host's interrupt handler any register read."""

from collections.abc import Sequence
from typing import Any

from litepcie.common import msi_layout, request_layout
from litex.gen import LiteXModule
from litex.soc.interconnect import stream
from migen import FSM, Array, Cat, Constant, If, NextState, NextValue, Signal, log2_int

from gateware.contract.rings import POSITION_BITS, STATUS_BLOCK_BYTES
from gateware.shell.registers import InterruptRegisters, QueueRegisters
from gateware.streams.records import BEAT_BYTES, DWORDS_PER_BEAT

FIELDS_PER_BEAT = 8 * BEAT_BYTES // POSITION_BITS


class StatusWriter(LiteXModule):
    """For each interrupt from `sink`, writes the block and then passes the interrupt on.

    The block follows the completions that it counts through one stream, so it cannot overtake
    them. An MSI takes another way, so it waits until the PHY has taken the block.
    """

    def __init__(
        self,
        registers: InterruptRegisters,
        queues: Sequence[QueueRegisters],
        halted: Any,
        endpoint: Any,
    ) -> None:
        self.sink = sink = stream.Endpoint(msi_layout())
        self.requests = requests = stream.Endpoint(request_layout(8 * BEAT_BYTES, 64))
        self.enable = Signal()
        self.flushing = Signal()  # other packets must wait, or the endpoint might never drain

        fields = [
            Cat(halted, Constant(0, POSITION_BITS - 1)),
            *(queue.completion_tail for queue in queues),
        ]
        beats = [
            Cat(fields[first : first + FIELDS_PER_BEAT])
            for first in range(0, len(fields), FIELDS_PER_BEAT)
        ]
        beat = Signal(max=max(len(beats), 2))
        self.comb += [
            requests.we.eq(1),
            requests.req_id.eq(endpoint.phy.id),
            requests.adr[log2_int(STATUS_BLOCK_BYTES) :].eq(registers.status_block),
            requests.len.eq(len(beats) * DWORDS_PER_BEAT),
            requests.dat.eq(Array(beats)[beat]),
            requests.first.eq(beat == 0),
            requests.last.eq(beat == len(beats) - 1),
        ]

        msi = endpoint.phy.msi
        self.fsm = fsm = FSM()
        fsm.act(
            "IDLE",
            sink.ready.eq(self.enable),
            NextValue(beat, 0),
            If(sink.valid & sink.ready, NextState("WRITE")),
        )
        fsm.act(
            "WRITE",
            requests.valid.eq(1),
            If(requests.ready, NextValue(beat, beat + 1), If(requests.last, NextState("FLUSH"))),
        )
        fsm.act("FLUSH", self.flushing.eq(1), If(endpoint.drained, NextState("INTERRUPT")))
        fsm.act("INTERRUPT", msi.valid.eq(1), If(msi.ready, NextState("IDLE")))
