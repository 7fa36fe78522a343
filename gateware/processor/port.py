"""Moves jobs into a core's memory and completions out of it, a chunk at a time."""

from litex.gen import reverse_bytes
from litex.soc.interconnect import stream
from migen import FSM, Cat, If, Module, Mux, NextState, NextValue, Record, Signal

from gateware import isa
from gateware.contract import RECORD_ALIGN, Status
from gateware.processor.add_lane import ACCESS, MERGE, WRITE, AddLane
from gateware.processor.job import (
    CHUNK_DWORDS,
    DWORD_BITS,
    JOB_HEADER,
    JOB_STREAM,
    ROUTING,
)
from gateware.processor.pipeline import Value, registered
from gateware.processor.sequencer import Sequencer
from gateware.processor.storage import CONTEXT_BITS, ContextQueue, Zeroizer
from gateware.streams.records import RECORD_LAYOUT


class Contexts(Module):
    """Which contexts are taken."""

    def __init__(self) -> None:
        self.taken = Signal(isa.CONTEXTS)
        self.claim, self.release = (
            Record([("valid", 1), ("context", CONTEXT_BITS), ("wide", 1)], name=name)
            for name in ("claim", "release")
        )
        self.sync += If(
            self.claim.valid | self.release.valid,
            self.taken.eq(self.taken & ~self._mask(self.release) | self._mask(self.claim)),
        )
        every_pair = (1 << isa.CONTEXTS) // 3  # the first bit of each
        pairs_taken = (self.taken | self.taken >> 1) & every_pair
        self.room = Signal(2)  # for a narrow request, and for a wide one
        self.occupied = Signal()
        self.sync += [
            self.room.eq(Cat(self.taken != (1 << isa.CONTEXTS) - 1, pairs_taken != every_pair)),
            self.occupied.eq(self.taken != 0),
        ]

    def _mask(self, change: Record) -> Signal:
        mask = Signal(isa.CONTEXTS, name="context_mask")
        self.comb += mask.eq(Cat(change.valid, change.valid & change.wide) << change.context)
        return mask

    def is_free(self, context: Value, wide: Value) -> Value:
        taken = Signal(2, name="contexts_taken")
        self.comb += taken.eq(self.taken >> context)
        return Mux(wide, ~context[0] & (taken == 0), ~taken[0])


def header_of(module: Module, chunk: Signal, name: str) -> Record:
    header = Record(JOB_HEADER, name=name)
    module.comb += header.raw_bits().eq(chunk)
    return header


class Loader(Module):
    def __init__(
        self, contexts: Contexts, lane: AddLane, start: Record, zeroizer: Zeroizer
    ) -> None:
        self.sink = sink = stream.Endpoint(JOB_STREAM)
        self.access, self.granted = Record(ACCESS, name="load"), Signal()

        chunk = Signal(isa.CHUNK_BITS, name="inbound_chunk")
        header = header_of(self, chunk, "job")
        dwords, complete = Signal(max=CHUNK_DWORDS), Signal()
        context, offset = start.context, self.access.offset
        free = registered(self, contexts.is_free(context, header.wide), "context_is_free")
        self.comb += [
            lane.inbound.eq(reverse_bytes(chunk)),
            self.access.context.eq(context),
            self.access.put.eq(self.access.valid),
            contexts.claim.context.eq(context),
            contexts.claim.wide.eq(header.wide),
        ]
        self.sync += If(lane.taken, chunk.eq(0)).Elif(
            sink.valid & sink.ready,
            chunk.eq(Cat(chunk[DWORD_BITS:], sink.data)),
            dwords.eq(dwords + 1),
            complete.eq(sink.last),
        )

        self.submodules.fsm = fsm = FSM()
        fsm.act("ZEROIZE", If(~zeroizer.active, NextState("RECEIVE")))
        fsm.act(
            "RECEIVE",
            sink.ready.eq(1),
            If(
                sink.valid & (dwords == CHUNK_DWORDS - 1),
                If(offset == 0, NextState("LOOK")).Else(NextState("PUT")),
            ),
        )
        fsm.act("LOOK", NextValue(start.pc, header.pc), NextState("CLAIM"))
        fsm.act(
            "CLAIM",
            contexts.claim.valid.eq(free),
            If(free, NextState("PUT")).Else(NextValue(context, context + 1), NextState("LOOK")),
        )
        fsm.act("PUT", self.access.valid.eq(1), If(self.granted, NextState("HOLD")))
        fsm.act(
            "HOLD",
            If(
                lane.taken,
                NextValue(offset, Mux(complete, 0, offset + 1)),
                If(complete, NextState("START")).Else(NextState("RECEIVE")),
            ),
        )
        fsm.act("START", start.valid.eq(1), If(start.ready, NextState("RECEIVE")))


class Unloader(Module):
    """Countermeasure RESULT_WITHHOLDING: results leave only with OK, and are wiped either way."""

    SETTLE_CYCLES = WRITE - MERGE  # until the status is in

    def __init__(self, contexts: Contexts, lane: AddLane, ended: ContextQueue) -> None:
        self.source = source = stream.Endpoint(RECORD_LAYOUT)
        self.access = access = Record(ACCESS, name="unload")

        chunk = Signal(isa.CHUNK_BITS, name="outbound_chunk")
        header = header_of(self, chunk, "done")
        routing = Record(ROUTING, name="routing")
        count = Signal(max=CHUNK_DWORDS, name="unload_count")
        status = lane.status
        withheld, padded, capture, stamp = Signal(), Signal(), Signal(), Signal()
        self.comb += [
            source.data.eq(chunk[:DWORD_BITS]),
            source.queue.eq(routing.queue),
            contexts.release.context.eq(access.context),
            contexts.release.wide.eq(routing.wide),
        ]
        routed = Cat(*(getattr(header, name) for name, _ in ROUTING))
        stamped = Record(JOB_HEADER, name="stamped")
        self.comb += [
            stamped.raw_bits().eq(chunk[: len(stamped) - len(routing)]),
            stamped.status.eq(status),
            If(status != Status.OK, stamped.length.eq(RECORD_ALIGN)),
        ]
        self.sync += [
            If(capture & lane.given, chunk.eq(reverse_bytes(lane.outbound)))
            .Elif(source.valid & source.ready, chunk.eq(chunk[DWORD_BITS:]))
            .Elif(stamp, chunk[: len(stamped)].eq(stamped.raw_bits())),
        ]

        counting = NextValue(count, count + 1)
        self.submodules.fsm = fsm = FSM()
        fsm.act(
            "IDLE",
            ended.pop.eq(1),
            NextValue(access.context, ended.head.context),
            NextValue(access.offset, 0),
            NextValue(withheld, 0),
            If(ended.waiting, NextState("GET")),
        )
        fsm.act("GET", access.valid.eq(1), access.get.eq(1), NextState("WIPE"))
        fsm.act("WIPE", access.valid.eq(1), NextState("AWAIT"))
        fsm.act(
            "AWAIT",
            capture.eq(~withheld),
            If(
                lane.given,
                If(access.offset == 0, NextState("SETTLE"))
                .Elif(withheld, NextState("NEXT"))
                .Else(NextState("SEND")),
            ),
        )
        assert self.SETTLE_CYCLES < CHUNK_DWORDS
        fsm.act("SETTLE", counting, If(count == CHUNK_DWORDS - 1, NextState("STAMP")))
        fsm.act(
            "STAMP",
            stamp.eq(1),
            NextValue(routing.raw_bits(), routed),
            NextValue(withheld, status != Status.OK),
            NextValue(padded, (status != Status.OK) | ~header.results[0]),
            NextValue(access.offset, isa.RESULT_ADDRESS - 1),
            NextState("SEND"),
        )
        fsm.act(
            "SEND",
            source.valid.eq(1),
            source.last.eq((count == CHUNK_DWORDS - 1) & (routing.results == 0) & ~padded),
            If(source.ready, counting, If(count == CHUNK_DWORDS - 1, NextState("NEXT"))),
        )
        fsm.act(
            "NEXT",
            If(
                routing.results != 0,
                NextValue(routing.results, routing.results - 1),
                NextValue(access.offset, access.offset + 1),
                NextState("GET"),
            )
            .Elif(padded, NextValue(padded, 0), NextState("SEND"))
            .Else(contexts.release.valid.eq(1), NextState("IDLE")),
        )


class Port(Module):
    def __init__(self, lane: AddLane, sequencer: Sequencer, zeroizer: Zeroizer) -> None:
        self.submodules.contexts = contexts = Contexts()
        self.submodules.loader = loader = Loader(contexts, lane, sequencer.start, zeroizer)
        self.submodules.unloader = unloader = Unloader(contexts, lane, sequencer.ended)
        self.comb += loader.granted.eq(~unloader.access.valid)
        self.sync += lane.access.raw_bits().eq(
            Mux(loader.granted, loader.access.raw_bits(), unloader.access.raw_bits())
        )
