"""Repeats widely used drivers in a Yosys netlist, which Vivado does itself and nextpnr does not."""

import re
from collections import defaultdict
from copy import deepcopy
from itertools import count
from typing import Any

Json = dict[str, Any]
Pin = tuple[str, str]  # a cell and its port, which has one bit

OUTPUT_OF = {"TRELLIS_FF": "Q", "LUT4": "Z"}


def loads_by_net(cells: Json) -> dict[int, list[Pin]]:
    loads = defaultdict(list)
    for name, cell in cells.items():
        for port, (net,) in cell["connections"].items():
            if cell["port_directions"][port] == "input":
                loads[net].append((name, port))
    return loads


def in_order_of_making(pin: Pin) -> list[str]:
    """Registers are numbered along the pipeline, so neighbours by name tend to lie together."""
    return [part.zfill(8) for part in re.split(r"(\d+)", pin[0])]


def limit_fanout(module: Json, limit: int) -> None:
    cells = module["cells"]
    nets = (net for name in module["netnames"].values() for net in name["bits"])
    new_nets = count(1 + max(net for net in nets if isinstance(net, int)))
    # A copy adds a load to each of its inputs, so it takes rounds.
    while crowded := crowded_drivers(cells, limit):
        name, loads = crowded[0]
        loads.sort(key=in_order_of_making)
        for start in range(limit, len(loads), limit):
            net, copy = next(new_nets), deepcopy(cells[name])
            copy["connections"][OUTPUT_OF[copy["type"]]] = [net]
            cells[f"{name}_copy{net}"] = copy
            module["netnames"][f"copy{net}"] = {"hide_name": 0, "bits": [net], "attributes": {}}
            for load, port in loads[start : start + limit]:
                cells[load]["connections"][port] = [net]


def crowded_drivers(cells: Json, limit: int) -> list[tuple[str, list[Pin]]]:
    loads = loads_by_net(cells)
    drivers = (
        (name, loads[cell["connections"][OUTPUT_OF[cell["type"]]][0]])
        for name, cell in cells.items()
        if cell["type"] in OUTPUT_OF
    )
    return [(name, driven) for name, driven in drivers if len(driven) > limit]
