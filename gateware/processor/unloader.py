"""Moves a completion out of a context's memory, a chunk at a time, and wipes what it has moved."""

from litex.gen import reverse_bytes
from litex.soc.interconnect import stream
from migen import FSM, If, Module, Mux, NextState, NextValue, Record, Signal, log2_int

from gateware import isa
from gateware.contract import CHUNK_BYTES, CONTRACT_VERSION, RECORD_ALIGN, Flag, Status, header_bits
from gateware.processor.add_lane import ACCESS, AddLane
from gateware.processor.checksum import RecordChecksum
from gateware.processor.contexts import JOB, Contexts
from gateware.processor.job import CHUNK_DWORDS
from gateware.processor.pipeline import Value, registered
from gateware.processor.storage import ContextQueue
from gateware.streams.records import DWORD_BITS, RECORD_LAYOUT

assert RECORD_ALIGN == 2 * CHUNK_BYTES  # so a record has one chunk of padding, or none


class Unloader(Module):
    """The checksum leaves ahead of the results, so a completion is read twice: to sum, and to send.

    Countermeasure RESULT_WITHHOLDING: results leave only with OK, and are wiped either way.
    """

    def __init__(self, contexts: Contexts, lane: AddLane, ended: ContextQueue) -> None:
        self.source = source = stream.Endpoint(RECORD_LAYOUT)
        self.access = access = Record(ACCESS, name="unload")

        job = Record(JOB, name="ended_job")
        self.sync += job.raw_bits().eq(contexts.jobs.read(access.context).raw_bits())
        status = registered(self, lane.statuses.read(access.context).code, "ended_status")
        withheld = registered(self, status != Status.OK, "withheld")

        self.submodules.checksum = checksum = RecordChecksum()
        chunk = Signal(isa.CHUNK_BITS, name="outbound_chunk")
        dwords, words_left = Signal(max=CHUNK_DWORDS), Signal.like(job.result_words)
        sending, padded, capture, stamp, shift = (Signal() for _ in range(5))
        at_header = registered(self, access.offset == isa.HEADER_ADDRESS, "at_header")
        ends_chunk = dwords == CHUNK_DWORDS - 1
        self.comb += [
            checksum.data.eq(chunk[:DWORD_BITS]),
            source.data.eq(chunk[:DWORD_BITS]),
            source.queue.eq(job.queue),
            contexts.release.context.eq(access.context),
            contexts.release.wide.eq(job.wide),
        ]
        units = Mux(withheld, 0, job.result_words[1:]) + 1
        header = completion_header(chunk, status, units << log2_int(RECORD_ALIGN), ~checksum.value)
        self.sync += [
            If(capture & lane.given, chunk.eq(reverse_bytes(lane.outbound)))
            .Elif(shift, chunk.eq(chunk[DWORD_BITS:]), dwords.eq(dwords + 1))
            .Elif(stamp, *(chunk[header_bits(name)].eq(value) for name, value in header.items())),
        ]

        self.submodules.fsm = fsm = FSM()
        fsm.act(
            "IDLE",
            ended.pop.eq(1),
            checksum.clear.eq(1),
            NextValue(access.context, ended.head.context),
            NextValue(sending, 0),
            If(ended.waiting, NextState("GET")),
        )
        fsm.act("GET", access.valid.eq(1), access.get.eq(1), NextState("WIPE"))
        fsm.act("WIPE", access.valid.eq(sending), NextState("AWAIT"))
        fsm.act(
            "AWAIT",
            capture.eq(at_header | ~withheld),
            If(
                lane.given,
                If(at_header, NextState("STAMP"))
                .Elif(withheld, NextState("NEXT"))
                .Else(NextState("SHIFT")),
            ),
        )
        fsm.act(
            "STAMP",
            stamp.eq(1),
            NextValue(words_left, job.result_words),
            NextValue(padded, withheld | ~job.result_words[0]),
            NextValue(access.offset, isa.RESULT_ADDRESS - 1),
            NextState("SHIFT"),
        )
        fsm.act(
            "SHIFT",
            checksum.enable.eq(~sending),
            source.valid.eq(sending),
            source.last.eq(ends_chunk & (words_left == 0) & ~padded),
            shift.eq(~sending | source.ready),
            If(shift & ends_chunk, NextState("NEXT")),
        )
        fsm.act(
            "NEXT",
            If(
                words_left != 0,
                NextValue(words_left, words_left - 1),
                NextValue(access.offset, access.offset + 1),
                NextState("GET"),
            )
            .Elif(padded, NextValue(padded, 0), NextState("SHIFT"))
            .Else(
                contexts.release.valid.eq(sending),
                NextValue(access.offset, isa.HEADER_ADDRESS),
                NextValue(sending, 1),
                If(sending, NextState("IDLE")).Else(NextState("GET")),
            ),
        )


def completion_header(
    request: Signal, status: Value, length: Value, checksum: Value
) -> dict[str, Value]:
    """The fields that a completion does not simply repeat from its request's header."""
    flags = request[header_bits("flags")] & int(Flag.CHECKSUM)
    return {
        "version": CONTRACT_VERSION,
        "length": length,
        "status": status,
        "flags": flags,
        "data_length": 0,
        "reserved": 0,
        "sequence": Mux(flags != 0, request[header_bits("sequence")], 0),
        "checksum": Mux(flags != 0, checksum, 0),
    }
