"""Answers the requests that need no engine: NOP, and those whose header is refused."""

from typing import Any

from litex.gen import LiteXModule
from litex.soc.interconnect import stream
from migen import FSM, Case, Cat, If, Mux, NextState, NextValue, Record, Signal

from gateware.contract import CONTRACT_VERSION, RECORD_ALIGN, Flag, Status
from gateware.contract.checksum import CHECKSUM_DWORD, UNCHECKED_DWORDS
from gateware.crc import Crc32c, after_zeros
from gateware.router.decoder import VERDICTS, any_of, verdict_of
from gateware.streams.records import (
    BEAT_BITS,
    BEATS_PER_UNIT,
    DWORD_BITS,
    DWORDS_PER_BEAT,
    DWORDS_PER_UNIT,
    HEADER_BEATS,
    HEADER_LAYOUT,
    RECORD_LAYOUT,
    HeaderTap,
    parts_of,
)


def checked(dword: Any, index: Any) -> Any:
    """What the checksum takes in place of a record's dword."""
    return Mux(any_of(index == i for i in UNCHECKED_DWORDS), 0, dword)


class Responder(LiteXModule):
    """Verifies the checksum first, so that a corrupted request is never taken for a wrong one.

    The verdict stays one-hot until its status is sent, and anything else means CORRUPTED.
    """

    def __init__(self) -> None:
        self.sink = sink = stream.Endpoint([*RECORD_LAYOUT, ("verdict", len(VERDICTS))])
        self.source = source = stream.Endpoint(RECORD_LAYOUT)

        fields = ["op", "curve", "tag", "flags", "sequence", "checksum"]
        self.request = request = HeaderTap(sink, fields)
        self.crc = crc = Crc32c()
        verdict, checksummed = Signal.like(sink.verdict), Signal()
        self.comb += checksummed.eq((request.flags & int(Flag.CHECKSUM)) != 0)

        # The CRC takes a dword in each cycle: first the request's, and then the answer's.
        lane, beat = Signal(max=DWORDS_PER_BEAT), Signal(max=BEATS_PER_UNIT)
        ends_beat = lane == DWORDS_PER_BEAT - 1
        answer = self._answer(verdict, checksummed).raw_bits()
        beats = parts_of(answer, BEAT_BITS)
        self.comb += [
            Case(beat, {i: source.data.eq(part) for i, part in enumerate(beats)}),
            source.last.eq(beat == BEATS_PER_UNIT - 1),
        ]

        dword = Signal(DWORD_BITS)
        is_padding = request.index == HEADER_BEATS  # of a NOP
        self.fsm = fsm = FSM()
        fsm.act(
            "RECEIVE",
            sink.ready.eq(ends_beat),
            dword.eq(parts_of(sink.data, DWORD_BITS)[lane]),
            crc.enable.eq(sink.valid),
            crc.data.eq(checked(dword, Cat(lane, request.index))),
            If(
                sink.valid,
                NextValue(lane, lane + 1),
                If(request.index == 0, NextValue(verdict, sink.verdict)),
                NextValue(source.queue, sink.queue),
                If(
                    (verdict == verdict_of(Status.OK)) & is_padding & (dword != 0),
                    NextValue(verdict, verdict_of(Status.BAD_RECORD)),
                ),
                If(sink.last & ends_beat, NextState("VERIFY")),
            ),
        )
        fsm.act(
            "VERIFY",
            crc.clear.eq(1),
            If(checksummed & (crc.value != request.checksum), NextValue(verdict, 0)),
            NextState("SUM"),
        )
        fsm.act(
            "SUM",
            dword.eq(parts_of(answer[: CHECKSUM_DWORD * DWORD_BITS], DWORD_BITS)[Cat(lane, beat)]),
            crc.enable.eq(1),
            crc.data.eq(checked(dword, Cat(lane, beat))),
            NextValue(lane, lane + 1),
            If(ends_beat, NextValue(beat, beat + 1)),
            If(
                Cat(lane, beat) == CHECKSUM_DWORD - 1,
                NextValue(lane, 0),
                NextValue(beat, 0),
                NextState("SEND"),
            ),
        )
        fsm.act(
            "SEND",
            source.valid.eq(1),
            If(
                source.ready,
                NextValue(beat, beat + 1),
                If(
                    source.last,
                    crc.clear.eq(1),
                    request.clear.eq(1),
                    NextValue(verdict, 0),
                    NextState("RECEIVE"),
                ),
            ),
        )

    def _answer(self, verdict: Any, checksummed: Any) -> Any:
        answer, request = Record(HEADER_LAYOUT, name="answer"), self.request
        remainder = Signal.like(self.crc.value)
        statuses: dict[int | str, Any] = {"default": answer.status.eq(int(Status.CORRUPTED))}
        statuses.update({verdict_of(each): answer.status.eq(int(each)) for each in VERDICTS})
        self.comb += [
            remainder.eq(~self.crc.value),
            answer.version.eq(CONTRACT_VERSION),
            answer.op.eq(request.op),
            answer.curve.eq(request.curve),
            answer.length.eq(RECORD_ALIGN),
            Case(verdict, statuses),
            answer.tag.eq(request.tag),
            If(
                checksummed,
                answer.flags.eq(int(Flag.CHECKSUM)),
                answer.sequence.eq(request.sequence),
                # Only zeros remain when the checksum's turn comes.
                answer.checksum.eq(after_zeros(remainder, DWORDS_PER_UNIT - CHECKSUM_DWORD)),
            ),
        ]
        return answer
