"""The pieces that are routed. Each register of a core is in exactly one of CORE_PIECES."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from importlib import resources
from pathlib import Path

from migen import ClockDomain, Instance, Module, Signal

from gateware.microcode.program import compile_program
from gateware.processor.core import Core
from gateware.processor.export import write_fragment
from gateware.processor.roms import Roms
from gateware.processor.shadows import Registers
from gateware.profiles import ACORN
from gateware.routing.cut import cut, registers_of
from gateware.simulation import SimulatedCard

WHOLE_CORE, YARDSTICK, DISPATCHER, CONTROL = "core", "picorv32", "dispatcher", "control"

# CONTROL is all that these leave: the registers, memory, add lane, sequencer, port and ROMs.
ARITHMETIC: dict[str, Callable[[Core], Sequence[Module]]] = {
    "multiplier": lambda core: [core.multiply_lane.multiplier, core.multiply_lane.accumulator],
    "reducer": lambda core: [core.multiply_lane.reducer, core.multiply_lane.reduction_enables],
    "divsteps": lambda core: core.divstep_lane.arithmetic,
}
CORE_PIECES = (*ARITHMETIC, CONTROL)
PIECES = (*CORE_PIECES, DISPATCHER)
LINK_PORT_PREFIX = "link_"
SOURCE = "piece"  # the name of each design's Verilog file
PORT_SIGNALS = "ports.json"  # numbers each port's signal, alike in every piece of the core


@dataclass(frozen=True)
class Design:
    top: str = SOURCE
    clock: str = "sys_clk"  # the port whose Fmax is the design's
    link_clock: str | None = None  # clocks the ports that begin with LINK_PORT_PREFIX
    parameters: dict[str, int] = field(default_factory=dict)


DESIGNS = {
    **dict.fromkeys(CORE_PIECES, Design()),
    DISPATCHER: Design(clock="proc_clk", link_clock="sys_clk"),
    WHOLE_CORE: Design(),
    YARDSTICK: Design("picorv32_axi", "clk", parameters={"TWO_CYCLE_ALU": 1}),
}


def write_core_piece(name: str, directory: Path) -> None:
    top = Module()
    top.clock_domains.cd_sys = clock = ClockDomain("sys")
    top.submodules.core = core = Core()
    top.submodules += Roms(compile_program(), [core.roms])
    parts: dict[str, set[Signal]] = {each: set() for each in ARITHMETIC}
    for each, modules in ARITHMETIC.items():
        for module in modules(core):
            Registers(parts[each])(module)

    fragment = top.get_fragment()
    parts[CONTROL] = registers_of(fragment).difference(*parts.values())
    rom_pins = {signal for port in core.roms.values() for signal in port.flatten()}
    pins = {*core.inputs().values(), *core.outputs().values()} - rom_pins
    specials, pins = (set(), set()) if name in ARITHMETIC else (fragment.specials, pins)
    ports = {clock.clk, clock.rst, *cut(fragment, parts[name], specials, pins)}
    name_of = write_fragment(fragment, SOURCE, ports, directory).get_name
    signals = {name_of(port): port.duid for port in ports}
    (directory / PORT_SIGNALS).write_text(json.dumps(signals, sort_keys=True))


def write_dispatcher(directory: Path) -> None:
    """All of the Acorn's card between its PCIe block and its cores, on both clocks."""
    top = SimulatedCard(ACORN)
    fragment = top.get_fragment()
    cores = {each for each in fragment.specials if isinstance(each, Instance)}
    # The ROMs are routed with the core that reads them.
    rom_pins = {
        item.expr
        for core in cores
        for item in core.items
        if item.name.endswith(("_address", "_word"))
    }
    clocks = {top.cd_sys.clk, top.cd_proc.clk}
    pins = top.pins - clocks
    for pin in pins:
        pin.name_override = LINK_PORT_PREFIX + pin.name_override
    ports = cut(fragment, registers_of(fragment), fragment.specials - cores, pins)
    write_fragment(fragment, SOURCE, (clocks | ports) - rom_pins, directory)


def write_verilog(name: str, directory: Path) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    if name == YARDSTICK:
        package = resources.files("pythondata_cpu_picorv32")
        (directory / f"{SOURCE}.v").write_text((package / "verilog/picorv32.v").read_text())
    elif name == DISPATCHER:
        write_dispatcher(directory)
    else:
        write_core_piece(name, directory)
