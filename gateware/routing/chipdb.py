"""Adds the DSP48E1's timing, from Project X-Ray, to a copy of nextpnr's chip database.

Without it, no path into or out of a multiplier would count. The layout is himbaechel's chipdb.h.
"""

import re
import struct
from collections.abc import Iterator
from pathlib import Path

# The registers that the multiplier uses in each slice. Of two settings, the slower counts.
DSP_MODE = {
    "AREG": {1, 2},
    "BREG": {1, 2},
    "ACASCREG": {1, 2},
    "BCASCREG": {1, 2},
    "CREG": {0},
    "MREG": {1},
    "PREG": {1},
}
DSP_CELL = "DSP48E1_DSP48E1"
WIDEST_PORT = 48

# Offsets in bytes.
SPEED_GRADES, NAMES = 68, 76  # in ChipInfoPOD
CELL_TYPES = 20  # in SpeedGradePOD
CELL_TIMING_BYTES = 12
IS_CLOCK = 1


def dsp_delays(sdf: str, kind: str) -> dict[str, int]:
    """Each port's worst time of that kind, SETUP or IOPATH, against the clock, in picoseconds."""
    patterns = {"SETUP": r"SETUP (\w+) \(posedge CLK\) (.*)", "IOPATH": r"IOPATH CLK (\w+) (.*)"}
    worst: dict[str, int] = {}
    for variant, arcs in re.findall(r'CELLTYPE "(\w+)"(.*?)(?=CELLTYPE|\Z)', sdf, re.S):
        settings = re.findall(r"([A-Z]+REG)_(\d)", variant)
        if "DETECT_PATDET" in variant or any(
            int(n) not in DSP_MODE.get(r, ()) for r, n in settings
        ):
            continue
        for port, times in re.findall(patterns[kind], arcs):
            slowest = max(round(1000 * float(ns)) for ns in re.findall(r"-?\d+\.\d+", times))
            worst[port] = max(worst.get(port, 0), slowest)
    return worst


class ChipDatabase:
    """Its pointers are 32 bits, and count from their own place."""

    def __init__(self, path: Path, constids: Path) -> None:
        self.bytes = bytearray(path.read_bytes())
        self.bytes += bytes(-len(self.bytes) % 4)
        self._chip = self._follow(0)

        extra = self._follow(self._chip + NAMES)
        names = ["", *re.findall(r"^X\((\w+)\)", constids.read_text(), re.M)]
        if len(names) != self._number(extra):
            raise SystemExit(f"route: {constids} does not belong to {path}")
        for start in map(self._follow, self._items(extra + 4, 4)):
            names.append(self.bytes[start : self.bytes.index(0, start)].decode())
        self._ids = {name: number for number, name in enumerate(names)}

    def _number(self, place: int) -> int:
        return struct.unpack_from("<i", self.bytes, place)[0]

    def _follow(self, pointer: int) -> int:
        return pointer + self._number(pointer)

    def _items(self, array: int, size: int) -> range:
        start = self._follow(array)
        return range(start, start + size * self._number(array + 4), size)

    def _append(self, *numbers: int) -> None:
        self.bytes += struct.pack(f"<{len(numbers)}i", *numbers)

    def _append_array(self, start: int, count: int) -> None:
        self._append(start - len(self.bytes), count)

    def _pins_of(self, port: str) -> Iterator[int]:
        names = port, *(f"{port}{bit}" for bit in range(WIDEST_PORT))
        return (self._ids[name] for name in names if name in self._ids)

    def add_clocked_cell(self, cell: str, setups: dict[str, int], outputs: dict[str, int]) -> None:
        """nextpnr finds cells and pins by binary search, so both lists are sorted."""
        clock, corners = self._ids["CLK"], 4
        arcs: dict[int, int] = {}
        for port in setups | outputs:
            arcs |= dict.fromkeys(self._pins_of(port), len(self.bytes))
            times = setups.get(port, 0), 0, outputs.get(port, 0)
            self._append(clock, 0, *(time for time in times for _ in range(corners)))

        pins = len(self.bytes)
        for pin in sorted([clock, *arcs]):
            self._append(pin, IS_CLOCK * (pin == clock), 0, 0)
            self._append_array(arcs.get(pin, pins), int(pin != clock))

        table = self._follow(self._chip + SPEED_GRADES) + CELL_TYPES
        cells = {self._ids[cell]: (pins, len(arcs) + 1)} | {
            self._number(each): (self._follow(each + 4), self._number(each + 8))
            for each in self._items(table, CELL_TIMING_BYTES)
        }
        struct.pack_into("<ii", self.bytes, table, len(self.bytes) - table, len(cells))
        for number, array in sorted(cells.items()):
            self._append(number)
            self._append_array(*array)


def write_with_dsp_timing(tools: Path, output: Path) -> None:
    shared = tools / "root/usr/share"
    sdf = (shared / "prjxray/database/artix7/timings/DSP_L.sdf").read_text()
    database = ChipDatabase(
        shared / "nextpnr/himbaechel/xilinx/chipdb-xc7a200t.bin", tools / "constids.inc"
    )
    database.add_clocked_cell(DSP_CELL, dsp_delays(sdf, "SETUP"), dsp_delays(sdf, "IOPATH"))
    output.write_bytes(database.bytes)
