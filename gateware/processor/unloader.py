"""Moves a completion out of a context's memory, a chunk at a time, and wipes what it has moved."""

from litex.gen import reverse_bytes
from litex.soc.interconnect import stream
from migen import (
    FSM,
    Cat,
    Constant,
    If,
    Module,
    Mux,
    NextState,
    NextValue,
    Record,
    Signal,
    log2_int,
)

from gateware import isa
from gateware.contract import CHUNK_BYTES, CONTRACT_VERSION, RECORD_ALIGN, Flag, Status, header_bits
from gateware.processor.add_lane import ACCESS, AddLane
from gateware.processor.checksum import RecordChecksum
from gateware.processor.contexts import JOB, Contexts
from gateware.processor.job import CHUNK_BEATS, CHUNK_DWORDS
from gateware.processor.pipeline import Value, data_register, registered, spread
from gateware.processor.storage import ContextQueue, Zeroizer
from gateware.streams.records import BEAT_BITS, DWORD_BITS, RECORD_LAYOUT, parts_of

assert RECORD_ALIGN == 2 * CHUNK_BYTES  # so a record has one chunk of padding, or none


class Unloader(Module):
    """The checksum leaves ahead of the results, so a completion is read twice: to sum, and to send.

    Countermeasure RESULT_WITHHOLDING: results leave only with OK, and are wiped either way.
    """

    def __init__(
        self, contexts: Contexts, lane: AddLane, ended: ContextQueue, zeroizer: Zeroizer
    ) -> None:
        self.source = source = stream.Endpoint(RECORD_LAYOUT)
        self.access = access = Record(ACCESS, name="unload")

        job = Record(JOB, name="ended_job")
        self.sync += job.raw_bits().eq(contexts.jobs.read(access.context).raw_bits())
        status = registered(self, lane.statuses.read(access.context).code, "ended_status")
        withheld = registered(self, status != Status.OK, "results_withheld")

        self.submodules.checksum = checksum = RecordChecksum()
        chunk = data_register(isa.CHUNK_BITS, "outbound_chunk")
        dwords, words_left = Signal(max=CHUNK_DWORDS), Signal.like(job.result_words)
        beat = Signal(max=CHUNK_BEATS, name="outbound_beat")
        sending, padded, stamp, shift, sent = (Signal() for _ in range(5))
        at_header = registered(self, access.offset == isa.HEADER_ADDRESS, "at_header")
        ends_chunk = beat == CHUNK_BEATS - 1
        self.comb += [
            checksum.data.eq(chunk[:DWORD_BITS]),
            source.data.eq(parts_of(chunk, BEAT_BITS)[beat]),
            source.queue.eq(job.queue),
            contexts.release.context.eq(access.context),
            contexts.release.wide.eq(job.wide),
        ]
        units = Mux(withheld, 0, job.result_words[1:]) + 1
        header = completion_header(chunk, status, units << log2_int(RECORD_ALIGN), ~checksum.value)
        capture = lane.giving & (at_header | ~withheld)
        self._hold(chunk, reverse_bytes(lane.outbound), capture, shift, sent | zeroizer.active)
        self.sync += [
            checksum.enable.eq(shift),
            If(
                registered(self, stamp, "stamping"),
                *(chunk[header_bits(name)].eq(value) for name, value in header.items()),
            ),
        ]

        move_out = If(sending, NextState("SEND")).Else(NextState("SUM"))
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
            If(
                lane.given,
                If(at_header, stamp.eq(1), NextState("STAMP"))
                .Elif(withheld, NextState("NEXT"))
                .Else(move_out),
            ),
        )
        fsm.act(
            "STAMP",
            NextValue(words_left, job.result_words),
            NextValue(padded, withheld | ~job.result_words[0]),
            NextValue(access.offset, isa.RESULT_ADDRESS - 1),
            move_out,
        )
        fsm.act(
            "SUM",
            shift.eq(1),
            NextValue(dwords, dwords + 1),
            If(dwords == CHUNK_DWORDS - 1, NextState("NEXT")),
        )
        fsm.act(
            "SEND",
            source.valid.eq(1),
            source.last.eq(ends_chunk & (words_left == 0) & ~padded),
            If(
                source.ready,
                NextValue(beat, beat + 1),
                If(ends_chunk, sent.eq(1), NextState("NEXT")),
            ),
        )
        fsm.act(
            "NEXT",
            If(
                words_left != 0,
                NextValue(words_left, words_left - 1),
                NextValue(access.offset, access.offset + 1),
                NextState("GET"),
            )
            .Elif(padded, NextValue(padded, 0), move_out)
            .Else(
                contexts.release.valid.eq(sending),
                NextValue(access.offset, isa.HEADER_ADDRESS),
                NextValue(sending, 1),
                If(sending, NextState("IDLE")).Else(NextState("GET")),
            ),
        )

    def _hold(self, chunk: Signal, word: Value, capture: Value, shift: Value, clear: Value) -> None:
        """The chunk follows its controls by a cycle. `word` comes then too."""
        shifted = Cat(chunk[DWORD_BITS:], Constant(0, DWORD_BITS))
        controls = {"clear": clear, "capture": capture, "shift": shift}
        replicas = (spread(self, c, len(chunk), f"outbound_{n}") for n, c in controls.items())
        for (part, clearing), (_, capturing), (_, shifting) in zip(*replicas, strict=True):
            self.sync += (
                If(clearing, chunk[part].eq(0))
                .Elif(capturing, chunk[part].eq(word[part]))
                .Elif(shifting, chunk[part].eq(shifted[part]))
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
