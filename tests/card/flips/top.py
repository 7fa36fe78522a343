"""Writes the Verilog of a small card, and lists the state between its link and its core."""

import json
import re
import sys
from dataclasses import replace
from pathlib import Path

from migen import Memory
from migen.fhdl.decorators import ModuleTransformer
from migen.fhdl.tools import list_targets

from gateware.contract.curves import ED25519, P192, X25519
from gateware.generate import TOP
from gateware.processor.export import write_verilog
from gateware.profiles import PROFILES
from gateware.simulation import SimulatedCard, write_simulation

CURVE = P192  # the quickest; the parts under test treat all curves alike
PROFILE = replace(PROFILES["single"], queues=2, algorithms=(CURVE, X25519, ED25519))
PARTS = {
    "endpoint": ("endpoint",),
    "queues": ("queue_pairs",),
    "router": ("router", "turnout"),
    "crossings": ("requests", "completions"),
    "dispatcher": ("processor",),  # with all else of the processor that is outside its cores
    "key unit": ("key_unit",),
}


class Inventory(ModuleTransformer):
    """Collects the registers and the memories of the modules that it is applied to."""

    def __init__(self, with_roms):
        self.state, self._with_roms = set(), with_roms

    def transform_fragment(self, module, fragment):
        self.state |= list_targets(list(fragment.sync.values()))
        memories = (each for each in fragment.specials if isinstance(each, Memory))
        self.state |= {
            m for m in memories if self._with_roms or any(port.we is not None for port in m.ports)
        }


def write_card(directory):
    top = SimulatedCard(PROFILE)
    inventories = {part: Inventory(with_roms=part != "dispatcher") for part in PARTS}  # the cores'
    for part, modules in PARTS.items():
        for module in modules:
            inventories[part](getattr(top.card, module))
    directory.mkdir(parents=True, exist_ok=True)
    write_verilog(directory, resting=True)
    name_of = write_simulation(top, directory, TOP).get_name

    verilog = (directory / f"{TOP}.v").read_text()
    declared = re.findall(r"^(?:\(\*.*\*\) *)?reg +(?:\[(\d+):0\] *)?(\w+)", verilog, re.M)
    widths = {name: int(top_bit or 0) + 1 for top_bit, name in declared}
    names = {part: set(map(name_of, each.state)) for part, each in inventories.items()}
    # These are known only by their names: the queues' registers, the synchronisers of the FIFOs'
    # pointers, and the output registers of memories.
    names["queues"] |= {name for name in widths if re.fullmatch(r"queueregisters.*_storage", name)}
    names["crossings"] |= {n for n in widths if n.startswith("multiregimpl") and widths[n] > 1}
    for found in names.values():
        found |= {name for name in widths if re.sub(r"_dat\d$", "", name) in found}
    state = {
        part: {name: widths[name] for name in sorted(found) if not name.startswith("shadow")}
        for part, found in names.items()
    }
    (directory / "state.json").write_text(json.dumps(state))
    rules = (
        f'public_flat_rw -module "{TOP}" -var "{n}"\n' for part in state.values() for n in part
    )
    (directory / "state.vlt").write_text("`verilator_config\n" + "".join(rules))


if __name__ == "__main__":
    write_card(Path(sys.argv[1]))
