"""Hands each request to a core that has room, behind the descriptor that says how to run it."""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_, xor

from litex.soc.interconnect import stream
from migen import FSM, Cat, If, Module, Mux, NextState, NextValue, Record, Signal

from gateware import isa
from gateware.contract import FORMATS, header_bits
from gateware.processor.core import CoreInterface
from gateware.processor.job import DESCRIPTOR, DESCRIPTOR_BITS, JOB_STREAM, descriptor_of
from gateware.processor.pipeline import RegisterSlice, Value, is_any_of
from gateware.streams.records import RECORD_LAYOUT


def ops_run_as(algorithm: int, op: int) -> tuple[int, ...]:
    """A job from the key unit keeps its request's `op`, for the completion to repeat."""
    jobs = (each.op for each in FORMATS if (each.algorithm.id, each.runs_as) == (algorithm, op))
    return tuple(sorted({op, *jobs}))


class Decoder(Module):
    """Looks up a record by its first beat. `descriptor` is ready two cycles after `load`."""

    def __init__(self, sink: stream.Endpoint, program: isa.Program) -> None:
        self.load = Signal()
        self.descriptor = Record(DESCRIPTOR, name="decoded")

        rows = {(a, ops_run_as(a, op)): entry for (a, op), entry in program.entries.items()}
        is_algorithm = {number: Signal(name="is_algorithm") for number, _ in rows}
        is_op = {ops: Signal(name="is_op") for _, ops in rows}
        queue = Signal.like(sink.queue)
        self.sync += If(
            self.load,
            *(hit.eq(sink.data[header_bits("curve")] == n) for n, hit in is_algorithm.items()),
            *(hit.eq(is_any_of(sink.data[header_bits("op")], ops)) for ops, hit in is_op.items()),
            queue.eq(sink.queue),
        )

        # At most one row matches, so the table is an OR of how each row differs from a refusal.
        refusal = descriptor_of(program.refusal, refused=True)
        differences = (
            Mux(is_algorithm[algorithm] & is_op[ops], descriptor_of(entry) ^ refusal, 0)
            for (algorithm, ops), entry in rows.items()
        )
        row = Record(DESCRIPTOR, name="row")
        self.comb += row.raw_bits().eq(reduce(or_, differences) ^ refusal)
        self.sync += [
            self.descriptor.raw_bits().eq(row.raw_bits()),
            self.descriptor.queue.eq(queue),
            self.descriptor.parity.eq(reduce(xor, queue, row.parity)),
        ]


class Dispatcher(Module):
    """Requests start in the order of their arrival, on the cores in turn, so none starves.

    The router has answered every malformed header. So a request that the program has no entry for
    was corrupted since, and its core answers it as it does one with a wrong checksum.
    """

    def __init__(self, cores: Sequence[CoreInterface], program: isa.Program) -> None:
        self.sink = sink = stream.Endpoint(RECORD_LAYOUT)

        self.submodules.decoder = decoder = Decoder(sink, program)
        self.submodules.jobs = jobs = RegisterSlice(JOB_STREAM)
        turn = Signal(len(cores), reset=1, name="turn")  # one-hot

        def chosen(bits: Iterable[Value]) -> Value:
            return (Cat(*bits) & turn) != 0

        for i, core in enumerate(cores):
            self.comb += [
                jobs.source.connect(core.sink, omit={"valid", "ready"}),
                core.sink.valid.eq(jobs.source.valid & turn[i]),
            ]
        wide, describing = decoder.descriptor.wide, Signal(name="describing")
        has_room = chosen(Mux(wide, core.room[1], core.room[0]) for core in cores)
        pass_turn = NextValue(turn, Cat(turn[-1], turn))
        self.comb += [
            jobs.source.ready.eq(chosen(core.sink.ready for core in cores)),
            jobs.sink.data.eq(
                Cat(
                    Mux(describing, decoder.descriptor.raw_bits(), sink.data[:DESCRIPTOR_BITS]),
                    sink.data[DESCRIPTOR_BITS:],
                )
            ),
        ]

        self.submodules.fsm = fsm = FSM()
        fsm.act("IDLE", decoder.load.eq(1), If(sink.valid, NextState("DECODE")))
        fsm.act("DECODE", NextState("CHOOSE"))
        fsm.act(
            "CHOOSE", If(has_room, NextValue(describing, 1), NextState("DESCRIBE")).Else(pass_turn)
        )
        fsm.act(
            "DESCRIBE",
            jobs.sink.valid.eq(1),
            If(jobs.sink.ready, NextValue(describing, 0), NextState("FORWARD")),
        )
        fsm.act(
            "FORWARD",
            sink.connect(jobs.sink, keep={"valid", "ready", "last"}),
            If(sink.valid & sink.ready & sink.last, NextState("HAND_OVER")),
        )
        fsm.act("HAND_OVER", If(~jobs.source.valid, pass_turn, NextState("IDLE")))
