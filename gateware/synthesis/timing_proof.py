"""Proves from a core's netlist that no operand bit can reach a signal that decides timing.

It follows every wire, gate, register and memory from where operands enter. The proof is structural,
so it holds for any program and any operands, and it counts even a path that is never active.
"""

import json
from collections import defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator
from pathlib import Path
from typing import Any

from gateware.processor.core import MODULE_NAME
from gateware.synthesis.passes import run_yosys

# A digit of the scalar picks the constant.
SECRET_INPUTS = ("job_data", "constants_word")

# Every other output decides timing: the handshakes, the sequencer's addresses and the counters.
DATA_OUTPUTS = {
    "done_data": "the results",
    "constants_address": "a block RAM takes one cycle for any address",
    "faulted": "it compares operands with their parity, which differs only after a fault",
}

# Registers that take a value which the host knows anyway, each with how the name of its source ends.
# The search stops at them, but only on its way from that source.
PUBLIC_REGISTERS = {
    "job_descriptor": "jobfifo_source_payload_data",  # a job's first beat, which has no operand
    "results_withheld": "ended_status",  # which the completion shows
}

# In these cells, bit i of an input as wide as the output reaches only bit i.
BITWISE = {"$and": "AB", "$or": "AB", "$xor": "AB", "$not": "A", "$mux": "AB", "$dff": "D"}

Node = Hashable
Flow = tuple[Iterable[Node], Iterable[Node]]  # each of the first reaches all of the second


def memory_flows(cell: dict[str, Any]) -> Iterator[Flow]:
    """A memory is one node for each bit of its words."""
    pins = cell["connections"]
    columns = [(cell["parameters"]["MEMID"], bit) for bit in range(len(pins["DATA"]))]
    writes = cell["port_directions"]["DATA"] == "input"
    sources, targets = (pins["DATA"], columns) if writes else (columns, pins["DATA"])
    yield from (([source], [target]) for source, target in zip(sources, targets, strict=True))
    yield (net for pin, nets in pins.items() if pin != "DATA" for net in nets), targets


def cell_flows(cell: dict[str, Any]) -> Iterator[Flow]:
    """In any cell that is not known to do less, every input reaches every output."""
    if "MEMID" in cell["parameters"]:
        yield from memory_flows(cell)
        return
    pins, directions = cell["connections"], cell["port_directions"]
    outputs = [net for pin, nets in pins.items() if directions[pin] == "output" for net in nets]
    for pin, nets in pins.items():
        if pin in set(BITWISE.get(cell["type"], "")) and len(nets) == len(outputs):
            yield from (([net], [output]) for net, output in zip(nets, outputs, strict=True))
        elif directions[pin] != "output":
            yield nets, outputs


class Netlist:
    """A module in Yosys's JSON, where a net is a number and a constant is a string."""

    def __init__(self, module: dict[str, Any]) -> None:
        self._ports, self._wires = module["ports"], module["netnames"]
        self._reaches: dict[Node, list[Node]] = defaultdict(list)
        self._stored: set[Node] = set()  # the bits of registers and memories
        for cell in module["cells"].values():
            stores = cell["type"].startswith(("$dff", "$memwr"))
            for sources, targets in cell_flows(cell):
                junction = object()
                self._reaches[junction] = [each for each in targets if not isinstance(each, str)]
                self._stored.update(self._reaches[junction] if stores else ())
                for source in sources:
                    self._reaches[source].append(junction)

    def _nets(self, ending: str) -> set[Node]:
        (name,) = (each for each in self._wires if each.endswith(ending))
        return set(self._wires[name]["bits"])

    def _spread(self, starts: Iterable[Node], ends: set[Node]) -> dict[Node, Node]:
        """All that is reached, each with the node before it. Nothing is reached through an end."""
        before: dict[Node, Node] = dict.fromkeys(starts)
        waiting = deque(before)
        while waiting:
            for node in self._reaches[origin := waiting.popleft()]:
                if node not in before:
                    before[node] = origin
                    if node not in ends:
                        waiting.append(node)
        return before

    def _search(self, public: Iterable[str]) -> dict[Node, Node]:
        """All that an operand reaches. A register that it also reaches otherwise is not public."""
        inputs = [net for name in SECRET_INPUTS for net in self._ports[name]["bits"]]
        registers = {name: set(self._wires[name]["bits"]) for name in public}
        barrier = set[Node]().union(*registers.values())
        before = self._spread(inputs, barrier)
        holders = {*inputs, *(before.keys() & self._stored)} - barrier
        for name, nets in registers.items():
            others = holders - self._nets(PUBLIC_REGISTERS[name])
            if nets & self._spread(others, self._stored).keys():
                return self._search(registers.keys() - {name})
        return before

    def reached_outputs(self, public: Iterable[str] = PUBLIC_REGISTERS) -> dict[str, list[str]]:
        """For each output that an operand reaches, the named signals on its way there."""
        before, paths = self._search(public), {}
        named = {n: w["bits"] for n, w in self._wires.items() if not w["hide_name"]}
        names = {net: name for name in sorted(named, key=len, reverse=True) for net in named[name]}
        for name, port in self._ports.items():
            node = next((net for net in port["bits"] if net in before), None)
            if port["direction"] == "output" and node is not None:
                path = []
                while node is not None:
                    path.append(names.get(node))
                    node = before[node]
                paths[name] = [each for each in dict.fromkeys(reversed(path)) if each]
        return paths

    def leaks(self) -> dict[str, list[str]]:
        return {
            name: path for name, path in self.reached_outputs().items() if name not in DATA_OUTPUTS
        }


def read_netlist(directory: Path) -> Netlist:
    """Of the core's Verilog in that folder."""
    commands = [f"read_verilog {MODULE_NAME}.v", "proc -noopt", "write_json netlist.json"]
    run_yosys("netlist", commands, directory)
    return Netlist(json.loads((directory / "netlist.json").read_text())["modules"][MODULE_NAME])
