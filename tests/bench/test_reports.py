"""What the benchmark makes of its figures. Those here are invented, so that the sums are easy."""

import itertools
import json
import re
import shutil
import sys
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from gateware.profiles import PROFILES
from tests.support.card import ROOT
from userspace.bench.card import acorn, headline, markdown, publish, tables, targets
from userspace.bench.card.headline import RoutedClock
from userspace.bench.card.journal import Journal
from userspace.bench.card.results import Flood, Results, Row, Share

CLOCK_HZ = 250_000_000
ROUTED = RoutedClock(200.7, "a whole core")


def invented_row(run):
    cores = PROFILES[run.profile].cores
    cycles = 500 / cores if run.depth is None else max(10_000 / run.depth, 125)
    curve, op = run.tasks[0].names if len(run.tasks) == 1 else ("mix", "mix")
    return Row(
        profile=run.profile,
        cores=cores,
        clock_hz=CLOCK_HZ,
        curve=curve,
        op=op,
        count=run.count,
        depth=run.depth or 512,
        cycles_per_op=cycles,
        multiplier_bound_cycles=0.9 * cycles,
        multiplier_use=0.9,
        adder_use=0.5,
        stalls={"empty": 0.01, "port": 0.02, "adder": 0.03, "latency": 0.04},
        projected_per_second=CLOCK_HZ / cycles,
        openssl_per_second=10_000,
        aws_lc_per_second=50_000 if curve == "P-256" else None,
        crypto_mb_per_second={"P-256": 100_000, "P-521": 5_000}.get(curve),
        simulated_per_second=100,
        simulated_cycles_per_cpu_second=100_000,
    )


@pytest.fixture(scope="module")
def results():
    sections = {name: list(map(invented_row, runs)) for name, runs in acorn.plan().items()}
    (mix,) = sections.pop("mix")
    floods = [Flood("P-521 verify", "sign", 40_000, delay_cycles=500_000, bound_cycles=2_000_000)]
    shares = [Share("sign", False, 1000, 2000), Share("sign", True, 1000, 4000)]
    software = "OpenSSL 3", "AWS-LC 1", "crypto_mb 2", False
    return Results("A CPU", *software, 3e6, floods, shares, mix, **sections)


def changed(results, section, chosen, **changes):
    """With the rows of a section changed that have the `chosen` values."""
    rows = [
        replace(row, **changes) if chosen.items() <= vars(row).items() else row
        for row in getattr(results, section)
    ]
    return replace(results, **{section: rows})


def cells(block):
    lines = (line for line in block.splitlines() if line.startswith("|"))
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]


def test_every_profile_gets_equally_many_full_batches():
    runs = [run for run in acorn.plan()["scaling"] if run.tasks == (acorn.SIGN,)]
    assert [PROFILES[run.profile].cores for run in runs] == [1, 2, 4]
    assert [run.count / runs[0].count for run in runs] == [1, 2, 4]


def test_rsa_gets_two_batches_of_its_quota_and_one_wrapped_row():
    quota = re.search(r"ECCP_QUOTA_MOST (\d+)", (ROOT / "driver/core/quota.h").read_text())
    plan = acorn.plan()
    plain, wrapped = (
        {run.tasks[0].curve.bits: run.count for run in plan[name] if "RSA" in str(run)}
        for name in ("throughput", "wrapped")
    )
    count = 2 * int(quota[1]) * PROFILES[acorn.BOARD].cores
    assert (plain, wrapped) == (dict.fromkeys((2048, 3072, 4096), count), {2048: count})


def test_a_run_is_kept_until_an_instrument_or_the_machine_changes(tmp_path):
    rom, readings = tmp_path / "rom", itertools.count()

    def recall(name="a run", machine="A CPU"):
        return Journal(tmp_path, [rom], machine).recall(name, lambda: next(readings))

    rom.write_text("one")
    assert [recall(), recall(), recall("another run"), recall(machine="B CPU")] == [0, 0, 1, 2]
    rom.write_text("two")
    assert recall() == 3


def test_a_run_that_failed_is_not_kept(tmp_path):
    journal = Journal(tmp_path, [], "A CPU")
    with pytest.raises(SystemExit):
        journal.recall("a run", sys.exit)
    assert journal.recall("a run", lambda: 1) == 1


def test_results_survive_their_json(results, tmp_path):
    results.save(tmp_path / "bench.json")
    assert Results.load(tmp_path / "bench.json") == results


@pytest.mark.parametrize(
    ("value", "text"),
    [(347_826, "348,000"), (999_600, "1,000,000"), (99.96, "100"), (18.76, "18.8")],
)
def test_a_projection_has_three_digits(value, text):
    assert markdown.rounded(value) == text


def test_the_card_is_compared_with_the_fastest_library(results):
    rows = {tuple(row[:2]): row[4:9] for row in cells(tables.blocks(results)["throughput"])}
    assert rows["P-256", "sign"] == ["1,000,000", "10,000", "50,000", "100,000", "20.0"]
    assert rows["P-256", "verify, key seen"] == ["511,000", "10,000", "50,000", "100,000", "20.0"]
    assert rows["P-521", "sign"][-2:] == ["5,000", "200.0"]
    assert rows["X25519", "ecdh"][-2:] == [markdown.ABSENT, "200.0"]


def test_a_wrapped_key_is_held_to_a_tenth_more_than_the_same_run_without(results):
    slower = changed(results, "wrapped", {"op": "sign", "count": 1}, cycles_per_op=11_100)
    row = ["P-256", "sign, alone", "10,000", "11,100", "11.0%"]
    assert row in cells(tables.blocks(slower)["wrapped"])
    (miss,) = set(targets.misses(slower)) - set(targets.misses(results))
    assert "adds 11.0% to P-256 sign" in miss


def test_the_headline_stands_at_both_clocks(results):
    heading, _, *lines = cells(headline.block(results, ROUTED))
    rows = {name: rest for name, *rest in lines}
    assert heading[1:3] == ["At the 250 MHz target", "At the routed 200 MHz"]
    assert rows["P-256 sign"] == ["2,000,000", "1,600,000", "100,000 (crypto_mb)", "20.0 / 16.0"]
    assert rows["P-521 sign"][2] == "10,000 (OpenSSL)"


def test_a_routed_clock_above_the_target_is_capped(results):
    block = headline.block(results, replace(ROUTED, mhz=300))
    assert cells(block)[2][1:3] == ["2,000,000", "2,000,000"]
    assert "300 MHz, capped at the target" in " ".join(block.split())


@pytest.mark.parametrize(("core", "mhz", "of"), [(170, 170, "whole core"), (None, 180, "slowest")])
def test_the_routed_clock_is_the_cores_or_else_the_slowest_pieces(tmp_path, core, mhz, of):
    (tmp_path / "route").write_text(json.dumps({"pieces": {"a": 190, "b": 180}, "core_mhz": core}))
    routed = RoutedClock.load(tmp_path / "route")
    assert routed.mhz == mhz
    assert of in routed.of


def test_publishing_asks_for_make_route(results, tmp_path, monkeypatch):
    results.save(tmp_path / "bench")
    paths = (str(tmp_path / name) for name in ("bench", "route", "plot", "page"))
    monkeypatch.setattr(sys, "argv", ["publish", *paths])
    with pytest.raises(SystemExit, match="run `make route`"):
        publish.main()


@pytest.mark.parametrize("recorded", [False, True])
def test_figures_from_another_run_are_marked(results, recorded):
    results = replace(results, crypto_mb_from_another_run=recorded)
    for block in (tables.blocks(results)["throughput"], headline.block(results, ROUTED)):
        assert (f"100,000{tables.MARK}" in block) == recorded
        assert ("from another run" in " ".join(block.split())) == recorded
        assert f"10,000{tables.MARK}" not in block


def test_times_follow_the_clock_that_the_card_states(results):
    blocks = tables.blocks(results)
    assert "250 MHz" in blocks["throughput"]
    assert ["sign", "10,000", "12,500", "40.0", "20.0"] in cells(blocks["latency"])
    assert ["256", "2,000,000", "128", "2,000,000", "128"] in cells(blocks["depth"])


def test_the_mix_is_counted_in_handshakes(results):
    figures = dict(cells(tables.blocks(results)["mix"]))
    assert figures["Cycles, mixed"] == "438"  # 14 operations in 4 handshakes
    # Seven of them on P-256 at 10 µs each, and seven others at 100 µs.
    assert figures["The fastest library for each operation, a second"] == "5,190"


@pytest.mark.parametrize(
    ("section", "chosen", "changes", "line"),
    [
        (
            "throughput",
            {"curve": "P-384", "op": "verify"},
            {"projected_per_second": 24_999},
            "P-384 verify is projected at 24,999 a second; the target is 37,500",
        ),
        (
            "lone",
            {"op": "sign"},
            {"cycles_per_op": 12_501},
            "a lone P-256 sign takes 12,501 cycles; the limit is 12,500",
        ),
        (
            "scaling",
            {"op": "verify", "cores": 4},
            {"cycles_per_op": 140},
            "P-256 verify on 4 cores scales with 89% efficiency; the tolerance is 10%",
        ),
        (
            "floods",
            {},
            {"delay_cycles": 2_000_001},
            "a flood of P-521 verify delays a P-256 sign by 2,000,001 cycles; "
            "the bound is 2,000,000",
        ),
        (
            "shares",
            {"rsa_first": False},
            {"flooded_cycles": 2040},
            "a flood of RSA leaves P-256 sign 49% of its rate; the target is 50%",
        ),
        (
            "wrapped",
            {"curve": "Ed25519"},
            {"cycles_per_op": 2000},
            "a wrapped key adds 1500.0% to Ed25519 sign at a depth of 512; the limit is 10%, "
            "but the key unit's hashing alone takes 1,728 cycles",
        ),
    ],
)
def test_each_miss_has_its_line(results, section, chosen, changes, line):
    assert not list(targets.misses(results))
    assert list(targets.misses(changed(results, section, chosen, **changes))) == [line]


def test_the_manual_names_what_was_missed(results):
    assert "Missed" not in tables.blocks(results)["verdict"]
    verdict = tables.blocks(replace(results, empty_per_second=1))["verdict"]
    assert verdict.startswith("**Missed:** the queues carry 1 empty")
    assert "Every other target" in verdict


def test_a_miss_fails_the_benchmark_and_keeps_its_results(results, tmp_path):
    slow = replace(results, empty_per_second=1_999_999)
    with pytest.raises(SystemExit, match=r"^Missed: the queues carry 1,999,999 empty requests"):
        acorn.report(slow, tmp_path / "bench.json", tmp_path / "bench.svg")
    assert Results.load(tmp_path / "bench.json") == slow
    assert ElementTree.parse(tmp_path / "bench.svg").getroot().tag.endswith("svg")


def test_the_manual_has_a_place_for_every_block(results, tmp_path):
    pages = [tmp_path / "performance.md", tmp_path / "README.md"]
    shutil.copy(ROOT / "docs/performance.md", tmp_path)
    shutil.copy(ROOT / "README.md", tmp_path)
    before = "".join(page.read_text() for page in pages)
    publish.publish(results, ROUTED, tmp_path / "plot.svg", pages)
    after = "".join(page.read_text() for page in pages)

    for block in (*tables.blocks(results).values(), headline.block(results, ROUTED)):
        assert after.count(block) == 1
    assert "](plot.svg)" in after
    marked = re.compile(r"<!-- bench:.*?<!-- /bench -->", re.DOTALL)
    assert marked.split(after) == marked.split(before)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("No block.\n", "each block needs"),
        ("<!-- bench:mix -->\nProse.\n<!-- bench:flood -->\n<!-- /bench -->\n", "each block needs"),
        ("<!-- bench:power -->\n<!-- /bench -->\n", "no block named 'power'"),
    ],
)
def test_a_page_with_wrong_markers_changes_nothing(results, tmp_path, text, cause):
    pages = {
        tmp_path / "good.md": "<!-- bench:mix -->\n<!-- /bench -->\n",
        tmp_path / "bad.md": text,
    }
    for page, content in pages.items():
        page.write_text(content)
    with pytest.raises(SystemExit, match=f"bad.md: .*{cause}"):
        publish.publish(results, ROUTED, tmp_path / "plot.svg", list(pages))
    assert {page: page.read_text() for page in tmp_path.iterdir()} == pages
