"""Moves a job into a context's memory, a chunk at a time, and checks it on the way."""

from litex.gen import reverse_bytes
from litex.soc.interconnect import stream
from migen import FSM, Cat, If, Module, Mux, NextState, NextValue, Record, Signal, log2_int

from gateware import isa
from gateware.contract import Flag, Status, header_bits
from gateware.processor.add_lane import ACCESS, AddLane
from gateware.processor.checksum import RecordChecksum
from gateware.processor.contexts import JOB, Contexts
from gateware.processor.job import CHUNK_DWORDS, DESCRIPTOR, DESCRIPTOR_BITS, JOB_STREAM
from gateware.processor.parity import ParityChecks
from gateware.processor.pipeline import Value, data_register, registered, spread
from gateware.processor.storage import Zeroizer
from gateware.streams.records import DWORD_BITS, DWORDS_PER_BEAT, parts_of


class Loader(Module):
    """A request that proves corrupted runs like any other, but starts with the status CORRUPTED.

    So its program wipes it, and nothing that is computed from it leaves.
    """

    def __init__(
        self,
        contexts: Contexts,
        lane: AddLane,
        start: Record,
        zeroizer: Zeroizer,
        checks: ParityChecks,
    ) -> None:
        self.sink = sink = stream.Endpoint(JOB_STREAM)
        self.access, self.granted = Record(ACCESS, name="load"), Signal()

        described = Signal(DESCRIPTOR_BITS, name_override="job_descriptor")
        checks.watch(described)
        job = Record(DESCRIPTOR, name="job")
        chunk = data_register(isa.CHUNK_BITS, "inbound_chunk")
        dwords = Signal(max=CHUNK_DWORDS)
        idle, shift, complete = Signal(), Signal(), Signal()
        context, offset = start.context, self.access.offset
        free = registered(self, contexts.is_free(context, job.wide), "context_is_free")
        at_end = registered(self, offset == job.operand_words, "at_last_operand")
        self.comb += [
            job.raw_bits().eq(described),
            start.pc.eq(job.pc),
            lane.inbound.eq(reverse_bytes(chunk)),
            self.access.context.eq(context),
            self.access.put.eq(self.access.valid),
            contexts.claim.context.eq(context),
            contexts.claim.wide.eq(job.wide),
        ]
        contexts.jobs.write(contexts.claim.valid, context, Cat(getattr(job, n) for n, _ in JOB))
        self.sync += If(shift, dwords.eq(dwords + 1), complete.eq(sink.last))
        place = dwords[: log2_int(DWORDS_PER_BEAT)]
        dword = parts_of(sink.data, DWORD_BITS)[place]
        self._gather(chunk, dword, shift, lane.taken | zeroizer.active)
        # Countermeasure FRAMING_CHECK: with a beat lost or gained, no later job can be trusted.
        ends_chunk = dwords == CHUNK_DWORDS - 1
        checks.forbid(sink.valid & sink.ready & sink.last & ~ends_chunk)

        too_long = Signal()
        mismatch = self._check(chunk, idle, shift, lane.taken & (offset == isa.HEADER_ADDRESS))
        corrupted = registered(self, job.refused | too_long | ~at_end | mismatch, "corrupted")
        self.comb += lane.inbound_status.eq(Mux(corrupted, Status.CORRUPTED, Status.OK))

        self.submodules.fsm = fsm = FSM()
        fsm.act("ZEROIZE", If(~zeroizer.active, NextState("IDLE")))
        fsm.act(
            "IDLE",
            idle.eq(1),
            sink.ready.eq(1),
            NextValue(offset, isa.HEADER_ADDRESS),
            NextValue(too_long, 0),
            If(sink.valid, NextValue(described, sink.data), NextState("LOOK")),
        )
        fsm.act("LOOK", NextState("CLAIM"))
        fsm.act(
            "CLAIM",
            contexts.claim.valid.eq(free),
            If(free, NextState("RECEIVE")).Else(NextValue(context, context + 1), NextState("LOOK")),
        )
        fsm.act(
            "RECEIVE",
            sink.ready.eq(place == DWORDS_PER_BEAT - 1),
            shift.eq(sink.valid),
            If(sink.valid & ends_chunk, NextState("PUT")),
        )
        fsm.act("PUT", self.access.valid.eq(1), If(self.granted, NextState("HOLD")))
        fsm.act(
            "HOLD",
            If(
                lane.taken,
                # Chunks past the end overwrite the last operand, never another request's memory.
                If(at_end, NextValue(too_long, 1)).Else(NextValue(offset, offset + 1)),
                If(complete, NextState("START")).Else(NextState("RECEIVE")),
            ),
        )
        fsm.act("START", start.valid.eq(1), If(start.ready, NextState("IDLE")))

    def _gather(self, chunk: Signal, dword: Value, shift: Signal, clear: Value) -> None:
        """The chunk follows its controls by a cycle."""
        shifted = Cat(chunk[DWORD_BITS:], registered(self, dword, "inbound_dword"))
        clears = spread(self, clear, len(chunk), "inbound_clear")
        shifts = spread(self, shift, len(chunk), "inbound_shift")
        for (part, clearing), (_, shifting) in zip(clears, shifts, strict=True):
            self.sync += If(clearing, chunk[part].eq(0)).Elif(
                shifting, chunk[part].eq(shifted[part])
            )

    def _check(self, chunk: Signal, idle: Signal, shift: Signal, header_taken: Value) -> Signal:
        """Whether the checksum is wrong so far. Without its flag, it is right only as zero.

        It is taken from the register that the memory is written from, which has a shadow.
        """
        self.submodules.checksum = checksum = RecordChecksum()
        expected, unflagged = Signal(DWORD_BITS, name="expected_checksum"), Signal()
        self.comb += checksum.data.eq(chunk[-DWORD_BITS:])
        self.sync += [
            checksum.enable.eq(registered(self, shift, "shifting")),
            checksum.clear.eq(idle | unflagged),
            If(idle, expected.eq(0), unflagged.eq(0)).Elif(
                header_taken,
                expected.eq(chunk[header_bits("checksum")]),
                unflagged.eq(chunk[header_bits("flags")] & int(Flag.CHECKSUM) == 0),
            ),
        ]
        return registered(self, checksum.value != expected, "checksum_mismatch")
