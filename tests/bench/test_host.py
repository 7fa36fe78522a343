"""The host's benchmark: its arithmetic on invented times, and its callers on the simulated card."""

import shutil
from collections import Counter
from dataclasses import replace

import pytest

from tests.support.card import BUILD, ROOT
from userspace.bench.host import compare, publish, servers, tables
from userspace.bench.host.callers import Evp, Libeccp
from userspace.bench.host.fairness import CONTESTS
from userspace.bench.host.results import Comparison, Fairness, Results, Series
from userspace.bench.host.rows import ROWS, is_chosen
from userspace.bench.host.servers import Handshakes, Haproxy, Nginx
from userspace.bench.host.stage import staged
from userspace.bench.host.tree import Tree

BASELINE = Series(10, [10, 100, 20, 40, 50], [1] * 5)
CANDIDATE = Series(10, [5, 10, 8, 12, 10], [4, 4, 5, 9, 9], [0, 0.02, 0.05, 3, 9])
PAIRS = Comparison("a.b", "requests", ["A", "b"], CANDIDATE, BASELINE, 0.25)


@pytest.fixture
def results():
    comparisons = [
        replace(PAIRS, name=row.name, table=row.table, labels=[*row.labels], target=row.target)
        for row in ROWS
    ]
    fairness = [Fairness(contest.name, ["Card", "op"], [70, 100, 130]) for contest in CONTESTS]
    pace = {"profile": "acorn", "clock_hz": 200_000_000}
    return Results("a CPU", 2, "OpenSSL 3", pace, comparisons, fairness)


def test_a_share_is_the_median_of_the_pairs_and_not_the_ratio_of_medians():
    assert PAIRS.share == pytest.approx(0.3)
    assert PAIRS.quartiles == pytest.approx((0.2, 0.4))
    assert [replace(PAIRS, target=limit).met for limit in (0.25, 0.3, None)] == [False, True, None]


def test_a_row_says_whether_it_met_its_target_and_kept_the_pace():
    late = replace(
        PAIRS, candidate=replace(CANDIDATE, lateness=[0.5], keys_late_us=[1200]), target=0.5
    )
    *_, first, second = tables.costs("requests", [PAIRS, late], {}).replace(" ", "").splitlines()
    assert first == "|A|b|40.0|10.0|30.0%|20.0%to40.0%|25%,missed|200,000|board's|"
    assert second.endswith("|50%,met|200,000|50%late;keys1.2mslate|")


def test_a_starved_worker_misses_the_target(results):
    assert "|3|100|70.0%|130.0%|80%,missed|" in tables.fairness(results.fairness).replace(" ", "")


def test_results_come_back_from_json_and_fill_the_page(results, tmp_path):
    results.save(tmp_path / "json")
    assert Results.load(tmp_path / "json") == results
    page = tmp_path / "page.md"
    shutil.copy(ROOT / "docs/host-cost.md", page)
    publish.publish(results, page)
    assert all(block in page.read_text() for block in tables.blocks(results).values())
    with pytest.raises(SystemExit, match="without ROWS"):
        publish.publish(replace(results, comparisons=results.comparisons[1:]), page)


def test_only_loading_is_held_to_an_earlier_run(results):
    changed = {row.name: row.after(results).target for row in ROWS if row.after(results) != row}
    assert changed == pytest.approx({"loading.provider": 0.4, "loading.engine": 0.4})


def test_patterns_choose_rows_by_their_words():
    chosen = [row.name for row in ROWS if is_chosen(row.name, ["async.engine.sign", "channels"])]
    assert chosen == ["async.sign.engine", "channels.sign"]
    assert len({row.name for row in ROWS}) == len(ROWS)


@pytest.mark.parametrize("change", [{"sign": -1}, {"ecdh": 1}, {"verify": 1}, {"keygen": -6}])
def test_counters_that_do_not_fit_fail_the_run(change):
    """Five keys were made ahead."""
    counted, wanted = Counter(sign=30, ecdh=30, keygen=35), Counter(sign=30, ecdh=30, keygen=30)
    compare.check_counters(counted, wanted)
    counted.update(change)
    with pytest.raises(SystemExit, match="the card counted"):
        compare.check_counters(counted, wanted)


@pytest.mark.parametrize(
    "caller",
    [
        Libeccp("verify", "P-256", depth=2, idle_channels=2, count=3),
        Evp("sign", "P-256", "engine", jobs=2, count=3),
        Evp("ecdh", "X25519", "provider", count=1),
        Handshakes(Haproxy, "X25519", "P-256", "provider", count=2),
        Handshakes(Nginx, "X25519", "P-256", "provider", plain=True, count=1),
    ],
    ids=lambda caller: type(caller).__name__,
)
def test_a_caller_gives_the_card_the_work_that_it_claims(caller, monkeypatch):
    monkeypatch.setattr(servers, "LEAD_IN_PER_WORKER", 2)
    with staged(Tree(BUILD), [BUILD / "bin/eccp-sim"]) as stage, caller.start(stage) as started:
        started.round(1)
        warm = stage.completed()
        count = started.lead_in() + caller.count
        spent = started.round(caller.count)
        assert stage.completed() - warm == dict.fromkeys(caller.offloads, count)
    assert 0 < spent.cpu < spent.wall
