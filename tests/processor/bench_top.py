"""Writes the Verilog of one core with its ROMs and its release gate, and a list of its state."""

import json
import sys
from pathlib import Path

from migen import Cat, Memory, Module, Mux, Signal
from migen.fhdl.decorators import ModuleTransformer
from migen.fhdl.tools import list_targets

from gateware import isa
from gateware.processor.core import Core
from gateware.processor.export import write_module
from gateware.processor.release_gate import ReleaseGate
from gateware.processor.roms import Roms
from gateware.processor.shadows import Registers


class Top(Module):
    def __init__(self):
        self.submodules.core = core = Core(resting=True)
        blank = isa.Program(**{name: [0] * (1 << bits) for name, (bits, _) in isa.ROMS.items()})
        self.submodules += Roms(blank, [core.roms])

        # Two defects that a test can switch on, to show that it would notice them.
        no_alarm, leaky = Signal(), Signal()
        faulted, issuing, issued = Signal(), Signal(), Signal(32)
        self.sync += faulted.eq(core.faulted & ~no_alarm)
        self.submodules.leak = Module()
        self.leak.comb += core.sequencer.add.stall.eq(
            core.add_lane.access.valid | leaky & core.add_lane.scalar_bit
        )

        self.submodules.gate = gate = ReleaseGate(faulted)
        lanes = core.sequencer.multiply, core.sequencer.add
        self.comb += [
            core.source.connect(gate.sink),
            gate.source.ready.eq(1),
            issuing.eq(Cat(*(lane.issuing for lane in lanes)) != 0),
            issued.eq(Cat(*(Mux(lane.issuing, lane.address, 0) for lane in lanes))),
        ]
        self.ports = {
            **{
                f"job_{name}": getattr(core.sink, name)
                for name in ("valid", "ready", "last", "data")
            },
            **{f"done_{name}": getattr(gate.source, name) for name in ("valid", "last", "data")},
            "room": core.room,
            "faulted": faulted,
            "issuing": issuing,
            "issued": issued,
            "no_alarm": no_alarm,
            "leaky": leaky,
        }


def write_bench(directory):
    """state.json sorts every register and memory of the core, but not the countermeasures'."""
    top, arithmetic, guards, port = Top(), set(), set(), set()
    core = top.core
    for part in core.arithmetic:
        Registers(arithmetic)(part)
    Registers(guards)(core.checks)
    for part in (core.jobs, core.fifo, core.port, core.completions):
        Registers(port)(part)
    contents = Contents()
    contents(core)
    name_of = write_module(top, "bench", top.ports, directory).get_name

    state = {"port": {}, "control": {}, "pipeline": {}, "storage": {}}
    for register in sorted(contents.registers - guards, key=hash):
        name = name_of(register)
        is_data = register in arithmetic or len(register) >= isa.CHUNK_BITS
        if not name.startswith("shadow") and "_seen" not in name:
            kind = "port" if register in port else "pipeline" if is_data else "control"
            state[kind][name] = len(register)
    for memory in sorted(contents.memories, key=hash):
        name, is_data = name_of(memory), memory.width >= isa.CHUNK_BITS
        state["storage" if is_data else "control"][name] = memory.width
        if is_data:
            state["pipeline"][f"{name}_dat1"] = memory.width  # the block RAM's own output latch
    (directory / "state.json").write_text(json.dumps(state))
    names = (name for kind in state.values() for name in kind)
    rules = "".join(f'public_flat_rw -module "bench" -var "{name}"\n' for name in names)
    (directory / "state.vlt").write_text(f"`verilator_config\n{rules}")


class Contents(ModuleTransformer):
    def __init__(self):
        self.registers, self.memories = set(), set()

    def transform_fragment(self, module, fragment):
        self.registers = list_targets(list(fragment.sync.values()))
        self.memories = {each for each in fragment.specials if isinstance(each, Memory)}


if __name__ == "__main__":
    write_bench(Path(sys.argv[1]))
