"""Takes a job off the dispatcher's hands, so that it can serve other cores while this one loads."""

from litex.soc.interconnect import stream
from migen import Cat, If, Memory, Module, Mux, Signal

from gateware.processor.job import JOB_STREAM
from gateware.processor.parity import ParityChecks
from gateware.processor.pipeline import registered
from gateware.processor.storage import Zeroizer

DEPTH = 64  # one LUT deep


class JobFifo(Module):
    """Each beat is overwritten as it is read. The job's checksum covers it, and parity its `last`.

    Beats arrive at half rate at most, so pushes and pops can take turns on one port.
    """

    def __init__(self, zeroizer: Zeroizer, checks: ParityChecks) -> None:
        self.sink = sink = stream.Endpoint(JOB_STREAM)
        self.source = source = stream.Endpoint(JOB_STREAM)
        self.occupied = Signal()

        head, tail, address = (Signal(max=DEPTH, name=f"job_{n}") for n in ("head", "tail", "at"))
        level = Signal(max=DEPTH + 1, name="job_level")
        filled, push, pop, popping, writing = (Signal() for _ in range(5))
        self.comb += [
            push.eq(sink.valid & sink.ready),
            pop.eq(filled & ~source.valid & ~popping & ~push),
            self.occupied.eq(filled | popping | source.valid),
        ]
        self.sync += [
            sink.ready.eq(~zeroizer.active & ~level[-1] & ~push),
            popping.eq(pop),
            writing.eq(push | pop | zeroizer.active),
            address.eq(Mux(zeroizer.active, zeroizer.address, Mux(push, tail, head))),
            If(pop, head.eq(head + 1), level.eq(level - 1), filled.eq(level != 1)),
            If(push, tail.eq(tail + 1), level.eq(level + 1), filled.eq(1)),
            If(popping, source.valid.eq(1)).Elif(source.ready, source.valid.eq(0)),
        ]

        arriving = registered(self, sink.data, "job_beat", push)
        self.checksummed = arriving, source.data
        word = Cat(arriving, registered(self, Cat(sink.last, sink.last), "job_ends", push))
        self.specials.memory = memory = Memory(len(word), DEPTH, name="job_fifo")
        port = memory.get_port(write_capable=True, async_read=True)
        self.specials += port
        self.comb += port.adr.eq(address), port.we.eq(writing), port.dat_w.eq(word)

        ends = Signal(2, name="job_ended")
        checks.watch(ends)
        self.comb += source.last.eq(ends[0])
        self.sync += If(
            ~source.valid,
            source.data.eq(port.dat_r[: len(arriving)]),
            ends.eq(port.dat_r[len(arriving) :]),
        )
