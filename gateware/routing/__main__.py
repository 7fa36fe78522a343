"""The steps of `make route`. Each design has a folder with its name."""

import argparse
from pathlib import Path

from gateware.routing import chipdb, netlist, nextpnr, pieces, report
from gateware.routing.results import outcome_of


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m gateware.routing", description=__doc__)
    parser.add_argument("step", choices=["chipdb", "verilog", "netlist", "route", "report"])
    parser.add_argument("path", type=Path, help="the folder or the file that the step writes")
    parser.add_argument("--tools", type=Path, help="where scripts/fetch-router has unpacked them")
    parser.add_argument("--designs", type=Path, help="the folder of all designs, for the report")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--minutes", type=float, default=60, help="of CPU time for a run")
    options = parser.parse_args()
    path: Path = options.path

    match options.step:
        case "chipdb":
            chipdb.write_with_dsp_timing(options.tools, path)
        case "verilog":
            pieces.write_verilog(path.name, path)
        case "netlist":
            netlist.write_netlist(path)
        case "route":
            nextpnr.route(options.tools, path, options.seed, options.minutes)
            print(f"{path.name}, seed {options.seed}: {outcome_of(path, options.seed)}")
        case "report":
            report.report(options.tools, options.designs, path)


if __name__ == "__main__":
    main()
