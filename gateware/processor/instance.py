"""A copy of the core in the array, near or on another die."""

from migen import ClockSignal, Instance, ResetSignal

from gateware.processor.core import MODULE_NAME, CoreInterface
from gateware.processor.job import JOB_STREAM
from gateware.processor.pipeline import RegisterSlice, delayed
from gateware.streams.records import RECORD_LAYOUT


class CoreInstance(CoreInterface):
    """Every signal but the ROMs' passes `hops` registers, so an alarm keeps up with the data.

    `gathered_beats` of a completion can leave the core while it waits for its turn.
    """

    def __init__(self, hops: int, gathered_beats: int) -> None:
        super().__init__()
        core = CoreInterface()
        self.roms = core.roms
        self.specials += Instance(
            MODULE_NAME,
            i_sys_clk=ClockSignal(),
            i_sys_rst=delayed(self, ResetSignal(), hops, "core_reset"),
            **{f"i_{name}": signal for name, signal in core.inputs().items()},
            **{f"o_{name}": signal for name, signal in core.outputs().items()},
        )
        for first, last, layout, length in (
            (self.sink, core.sink, JOB_STREAM, hops),
            (core.source, self.source, RECORD_LAYOUT, max(hops, gathered_beats)),
        ):
            slices = [RegisterSlice(layout) for _ in range(length)]
            self.submodules += slices
            sources, sinks = [first, *(r.source for r in slices)], [*(r.sink for r in slices), last]
            self.comb += [source.connect(sink) for source, sink in zip(sources, sinks, strict=True)]
        for name in ("room", "activity", "adding", "faulted"):
            self.comb += getattr(self, name).eq(delayed(self, getattr(core, name), hops, name))
