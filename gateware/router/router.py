"""The switch between the queues and the engines."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from litex.gen import LiteXModule
from litex.soc.interconnect import stream
from litex.soc.interconnect.packet import Arbiter
from migen import FSM, Cat, If, Mux, NextState, NextValue, Record, Signal

from gateware.contract import Format, Op, record_format
from gateware.router.decoder import NOP, HeaderDecoder
from gateware.router.echo import Echo
from gateware.router.responder import Responder
from gateware.streams.records import (
    BEAT_BITS,
    HEADER_BEATS,
    HEADER_LAYOUT,
    QUEUE_BITS,
    RECORD_LAYOUT,
    REQUEST_LAYOUT,
)


@dataclass(frozen=True)
class EnginePort:
    """An engine takes requests at `sink`, and gives one completion for each at `source`.

    Each request has one of its `formats` and a valid header. The engine verifies the checksum.
    """

    sink: Any
    source: Any
    formats: Sequence[Format]


class Router(LiteXModule):
    """Requests leave in the order of their arrival, and completions in any order.

    sink -> delay line -+-> engines ---+-> source
                        +-> echo ------+
                        +-> responder -+
    """

    def __init__(self, engines: Sequence[EnginePort]) -> None:
        self.sink = sink = stream.Endpoint(REQUEST_LAYOUT)
        self.source = stream.Endpoint(RECORD_LAYOUT)

        self.echo, self.responder = Echo(), Responder()
        ports = [*engines, EnginePort(self.echo.sink, self.echo.source, [record_format(Op.ECHO)])]
        self.formats = [NOP, *(each for port in ports for each in port.formats)]
        self.arbiter = Arbiter(
            [*(port.source for port in ports), self.responder.source], self.source
        )

        # A record passes through this register, which holds its header when it is decoded.
        header = Record(HEADER_LAYOUT, name="routed")
        queue, privileged = Signal(QUEUE_BITS), Signal()
        self.decoder = decoder = HeaderDecoder(header, privileged, [p.formats for p in ports])
        engine, verdict = Signal.like(decoder.engine), Signal.like(decoder.verdict)

        delayed = stream.Endpoint(RECORD_LAYOUT)
        self.comb += delayed.data.eq(header.raw_bits()[:BEAT_BITS]), delayed.queue.eq(queue)
        self._steer(delayed, ports, engine, verdict)

        shift, flushing, held = Signal(), Signal(), header.raw_bits()
        self.sync += If(shift, held.eq(Cat(held[BEAT_BITS:], Mux(flushing, 0, sink.data))))

        count = Signal(max=HEADER_BEATS)
        counted = count == HEADER_BEATS - 1
        self.fsm = fsm = FSM()
        fsm.act(
            "FILL",
            sink.ready.eq(1),
            If(
                sink.valid,
                shift.eq(1),
                NextValue(queue, sink.queue),
                NextValue(privileged, sink.privileged),
                NextValue(count, count + 1),
                If(counted, NextState("MATCH")),
            ),
        )
        fsm.act("MATCH", NextState("DECODE"))
        fsm.act(
            "DECODE",
            NextValue(engine, decoder.engine),
            NextValue(verdict, decoder.verdict),
            NextState("FORWARD"),
        )
        fsm.act(
            "FORWARD",
            sink.connect(delayed, keep={"valid", "ready"}),
            If(sink.valid & sink.ready, shift.eq(1), If(sink.last, NextState("FLUSH"))),
        )
        fsm.act(
            "FLUSH",
            flushing.eq(1),
            delayed.valid.eq(1),
            delayed.last.eq(counted),
            If(
                delayed.ready,
                shift.eq(1),
                NextValue(count, count + 1),
                If(counted, NextValue(engine, 0), NextValue(verdict, 0), NextState("FILL")),
            ),
        )

    def _steer(self, request: Any, ports: Sequence[EnginePort], engine: Any, verdict: Any) -> None:
        """The route is one-hot. A flipped bit makes it no route, which is answered CORRUPTED."""
        responder = self.responder.sink
        chosen = [Cat(engine, verdict) == 1 << i for i in range(len(ports))]
        chosen.append(Cat(chosen) == 0)
        for is_chosen, sink in zip(chosen, [*(p.sink for p in ports), responder], strict=True):
            self.comb += [
                request.connect(sink, omit={"valid", "ready"}),
                If(is_chosen, request.connect(sink, keep={"valid", "ready"})),
            ]
        self.comb += responder.verdict.eq(Mux(engine == 0, verdict, 0))
