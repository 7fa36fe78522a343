"""Reads each request's header. It hands a good request to a core, and answers the rest itself."""

from collections.abc import Sequence
from functools import reduce
from operator import or_

from litex.soc.interconnect import stream
from migen import FSM, Array, Case, Cat, If, Module, Mux, NextState, NextValue, Record, Signal

from gateware import contract, isa
from gateware.contract import RECORD_ALIGN, Op, Status
from gateware.contract.curves import Curve
from gateware.processor.core import CoreInterface
from gateware.processor.job import (
    CHUNK_DWORDS,
    DWORD_BITS,
    HEADER,
    JOB_HEADER,
    JOB_STREAM,
)
from gateware.processor.pipeline import RegisterSlice, Value, registered
from gateware.streams.records import RECORD_LAYOUT

LENGTH_BITS = contract.MAX_REQUEST_BYTES.bit_length()
UNIT_DWORDS = 8 * RECORD_ALIGN // DWORD_BITS


class HeaderDecoder(Module):
    """`job` and `status` follow the header by CYCLES cycles."""

    CYCLES = 3

    def __init__(self, header: Record, program: isa.Program, curves: Sequence[Curve]) -> None:
        self.job = job = Record(JOB_HEADER, name="job")
        self.status = Signal(max=len(Status), name="header_status")

        is_curve = {c: registered(self, header.curve == c.id, "is_curve") for c in curves}
        is_op = {op: registered(self, header.op == op, "is_op") for op in Op}
        self.is_nop = is_op[Op.NOP]
        is_current = registered(self, header.version == contract.CONTRACT_VERSION, "is_current")
        no_curve = registered(self, header.curve == 0, "no_curve")
        reserved = [header.status, *(header.reserved[i : i + 32] for i in range(0, 128, 32))]
        in_use = registered(self, Cat(*(field != 0 for field in reserved)), "reserved_in_use")

        # Exactly one row matches, so the table is an OR of its rows.
        length, completion_length = Signal(LENGTH_BITS), Signal(LENGTH_BITS)
        columns = [length, completion_length, job.pc, job.wide, job.results]
        rows = [(self.is_nop & no_curve, (RECORD_ALIGN, RECORD_ALIGN, 0, 0, 0))]
        for curve in curves:
            for op in contract.operations_on(curve):
                entry, results = program.entries[curve.id, op], contract.RESULTS[op]
                row = (
                    contract.record_bytes(curve, contract.OPERANDS[op]),
                    contract.record_bytes(curve, results),
                    entry.pc,
                    int(entry.wide),
                    len(results) * contract.operand_chunks(curve),
                )
                rows.append((is_curve[curve] & is_op[op], row))
        for i, column in enumerate(columns):
            self.sync += column.eq(reduce(or_, (Mux(hit, row[i], 0) for hit, row in rows)))

        self.sync += (
            If(~is_current | (length == 0), self.status.eq(Status.UNSUPPORTED))
            .Elif((in_use != 0) | (header.length != length), self.status.eq(Status.BAD_RECORD))
            .Else(self.status.eq(Status.OK))
        )
        self.comb += [
            job.version.eq(contract.CONTRACT_VERSION),
            job.op.eq(header.op),
            job.curve.eq(header.curve),
            job.length.eq(completion_length),
            job.tag.eq(header.tag),
        ]


def dword_of(record: Record, index: Value) -> Value:
    bits = record.raw_bits()
    dwords = [bits[i : i + DWORD_BITS] for i in range(0, len(bits), DWORD_BITS)]
    return Array(dwords + [0] * (2 ** len(index) - len(dwords)))[index]


class Dispatcher(Module):
    """Requests start in the order of their arrival, on the cores in turn, so none starves."""

    def __init__(
        self, cores: Sequence[CoreInterface], program: isa.Program, curves: Sequence[Curve]
    ) -> None:
        self.sink = sink = stream.Endpoint(RECORD_LAYOUT)
        self.source = source = stream.Endpoint(RECORD_LAYOUT)  # the answers that need no core

        header = Record(HEADER, name="header")
        self.submodules.decoder = decoder = HeaderDecoder(header, program, curves)
        job, status = decoder.job, Signal.like(decoder.status)
        answer = Record(HEADER[:-1], name="answer")
        count = Signal(max=UNIT_DWORDS, name="header_dwords")
        self.comb += [
            answer.raw_bits().eq(job.raw_bits()),
            answer.length.eq(RECORD_ALIGN),
            answer.status.eq(status),
            source.data.eq(dword_of(answer, count)),
            source.queue.eq(job.queue),
            source.last.eq(count == UNIT_DWORDS - 1),
        ]

        self.submodules.jobs = jobs = RegisterSlice(JOB_STREAM)
        turn = Signal(max=max(len(cores), 2))
        self.comb += Case(turn, {i: jobs.source.connect(c.sink) for i, c in enumerate(cores)})
        has_room = Array(Mux(job.wide, core.room[1], core.room[0]) for core in cores)[turn]
        pass_turn = NextValue(turn, Mux(turn == len(cores) - 1, 0, turn + 1))

        def count_to(end: int, *then: Value) -> Value:
            return If(count == end - 1, NextValue(count, 0), *then).Else(
                NextValue(count, count + 1)
            )

        self.submodules.fsm = fsm = FSM()
        fsm.act(
            "HEADER",
            sink.ready.eq(1),
            If(
                sink.valid,
                NextValue(header.raw_bits(), Cat(header.raw_bits()[DWORD_BITS:], sink.data)),
                NextValue(job.queue, sink.queue),
                count_to(CHUNK_DWORDS, NextState("DECODE")),
            ),
        )
        fsm.act("DECODE", count_to(decoder.CYCLES, NextState("DECIDE")))
        fsm.act(
            "DECIDE",
            NextValue(status, decoder.status),
            If(decoder.is_nop | (decoder.status != Status.OK), NextState("DRAIN"))
            .Elif(has_room, NextState("ANNOUNCE"))
            .Else(pass_turn),
        )
        fsm.act(
            "ANNOUNCE",
            jobs.sink.valid.eq(1),
            jobs.sink.data.eq(dword_of(job, count)),
            If(jobs.sink.ready, count_to(CHUNK_DWORDS, NextState("FORWARD"))),
        )
        fsm.act(
            "FORWARD",
            sink.connect(jobs.sink, omit={"queue"}),
            If(sink.valid & sink.ready & sink.last, NextState("HAND_OVER")),
        )
        fsm.act("HAND_OVER", If(~jobs.source.valid, pass_turn, NextState("HEADER")))
        fsm.act(
            "DRAIN",
            sink.ready.eq(1),
            If(
                sink.valid,
                If((status == Status.OK) & (sink.data != 0), NextValue(status, Status.BAD_RECORD)),
                If(sink.last, NextState("ANSWER")),
            ),
        )
        fsm.act(
            "ANSWER",
            source.valid.eq(1),
            If(source.ready, count_to(UNIT_DWORDS, NextState("HEADER"))),
        )
