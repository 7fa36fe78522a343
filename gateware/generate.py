"""Writes the card's Verilog, for the simulator or for a board. The top module is eccp_card."""

import argparse
import logging
from pathlib import Path

from gateware.boards import BOARDS, write_board
from gateware.processor.export import write_verilog
from gateware.profiles import PROFILES
from gateware.simulation import write_simulation

TOP = "eccp_card"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m gateware.generate", description=__doc__)
    parser.add_argument("--profile", required=True, choices=PROFILES)
    parser.add_argument("--target", required=True, choices=["sim", *BOARDS])
    parser.add_argument("--output", required=True, type=Path, metavar="DIR")
    arguments = parser.parse_args()
    logging.disable(logging.INFO)  # LiteX narrates its clock search

    profile, directory = PROFILES[arguments.profile], arguments.output.resolve()
    directory.mkdir(parents=True, exist_ok=True)
    sources = write_verilog(directory)
    if arguments.target == "sim":
        write_simulation(profile, directory, TOP)
    else:
        write_board(BOARDS[arguments.target], profile, directory, TOP, sources)


if __name__ == "__main__":
    main()
