"""The netlist of the board's core has no path from an operand to its timing."""

import json

import pytest
from migen import If, Module, Signal

from gateware.processor.core import MODULE_NAME, Core
from gateware.processor.export import write_module
from gateware.synthesis.timing_proof import DATA_OUTPUTS, PUBLIC_REGISTERS, Netlist, read_netlist


def netlist_of(core, directory):
    write_module(core, MODULE_NAME, core.inputs() | core.outputs(), directory)
    return read_netlist(directory)


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    return tmp_path_factory.mktemp("netlist")


@pytest.fixture(scope="module")
def netlist(directory):
    return netlist_of(Core(), directory)


def test_no_operand_bit_reaches_a_signal_that_decides_timing(netlist):
    assert netlist.leaks() == netlist.leaks_into_public_registers() == {}


def test_the_search_gets_through_the_core_and_needs_each_of_its_exceptions(netlist):
    assert netlist.reached_outputs().keys() == DATA_OUTPUTS.keys()
    for register in PUBLIC_REGISTERS:
        reached = netlist.reached_outputs(PUBLIC_REGISTERS.keys() - {register})
        assert register in reached["steps_address"]


def test_the_proof_fails_on_a_core_that_leaks(tmp_path):
    """It pauses its add lane if one product in 2^64 comes up, which no simulation would show."""
    core, rare = Core(), Signal(name_override="rare_product")
    core.submodules.leak = leak = Module()
    leak.sync += rare.eq(core.multiply_lane.accumulator.total[300:364] == 0x5EC2E7)
    leak.comb += If(rare, core.sequencer.add.stall.eq(1))
    leaks = netlist_of(core, tmp_path).leaks()
    assert {"steps_address", "done_valid", "job_ready"} <= leaks.keys()
    assert all("rare_product" in path for path in leaks.values())


def test_a_leak_cannot_hide_behind_a_public_register(directory, netlist):
    """A result is wired into the netlist beside the status."""
    module = json.loads((directory / "netlist.json").read_text())["modules"][MODULE_NAME]
    wires = {name: wire["bits"] for name, wire in module["netnames"].items()}
    (register,) = (
        cell["connections"]
        for cell in module["cells"].values()
        if cell["connections"].get("Q") == wires["results_withheld"]
    )
    module["cells"]["leak"] = {
        "type": "$reduce_or",
        "parameters": {},
        "port_directions": {"A": "input", "Y": "output"},
        "connections": {"A": wires["outbound_chunk"], "Y": register["D"]},
    }
    assert Netlist(module).leaks_into_public_registers().keys() == {"results_withheld"}
