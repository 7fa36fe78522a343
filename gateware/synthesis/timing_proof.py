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

# The search stops at these, because the host knows their values anyway. Each has the end of the
# name of the one secret register that may feed it.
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
        self._secret_inputs = [net for name in SECRET_INPUTS for net in self._ports[name]["bits"]]
        named = {n: w["bits"] for n, w in self._wires.items() if not w["hide_name"]}
        self._names = {net: n for n in sorted(named, key=len, reverse=True) for net in named[n]}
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
        name = min((each for each in self._wires if each.endswith(ending)), key=len)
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
        barrier: set[Node] = {net for name in public for net in self._wires[name]["bits"]}
        return self._spread(self._secret_inputs, barrier)

    def _paths(self, before: dict[Node, Node], wanted: Iterable[str]) -> dict[str, list[str]]:
        """For each of these signals that was reached, the named signals on the way there."""
        paths = {}
        for name in wanted:
            node = next((net for net in self._wires[name]["bits"] if net in before), None)
            path = []
            while node is not None:
                path.append(self._names.get(node))
                node = before[node]
            if path:
                paths[name] = [each for each in dict.fromkeys(reversed(path)) if each]
        return paths

    def reached_outputs(self, public: Iterable[str] = PUBLIC_REGISTERS) -> dict[str, list[str]]:
        outputs = (name for name, port in self._ports.items() if port["direction"] == "output")
        return self._paths(self._search(public), outputs)

    def leaks(self) -> dict[str, list[str]]:
        """Into the outputs that decide timing."""
        reached = self.reached_outputs()
        return {name: path for name, path in reached.items() if name not in DATA_OUTPUTS}

    def leaks_into_public_registers(self) -> dict[str, list[str]]:
        """From any other register or memory with a secret than each one's own source."""
        holders = {*self._secret_inputs, *(self._search(PUBLIC_REGISTERS).keys() & self._stored)}
        holders.difference_update(*map(self._nets, PUBLIC_REGISTERS))
        leaks: dict[str, list[str]] = {}
        for name, source in PUBLIC_REGISTERS.items():
            leaks |= self._paths(self._spread(holders - self._nets(source), self._stored), [name])
        return leaks


def read_netlist(directory: Path) -> Netlist:
    """Of the core's Verilog in that folder."""
    commands = [f"read_verilog {MODULE_NAME}.v", "proc -noopt", "write_json netlist.json"]
    run_yosys("netlist", commands, directory)
    return Netlist(json.loads((directory / "netlist.json").read_text())["modules"][MODULE_NAME])
