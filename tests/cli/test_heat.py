"""The card's sensors in each report, and how it sheds load."""

import json
import subprocess

import pytest

from gateware.contract import Status
from tests.card.rig import SENSORS, Channel, keygen, public_key, record
from tests.cli.doctor import Report
from tests.cli.metrics import metrics
from tests.cli.nobody import card_and_nobody
from tests.cli.user import ECCP, User
from tests.support.card import SimulatedCard

STEP_CELSIUS = 504 / 4096


@pytest.fixture
def log(tmp_path):
    return tmp_path / "log"


@pytest.fixture
def own(socket_paths, log):
    with log.open("w") as file, SimulatedCard(next(socket_paths), log=file) as card:
        yield card


def heat_of(card):
    stats = card.stats()
    return stats["shedding"], stats["sheddings"]


def test_it_sheds_from_80_degrees_until_it_is_below_75(own):
    course = {79: (False, 0), 80: (True, 1), 75: (True, 1), 74: (False, 1), 78: (False, 1)}
    for celsius, expected in (course | {125: (True, 2), 0: (False, 2)}).items():
        own.inject(f"hot:{celsius}")
        assert heat_of(own) == expected
        assert own.stats()["junction_celsius"] == pytest.approx(celsius, abs=STEP_CELSIUS)


def test_a_sensor_that_has_not_converted_raises_no_alarm(own):
    own.inject("unconverted")
    stats = own.stats()
    assert (stats["junction_celsius"], stats["shedding"], stats["sheddings"]) == (None, False, 0)
    assert "supply_volts" not in stats
    assert b"eccp_card_temperature_celsius{" not in User(own).eccp("stats --prometheus")


def test_shedding_rests_the_multipliers_and_loses_nothing(own, log):
    def products_per_cycle():
        (row,) = json.loads(User(own).eccp("speed --curve P-192 --op sign --count 16 --json"))
        return row["products_per_op"] / row["cycles_per_op"]

    for _ in range(2):
        own.inject("hot")
        hot = products_per_cycle()
        own.inject("cooled")
        assert hot < products_per_cycle() / 4
    assert (own.counts().sign, own.stats()["resets"], heat_of(own)) == (4 * 16, 0, (False, 2))
    assert [line for line in log.read_text().splitlines() if "injecting" not in line] == [
        "eccp-sim: too hot: shedding load from 80 C, until below 75 C"
    ]


def test_a_hot_card_serves_its_queues_in_turn(socket_paths, tmp_path):
    trace, keys, lone_key = tmp_path / "trace", range(1, 9), 99
    with SimulatedCard(next(socket_paths), "--trace", trace) as card:
        card.inject("hot")
        flood, lone = Channel.connect(card.path), Channel.connect(card.path)
        with flood.socket, lone.socket:
            assert heat_of(card) == (True, 1)
            card.freeze()
            flood.send([keygen(key, key) for key in keys])
            lone.send([keygen(lone_key, lone_key)])
            card.thaw()
            answers = flood.receive(len(keys)) + lone.receive(1)
    assert all(each.body[:64] == public_key(each.tag) for each in answers)
    seen = trace.read_text()
    order = sorted([*keys, lone_key], key=lambda key: seen.index(public_key(key).hex()))
    assert order.index(lone_key) < len(keys) // 2


@pytest.mark.soak_only
def test_a_hot_card_passes_its_whole_self_test_beside_rsa(own):
    own.inject("hot")
    rsa = [ECCP, "speed", "--curve", "RSA-4096", "--count", "2"]
    with subprocess.Popen(rsa, env=own.env, stdout=subprocess.DEVNULL) as load:
        User(own).eccp("selftest --curve P-256")
    assert (load.returncode, own.stats()["resets"]) == (0, 0)


def test_the_metrics_and_the_doctor_say_so(own):
    user, labels = User(own), f'{{path="{own.path}"}}'

    def doctor():
        return Report.of(user.run("doctor --json --only card", program=ECCP))

    own.inject("hot:90")
    samples = metrics(user.eccp("stats --prometheus"))
    assert samples[f"eccp_card_temperature_celsius{labels}"] == pytest.approx(90, abs=0.2)
    assert samples[f"eccp_card_shedding{labels}"] == 1
    assert samples[f"eccp_card_sheddings_total{labels}"] == 1
    doctor().says("note", "is too hot, at 90 C. It works slowly until it is below 75 C")
    own.inject("cooled")
    doctor().says("note", "has been too hot")


def test_only_an_administrator_gets_the_supplies():
    with card_and_nobody() as (card, as_nobody):
        supplies = {"vccint": 0.99, "vccaux": 1.8, "vccbram": 1.01}
        assert card.stats()["supply_volts"] == pytest.approx(supplies, abs=0.002)
        exported = User(card).eccp("stats --prometheus")
        assert b"temperature" in exported and b"volt" not in exported and b"vcc" not in exported

        (stats,) = json.loads(as_nobody("stats --json").stdout)
        assert stats["junction_celsius"] == pytest.approx(45, abs=STEP_CELSIUS)
        assert "supply_volts" not in stats


def test_a_malformed_query_is_refused(card):
    channel = Channel.connect(card.path)
    with channel.socket:
        assert channel.ask(record(SENSORS, body=b"x")).status == Status.BAD_RECORD
