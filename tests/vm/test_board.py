"""The sensors through hwmon, and eccp flash, through the real driver."""

import json
import struct

import pytest

from tests.card.rig import SENSORS, record
from tests.support.bitstreams import FALLBACK, UPDATE, Boot, bit_file, boot, factory_image, stream
from tests.support.waiting import wait_until
from tests.vm import guest as guests
from tests.vm import inside
from tests.vm.device import Channel
from tests.vm.inside import MEMBER

CI_KERNELS = guests.CI_KERNELS[:1]
HWMON = "/sys/class/misc/eccp0/device/hwmon/hwmon*"


def files(guest, pattern, user=None):
    """Those that can be read."""
    lines = guest.run(f"cd {HWMON} && grep -H . {pattern}", user=user, check=False).stdout
    return dict(line.split(":") for line in lines.splitlines())


def supplies_in_a_record():
    channel = Channel.open()
    channel.write(record(SENSORS))
    (answer,) = channel.read()
    return struct.unpack_from("<24x3I", answer.body)


def test_hwmon(guest):
    readings = files(guest, "name *_*")
    numbers = {name: int(readings.pop(name)) for name in list(readings) if "input" in name}
    assert numbers == pytest.approx(
        {"temp1_input": 45_000, "in0_input": 990, "in1_input": 1800, "in2_input": 1010}, rel=0.003
    )
    assert readings == {
        "name": "eccp",
        "temp1_label": "junction",
        "temp1_max": "80000",
        "temp1_max_hyst": "75000",
        "temp1_max_alarm": "0",
        "temp1_crit": "85000",
        "in0_label": "vccint",
        "in1_label": "vccaux",
        "in2_label": "vccbram",
    }

    assert list(files(guest, "*_input", user=MEMBER)) == ["temp1_input"]
    assert guest.call(supplies_in_a_record) == (990, 1800, 1010)
    assert guest.call(supplies_in_a_record, user=MEMBER) == (0, 0, 0)

    guest.inject("unconverted")
    assert files(guest, "*_input *_alarm") == {"temp1_max_alarm": "0"}

    guest.inject("hot")
    try:
        assert files(guest, "temp1_max_alarm") == {"temp1_max_alarm": "1"}
        wait_until(lambda: "too hot: shedding load" in guest.run("dmesg").stdout)
        assert len(guest.take_warnings()) == 1
    finally:
        guest.inject("cooled")
    assert files(guest, "temp1_max_alarm") == {"temp1_max_alarm": "0"}


@pytest.mark.soak_only
def test_a_spell_that_was_over_before_the_driver_came_gets_no_line(guest):
    guest.inject("hot")
    assert files(guest, "temp1_max_alarm") == {"temp1_max_alarm": "1"}
    guest.run("rmmod eccp")
    guest.inject("cooled")
    guest.take_log()
    guest.load_driver()
    guest.run("sleep 2")  # the watchdog looks once a second
    assert guest.take_warnings() == []


@pytest.mark.soak_only
def test_flash(guest, tmp_path):
    flash = tmp_path / "flash"
    flash.write_bytes(factory_image(0x1111111))
    guest.write("/tmp/new.bit", bit_file(stream(UPDATE | 0x2222222)))
    guest.plug(1, "--flash", flash, "--usr-access", f"{FALLBACK | 0x1111111:x}")
    try:
        guest.call(inside.await_card, 1)
        listed = json.loads(guest.run("eccp list --json", user=MEMBER).stdout)[1]
        assert (listed["build"], listed["fallback_image"]) == ("1111111", True)

        refused = guest.run("eccp flash --card 1 /tmp/new.bit", user=MEMBER, check=False)
        assert "only an administrator may" in refused.stderr
        assert flash.read_bytes() == factory_image(0x1111111)

        guest.run("eccp flash --card 1 /tmp/new.bit")
        assert boot(flash.read_bytes()) == Boot(UPDATE | 0x2222222)
    finally:
        guest.unplug(1)
