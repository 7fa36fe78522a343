"""Writes a module as Verilog of its own."""

from contextlib import chdir
from pathlib import Path
from typing import Any

from litex.gen import LiteXContext
from litex.gen.fhdl import verilog
from migen import ClockDomain, Module, Signal

from gateware.processor.core import MODULE_NAME, Core
from gateware.verilog import reproducible


def write_fragment(design: Any, name: str, ports: set[Signal], directory: Path) -> Any:
    """Returns the namespace, which knows what each signal came to be called."""
    outer, LiteXContext.top = LiteXContext.top, None  # or the SoC's hierarchy is printed here too
    output = verilog.convert(design, ports, name)
    LiteXContext.top = outer
    output.set_main_source(reproducible(output.main_source))
    directory.mkdir(parents=True, exist_ok=True)
    with chdir(directory):
        output.write(f"{name}.v")
    return output.ns


def write_module(module: Module, name: str, ports: dict[str, Signal], directory: Path) -> Any:
    """Gives the module a clock and a reset, and its ports their names."""
    module.clock_domains.cd_sys = clock = ClockDomain("sys")
    for port_name, signal in ports.items():
        signal.name_override = port_name
    return write_fragment(module, name, {clock.clk, clock.rst, *ports.values()}, directory)


def write_verilog(directory: Path, resting: bool) -> list[Path]:
    """The sources that a design with a ProcessorArray needs beside its own."""
    core = Core(resting)
    write_module(core, MODULE_NAME, core.inputs() | core.outputs(), directory)
    return [directory / f"{MODULE_NAME}.v"]
