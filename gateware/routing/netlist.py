"""Synthesises a design, and turns it into one that can be placed: its clocks are its only pins."""

import json
from itertools import count
from pathlib import Path
from typing import Any

from gateware.profiles import Family
from gateware.routing.chipdb import DSP_MODE
from gateware.routing.pieces import DESIGNS, LINK_PORT_PREFIX, SOURCE, WHOLE_CORE, Design
from gateware.routing.whole import SYNTHESISED, join_pieces
from gateware.synthesis.passes import run_yosys, synthesis

NETLIST, CONSTRAINTS = "netlist.json", "clocks.xdc"
CLOCK_PINS = "H4", "C18"  # these can reach the clock buffers


class Netlist:
    """A module in Yosys's JSON, where a net is a number."""

    def __init__(self, module: dict[str, Any]) -> None:
        self.ports, self.cells = module["ports"], module["cells"]
        # The shortest name of a whole register says the most.
        wires = sorted(module["netnames"].items(), key=lambda w: (w[1]["hide_name"], len(w[0])))
        self.names = {
            net: f"{name}.{bit}"
            for name, wire in reversed(wires)
            for bit, net in enumerate(wire["bits"])
            if isinstance(net, int)
        }
        self._unused_nets = count(max(self.names) + 1)

    def add_cell(self, name: str, kind: str, output: str, **nets: int | str) -> None:
        self.cells[name] = {
            "type": kind,
            "parameters": {},
            "port_directions": {pin: "output" if pin == output else "input" for pin in nets},
            "connections": {pin: [net] for pin, net in nets.items()},
        }

    def add_net(self, name: str) -> int:
        net = next(self._unused_nets)
        self.names[net] = name
        return net

    def enclose(self, design: Design) -> None:
        """Ends each port in a flip-flop, which stands for the register beyond it."""
        names = filter(None, (design.clock, design.link_clock))
        clocks = {name: self.ports.pop(name)["bits"][0] for name in names}
        for name, port in self.ports.items():
            on_link = design.link_clock and name.startswith(LINK_PORT_PREFIX)
            clock = clocks[design.link_clock if design.link_clock and on_link else design.clock]
            for bit, net in enumerate(port["bits"]):
                if isinstance(net, int):
                    end = f"beyond_{name}.{bit}"
                    q = net if port["direction"] == "input" else self.add_net(end)
                    self.add_cell(end, "FDRE", "Q", C=clock, CE="1", R="0", D=net, Q=q)

        self.ports = {}
        for name, clock in clocks.items():
            pad, inside = self.add_net(f"{name}_pad"), self.add_net(f"{name}_inside")
            self.add_cell(f"{name}_input", "IBUF", "O", I=pad, O=inside)
            self.add_cell(f"{name}_buffer", "BUFG", "O", I=inside, O=clock)
            self.names[clock] = name
            self.ports[self.names[pad]] = {"direction": "input", "bits": [pad]}

    def use_dual_port_lut_ram(self) -> None:
        """nextpnr 0.11 aborts on a RAM64X1S. A RAM64X1D does the same in a third more LUTs."""
        for cell in (each for each in self.cells.values() if each["type"] == "RAM64X1S"):
            cell["type"] = "RAM64X1D"
            for pins in cell["connections"], cell["port_directions"]:
                pins |= {"DPO": pins.pop("O"), **{f"DPRA{i}": pins[f"A{i}"] for i in range(6)}}

    def require_timed_dsps(self) -> None:
        for cell in (each for each in self.cells.values() if each["type"] == "DSP48E1"):
            for register, allowed in DSP_MODE.items():
                if int(cell["parameters"][register], 2) not in allowed:
                    raise SystemExit(f"route: a DSP slice has a {register} that is not timed")

    def as_json(self) -> dict[str, Any]:
        nets = {name: {"bits": [net], "attributes": {}} for net, name in self.names.items()}
        cells = {name: cell | {"attributes": {}} for name, cell in self.cells.items()}
        top = {"attributes": {"top": "1"}, "ports": self.ports, "cells": cells, "netnames": nets}
        return {"modules": {"top": top}}


def synthesise(design: Design, directory: Path) -> dict[str, Any]:
    commands = [f"read_verilog {SOURCE}.v"]
    commands += [f"chparam -set {name} {n} {design.top}" for name, n in design.parameters.items()]
    commands += [*synthesis(design.top, Family.SERIES_7), f"write_json {SYNTHESISED}"]
    run_yosys("synthesis", commands, directory)
    module = json.loads((directory / SYNTHESISED).read_text())["modules"][design.top]
    (directory / SYNTHESISED).write_text(json.dumps(module))  # without the cell library
    return module


def write_netlist(directory: Path) -> None:
    """The folder has the design's name."""
    design, is_whole = DESIGNS[directory.name], directory.name == WHOLE_CORE
    directory.mkdir(exist_ok=True)
    netlist = Netlist(join_pieces(directory.parent) if is_whole else synthesise(design, directory))
    netlist.require_timed_dsps()
    netlist.use_dual_port_lut_ram()
    netlist.enclose(design)
    (directory / CONSTRAINTS).write_text(
        "".join(
            f"set_property -dict {{LOC {pin} IOSTANDARD LVCMOS33}} [get_ports {port}]\n"
            for port, pin in zip(netlist.ports, CLOCK_PINS, strict=False)
        )
    )
    (directory / NETLIST).write_text(json.dumps(netlist.as_json()))
