"""The dispatcher in Migen's simulator, in front of cores that only listen."""

from migen.sim import passive, run_simulation

from gateware.contract import Op
from gateware.contract.curves import P256, P384
from gateware.microcode.program import compile_program
from gateware.processor.core import CoreInterface
from gateware.processor.dispatcher import Dispatcher
from gateware.processor.job import DESCRIPTOR_BITS
from tests.processor import bench

NARROW, BOTH = 0b01, 0b11


def dispatch(program, requests, rooms):
    """The beats of the jobs that each core got."""
    cores = [CoreInterface() for _ in rooms]
    dispatcher, received = Dispatcher(cores, program), [[] for _ in cores]
    sink = dispatcher.sink

    def send():
        for queue, request in enumerate(requests):
            yield sink.queue.eq(queue)
            beats = bench.beats_of(request)
            for count, beat in enumerate(beats, 1):
                yield [sink.valid.eq(1), sink.data.eq(beat), sink.last.eq(count == len(beats))]
                yield
                while not (yield sink.ready):
                    yield
        yield sink.valid.eq(0)
        yield from [None] * 4

    @passive
    def listen(core, room, jobs):
        yield [core.room.eq(room), core.sink.ready.eq(1)]
        beats = []
        while True:
            yield
            if (yield core.sink.valid):
                beats.append((yield core.sink.data))
                if (yield core.sink.last):
                    jobs.append([beats[0] % (1 << DESCRIPTOR_BITS), *beats[1:]])
                    beats = []

    run_simulation(dispatcher, [send(), *map(listen, cores, rooms, received)])
    return received


def test_each_request_gets_its_entry_and_any_other_is_refused():
    program = compile_program((P256, P384))
    known = [bench.record([7], curve=curve, op=op) for curve, op in program.entries]
    unknown = [
        bench.record([7], curve=0, op=Op.NOP),
        bench.record([7], curve=P256.id, op=Op.SIGN | 0x80),
        bench.record([7] * 15, curve=P256.id | 0x8000, op=Op.SIGN),
    ]
    jobs = [
        (entry, each, False) for entry, each in zip(program.entries.values(), known, strict=True)
    ]
    jobs += [(program.refusal, each, True) for each in unknown]
    expected = [bench.job_beats(*job, queue) for queue, job in enumerate(jobs)]
    assert dispatch(program, known + unknown, [BOTH]) == [expected]


def test_requests_go_to_the_cores_in_turn_but_only_where_there_is_room():
    program = compile_program((P256, P384))
    narrow, wide = (bench.record([7], curve=curve.id, op=Op.SIGN) for curve in (P256, P384))
    received = dispatch(program, [wide, wide, narrow, narrow], [NARROW, 0, BOTH])
    assert [len(jobs) for jobs in received] == [1, 0, 3]
