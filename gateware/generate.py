"""Writes the card's Verilog, for the simulator or for a board. The top module is eccp_card."""

import argparse
import logging
import shutil
from dataclasses import replace
from pathlib import Path

from gateware.boards.catalogue import BOARDS
from gateware.boards.top import write_board
from gateware.processor.export import write_verilog
from gateware.profiles import PROFILES, Profile
from gateware.simulation import SimulatedCard, write_simulation

TOP = "eccp_card"
MIN_CLOCK_MHZ = 100  # the link's side holds a reset for a fixed time, which the processor must see


def scaled_down(profile: Profile, cores: int | None, clock_mhz: int | None) -> Profile:
    cores = profile.cores if cores is None else cores
    most_mhz = profile.clock_hz // 1_000_000
    clock_mhz = most_mhz if clock_mhz is None else clock_mhz
    if not 1 <= cores <= profile.cores:
        raise SystemExit(f"{profile.name} takes from 1 to {profile.cores} cores")
    if not MIN_CLOCK_MHZ <= clock_mhz <= most_mhz:
        raise SystemExit(f"{profile.name} takes a clock from {MIN_CLOCK_MHZ} to {most_mhz} MHz")
    return replace(profile, cores=cores, clock_hz=clock_mhz * 1_000_000)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m gateware.generate", description=__doc__)
    target = parser.add_mutually_exclusive_group(required=True)
    target.add_argument("--profile", choices=PROFILES, help="for the simulator")
    target.add_argument("--board", choices=BOARDS, help="as a Vivado project")
    parser.add_argument("--output", required=True, type=Path, metavar="DIR")
    parser.add_argument("--afresh", action="store_true", help="remove what DIR has")
    parser.add_argument("--cores", type=int, help="fewer than the profile has")
    parser.add_argument("--clock-mhz", type=int, help="lower than the profile's")
    arguments = parser.parse_args()
    whole = PROFILES[arguments.profile or arguments.board]
    profile = scaled_down(whole, arguments.cores, arguments.clock_mhz)
    logging.disable(logging.INFO)  # LiteX narrates its clock search

    directory = arguments.output.resolve()
    if arguments.afresh and directory.exists():  # only now: a mistaken choice names a wrong folder
        shutil.rmtree(directory)
    directory.mkdir(parents=True, exist_ok=True)
    sources = write_verilog(directory, resting=bool(arguments.profile))
    if arguments.profile:
        write_simulation(SimulatedCard(profile), directory, TOP)
    else:
        write_board(profile, directory, TOP, sources)


if __name__ == "__main__":
    main()
