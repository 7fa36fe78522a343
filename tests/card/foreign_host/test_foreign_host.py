"""The card behind cocotbext-pcie's root complex, which shares nothing with eccp-sim's."""

from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner


def test_it_enumerates_and_serves_requests(each_phy, tmp_path):
    """Icarus only keeps cocotb's time. The card is the same Verilated one as everywhere."""
    source = tmp_path / "timekeeper.v"
    source.write_text("module timekeeper(input unused);\nendmodule\n")
    runner = get_runner("icarus")
    design = {"hdl_toplevel": "timekeeper", "build_dir": tmp_path}
    runner.build(sources=[source], timescale=("1ns", "1ps"), **design)
    results = runner.test(
        test_module="tests.card.foreign_host.scenario", extra_env={"PROFILE": each_phy}, **design
    )
    assert get_results(results) == (2, 0)
