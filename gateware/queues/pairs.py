"""Joins the parts of this package, and puts them on the PCIe endpoint."""

from collections.abc import Sequence
from typing import Any

from litex.gen import LiteXModule
from litex.soc.interconnect.packet import Arbiter
from migen import Signal

from gateware.queues.fetcher import Fetcher
from gateware.queues.framer import Framer
from gateware.queues.reads import ReadTracker
from gateware.queues.status import StatusWriter
from gateware.queues.writer import CompletionWriter
from gateware.shell.registers import InterruptRegisters, QueueRegisters


class QueuePairs(LiteXModule):
    """Requests leave by `source`, and their completions come back by `sink`.

    fetcher -> reads <-> host -> framer -> source        sink -> writer -> host
                                                   interrupts -> status -> host
    """

    def __init__(
        self,
        endpoint: Any,
        queues: Sequence[QueueRegisters],
        interrupt: InterruptRegisters,
        read_timeout: Any,
    ) -> None:
        self.may_dma = Signal()  # low: start no new packet
        self.halted = Signal()  # high: take no new request, but deliver completions
        self.quiet = Signal()  # a reset now would cut no packet and orphan no read

        phy, answers, header = endpoint.phy, endpoint.answers, endpoint.completion_header
        self.reads = reads = ReadTracker(len(queues), answers, header, phy.id, read_timeout)
        self.framer = framer = Framer(queues, reads.arrived)
        self.fetcher = fetcher = Fetcher(queues, framer.consumed, phy.max_request_size)
        self.writer = writer = CompletionWriter(queues, phy.id)
        self.status = status = StatusWriter(interrupt, queues, self.halted, endpoint)
        self.arbiter = Arbiter(
            [reads.requests, writer.requests, status.requests], endpoint.requests
        )
        self.source, self.sink, self.interrupts = framer.source, writer.sink, status.sink

        may_start, writing = Signal(), Signal()
        self.comb += [
            may_start.eq(self.may_dma & ~status.flushing),
            writing.eq(writer.requests.valid | status.requests.valid),
            fetcher.source.connect(reads.sink),
            reads.fill.connect(framer.fill),
            fetcher.enable.eq(may_start & ~self.halted & reads.has_room),
            framer.enable.eq(~self.halted),
            writer.enable.eq(may_start),
            status.enable.eq(self.may_dma),
            self.quiet.eq(~self.may_dma & reads.settled & ~writing),
        ]
