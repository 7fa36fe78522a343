"""Takes a job off the dispatcher's hands, so that it can serve other cores while this one loads."""

from litex.soc.interconnect import stream
from migen import Cat, If, Memory, Module, Mux, Signal

from gateware.processor.job import JOB_STREAM
from gateware.processor.parity import ParityChecks, with_parity
from gateware.processor.storage import Zeroizer
from gateware.streams.records import DWORD_BITS

DEPTH = 64  # one LUT deep, and enough for any job on a curve of up to 256 bits


class JobFifo(Module):
    """Its dwords have parity, and each is overwritten as it is read.

    Both streams run at half rate, so pushes and pops can take turns on one port.
    """

    def __init__(self, zeroizer: Zeroizer, checks: ParityChecks) -> None:
        self.sink = sink = stream.Endpoint(JOB_STREAM)
        self.source = source = stream.Endpoint(JOB_STREAM)
        self.occupied = Signal()

        held = Signal(DWORD_BITS + 2, name="job_dword")
        checks.watch(held)
        self.specials.memory = memory = Memory(len(held), DEPTH, name="job_fifo")
        port = memory.get_port(write_capable=True, async_read=True)
        self.specials += port

        head, tail = (Signal(max=DEPTH, name=f"job_{end}") for end in ("head", "tail"))
        level = Signal(max=DEPTH + 1, name="job_level")
        filled, push, pop = Signal(), Signal(), Signal()
        self.comb += [
            pop.eq(filled & ~source.valid),
            sink.ready.eq(~pop & ~level[-1] & ~zeroizer.active),
            push.eq(sink.valid & sink.ready),
            port.we.eq(push | pop | zeroizer.active),
            port.adr.eq(Mux(zeroizer.active, zeroizer.address, Mux(pop, head, tail))),
            If(push, port.dat_w.eq(with_parity(self, Cat(sink.data, sink.last)))),
            Cat(source.data, source.last).eq(held),
            self.occupied.eq(filled | source.valid),
        ]
        self.sync += [
            If(pop, head.eq(head + 1), level.eq(level - 1), filled.eq(level != 1)),
            If(push, tail.eq(tail + 1), level.eq(level + 1), filled.eq(1)),
            If(pop, source.valid.eq(1), held.eq(port.dat_r)).Elif(
                source.ready, source.valid.eq(0), held.eq(0)
            ),
        ]
