"""Runs one of the three Yosys passes in the folder that holds the board's Verilog."""

import argparse
import re
import subprocess
from pathlib import Path

from gateware.boards.catalogue import BOARDS
from gateware.profiles import PROFILES, Family

# A shift register's slow output would set the clock, and flip-flops are plentiful.
SYNTHESISE = "synth_xilinx -flatten -abc9 -noiopad -noclkbuf -nosrl"
LUT_RAM_TIMING = Path(__file__).with_name("lut_ram_timing.v").resolve()
HARD_BLOCK = r"pcie_(?:s7|usp)"


def synthesis(top: str, family: Family) -> list[str]:
    command = f"{SYNTHESISE} -family {family.value} -top {top}"
    return [
        f"{command} -run :prepare",
        "proc",
        # Vivado keeps a register whose wire has this attribute, and Yosys only the wire.
        "setattr -set keep 1 a:keep %ci1:+$dff[Q] t:$dff %i",
        f"{command} -run prepare:map_memory",
        "setparam -set INIT 1'bx t:$mem_v2 n:*_rom* %i",  # contents cost minutes, and no cell
        f"{command} -run map_memory:map_luts",
        "hierarchy",  # widens the write enables of a dual-port block RAM, or Yosys 0.23 crashes
        f"{command} -run map_luts:",
    ]


def synthesise(module: str, name: str, family: Family) -> list[str]:
    return [
        f"read_verilog {module}.v",
        "proc",
        "opt_clean -purge",  # the many names of each wide net would slow every later pass
        *synthesis(module, family),
        f"tee -q -o {name}.json stat -json",
        f"select {module}",
        f"write_rtlil -selected {name}.il",
    ]


def hard_block_stub(directory: Path) -> str:
    """Vivado makes the PCIe block. LiteX lists its outputs last, which is all that Yosys needs."""
    verilog = (directory / "eccp_card.v").read_text()
    instance = rf"^({HARD_BLOCK}) .*?// Outputs\.(.*?)^\);"
    ((module, outputs),) = re.findall(instance, verilog, re.M | re.S)
    ports = " ".join(f"o:{port}" for port in re.findall(r"\.(\w+)", outputs))
    return f"hierarchy -generate {module} {ports} i:*"


def script(name: str, family: Family, directory: Path) -> list[str]:
    if name == "core":
        return synthesise("eccp_core", name, family)
    if name == "card":
        read, *rest = synthesise("eccp_card", name, family)
        return ["read_verilog -lib eccp_core.v", read, hard_block_stub(directory), *rest]
    return [
        "read_rtlil core.il card.il",
        "read_verilog -lib -specify +/xilinx/cells_sim.v",
        f'read_verilog -lib -specify -overwrite "{LUT_RAM_TIMING}"',
        # Timing starts at input ports. With the PLL gone, the processor's clock is the only one.
        "delete t:pcie_s7 t:BUFG* t:IBUFDS* t:PLLE2_ADV t:MMCME2_ADV",
        "delete t:XADC t:STARTUPE2 t:USR_ACCESSE2",
        "expose -input eccp_card/w:proc_clk",
        "setparam -unset INIT_A -unset INIT_B -unset INIT_C -unset INIT_D "
        "-unset INIT -unset IS_WCLK_INVERTED t:RAM32M t:RAM64M t:RAM64X1S",
        "hierarchy -top eccp_card",
        "flatten",
        "tee -q -o timing.txt sta",
    ]


def run_yosys(name: str, commands: list[str], directory: Path) -> None:
    (directory / f"{name}.ys").write_text("\n".join(commands) + "\n")
    command = ["yosys", "-q", "-q", "-l", f"{name}.log", f"{name}.ys"]
    if subprocess.run(command, cwd=directory).returncode:
        raise SystemExit(f"synth: Yosys failed; see {directory / name}.log")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=["core", "card", "timing"])
    parser.add_argument("board", choices=BOARDS)
    parser.add_argument("directory", type=Path)
    arguments = parser.parse_args()
    name, directory = arguments.name, arguments.directory
    run_yosys(name, script(name, PROFILES[arguments.board].family, directory), directory)


if __name__ == "__main__":
    main()
