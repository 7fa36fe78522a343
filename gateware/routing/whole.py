"""Joins the synthesised pieces into the whole core, which Yosys would take far longer over."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gateware.routing.pieces import CORE_PIECES, PORT_SIGNALS

SYNTHESISED = "synthesised.json"

Net = int | str  # a string is a constant


def net_lists(module: dict[str, Any]) -> Iterator[list[Net]]:
    for wire in (*module["ports"].values(), *module["netnames"].values()):
        yield wire["bits"]
    for cell in module["cells"].values():
        yield from cell["connections"].values()


def join_pieces(designs: Path) -> dict[str, Any]:
    """A module in Yosys's JSON. Ports that stand for the same signal become one net."""
    whole: dict[str, Any] = {"ports": {}, "cells": {}, "netnames": {}}
    ends: dict[int, list[tuple[str, dict[str, Any]]]] = {}
    for number, piece in enumerate(CORE_PIECES):
        module = json.loads((designs / piece / SYNTHESISED).read_text())
        for nets in net_lists(module):
            nets[:] = [n * len(CORE_PIECES) + number if isinstance(n, int) else n for n in nets]
        for kind in ("cells", "netnames"):
            whole[kind] |= {f"{piece}_{name}": each for name, each in module[kind].items()}
        for name, signal in json.loads((designs / piece / PORT_SIGNALS).read_text()).items():
            ends.setdefault(signal, []).append((name, module["ports"][name]))

    drivers: dict[Net, Net] = {}
    for signal, ports in ends.items():
        (name, first), *readers = sorted(ports, key=lambda end: end[1]["direction"] != "output")
        for _, reader in readers:
            drivers |= zip(reader["bits"], first["bits"], strict=True)
        if not readers or first["direction"] == "input":
            whole["ports"][f"{name}_{signal}" if name in whole["ports"] else name] = first
    for nets in net_lists(whole):
        nets[:] = [drivers.get(net, net) for net in nets]
    return whole
