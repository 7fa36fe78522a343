"""Writes the card's Verilog, for the simulator or for a board. The top module is eccp_card."""

import argparse
import logging
from pathlib import Path

from gateware.boards.catalogue import BOARDS
from gateware.boards.top import write_board
from gateware.processor.export import write_verilog
from gateware.profiles import PROFILES
from gateware.simulation import SimulatedCard, write_simulation

TOP = "eccp_card"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m gateware.generate", description=__doc__)
    target = parser.add_mutually_exclusive_group(required=True)
    target.add_argument("--profile", choices=PROFILES, help="for the simulator")
    target.add_argument("--board", choices=BOARDS, help="as a Vivado project")
    parser.add_argument("--output", required=True, type=Path, metavar="DIR")
    arguments = parser.parse_args()
    logging.disable(logging.INFO)  # LiteX narrates its clock search

    directory = arguments.output.resolve()
    directory.mkdir(parents=True, exist_ok=True)
    sources = write_verilog(directory, resting=bool(arguments.profile))
    if arguments.profile:
        write_simulation(SimulatedCard(PROFILES[arguments.profile]), directory, TOP)
    else:
        write_board(PROFILES[arguments.board], directory, TOP, sources)


if __name__ == "__main__":
    main()
