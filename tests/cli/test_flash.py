"""eccp flash, on the simulated flash. A model of the FPGA judges what would boot from it."""

import json
import os
import pty
import re
import signal
import struct
import subprocess
from contextlib import contextmanager
from itertools import count, pairwise
from pathlib import Path

import pytest

from gateware.contract import Status
from tests.card.rig import FLASH, Channel, record
from tests.cli.doctor import Report
from tests.cli.nobody import card_and_nobody
from tests.cli.user import ECCP, User
from tests.support.bitstreams import (
    ERASED,
    FALLBACK,
    UPDATE,
    XC7A100T,
    Boot,
    Command,
    bit_file,
    boot,
    factory_image,
    from_vivado,
    stream,
)
from tests.support.card import SimulatedCard
from tests.support.waiting import wait_until

FACTORY, OLD, NEW = 0xFAC7041, 0x01D01D0, 0xB1B1B1B
RUNS_FALLBACK, RUNS_OLD, RUNS_NEW = Boot(FALLBACK | FACTORY), Boot(UPDATE | OLD), Boot(UPDATE | NEW)
SECTOR, SLOT, MEGABYTE = 0x10000, 0x20000, 1 << 20
NEW_STREAM = stream(UPDATE | NEW)
LONG = 10_000  # words that take the simulator half a minute
FLASH_FILE = Path("flash")

# From driver/uapi/eccp_channel.h.
BEGIN, WRITING, SUPERSEDED = 0, 1, 8
PROGRESS = struct.Struct("<QIIII8x")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("new.bit").write_bytes(bit_file(NEW_STREAM))


@pytest.fixture
def board(socket_paths):
    @contextmanager
    def with_flash(contents, *options):
        FLASH_FILE.write_bytes(contents)
        path, quiet = next(socket_paths), subprocess.DEVNULL
        with SimulatedCard(path, "--flash", FLASH_FILE, *options, log=quiet) as card:
            yield card, User(card)

    return with_flash


@pytest.fixture(scope="module")
def updated(socket_paths, tmp_path_factory):
    """A flash that has had one update."""
    flash, image = (tmp_path_factory.mktemp("updated") / name for name in ("flash", "old.bit"))
    flash.write_bytes(factory_image(FACTORY))
    image.write_bytes(bit_file(stream(UPDATE | OLD)))
    with SimulatedCard(next(socket_paths), "--flash", flash) as card:
        User(card).eccp(f"flash {image}")
    return flash.read_bytes()


def boots():
    """Every test that looks also finds the label and the fallback image untouched."""
    flash, factory = FLASH_FILE.read_bytes(), factory_image(FACTORY)
    assert flash[SECTOR:SLOT].rstrip(ERASED) == factory[SECTOR:].rstrip(ERASED)
    return boot(flash)


def flipped(data, bit):
    return (int.from_bytes(data, "little") ^ 1 << bit).to_bytes(len(data), "little")


def test_the_model_boots_what_vivado_made():
    made = from_vivado("xc7a100tcsg324")
    assert boot(made, XC7A100T) == Boot(0)
    assert boot(made) is None


def test_an_update_replaces_the_last(board, updated):
    assert boot(factory_image(FACTORY)) == RUNS_FALLBACK
    assert boot(updated) == RUNS_OLD
    with board(updated) as (_, user):
        assert b"wrote and verified the build b1b1b1b" in user.eccp("flash new.bit")
    assert boots() == RUNS_NEW
    assert FLASH_FILE.read_bytes()[SLOT:].strip(ERASED) == NEW_STREAM.strip(ERASED)


def test_an_update_that_decays_gives_way_to_the_fallback(updated):
    fallen_back = Boot(FALLBACK | FACTORY, after_error=True)
    assert boot(flipped(updated, 8 * (SLOT + 450))) == fallen_back
    assert boot(updated[:SLOT]) == fallen_back


def on_the_way(before, after, draw):
    """Flashes in which only some of the bits have changed: one, a few, most, or all but one."""
    before = before.ljust(len(after), ERASED)
    changes = [(at, old ^ after[at]) for at, old in enumerate(before) if old != after[at]]
    bits = [(at, 1 << bit) for at, change in changes for bit in range(8) if change >> bit & 1]
    for number in 1, 2, len(bits) // 8, len(bits) - 1:
        flash = bytearray(before)
        for at, bit in draw.sample(bits, number):
            flash[at] ^= bit
        yield flash


def test_a_power_cut_at_any_step_leaves_a_card_that_boots(board, updated, draw, soak):
    """It never takes an error to get there, so none of this rests on the FPGA's own fallback."""
    flashes, booted = [], []
    for steps in count():
        with board(updated) as (card, user):
            card.inject(f"power-cut:{steps}")
            done = user.run("flash new.bit", program=ECCP)
        flashes.append(FLASH_FILE.read_bytes())
        booted.append(boots())
        if done.returncode == 0:
            break
        assert b"card 0: the card did not finish" in done.stderr

    assert steps == 2 * 7  # the switch, a sector and two pages; the jump's sector, it, the switch
    assert booted == [RUNS_OLD, *[RUNS_FALLBACK] * (steps - 1), RUNS_NEW]
    for before, after in pairwise(flashes[::2]):
        assert {boot(each) for each in on_the_way(before, after, draw)} == {RUNS_FALLBACK}

    half_erased_jump = flashes[9]
    for flash in flashes if soak else [half_erased_jump]:
        with board(flash) as (_, user):
            user.eccp("flash new.bit", program=ECCP)
        assert boots() == RUNS_NEW


def test_requests_are_served_meanwhile_and_ctrl_c_is_safe(board, updated):
    Path("long.bit").write_bytes(bit_file(stream(UPDATE | 1, frame_words=LONG)))
    command = ["env", "--default-signal=INT", ECCP, "flash", "long.bit"]
    with board(updated) as (card, user):
        with subprocess.Popen(command, env=user.env) as flashing:
            try:
                wait_until(lambda: FLASH_FILE.read_bytes()[SLOT:] != updated[SLOT:])
                user.eccp("speed --curve P-192 --op sign --count 4", program=ECCP)
            finally:
                flashing.send_signal(signal.SIGINT)
        assert flashing.returncode == -signal.SIGINT
        assert (card.counts().sign, card.stats()["resets"]) == (4, 0)
        assert boots() == RUNS_FALLBACK
        user.eccp("flash new.bit", program=ECCP)
    assert boots() == RUNS_NEW


def test_a_terminal_shows_progress(board, updated):
    long = stream(UPDATE | 1, frame_words=LONG)
    Path("long.bit").write_bytes(bit_file(long))
    screen, terminal = pty.openpty()
    command = [ECCP, "flash", "long.bit"]
    with (
        board(updated) as (_, user),
        subprocess.Popen(command, env=user.env, stderr=terminal) as flashing,
    ):
        os.close(terminal)
        shown = b""
        while b" bytes" not in shown:
            shown += os.read(screen, 1024)
        flashing.terminate()
    os.close(screen)
    done, total = map(int, re.search(rb"Writing: (\d+) of (\d+) bytes", shown).groups())
    assert done < total == len(long)


def test_of_two_updates_at_once_the_later_wins(board, updated):
    Path("long.bit").write_bytes(bit_file(stream(UPDATE | 1, frame_words=LONG)))
    command = [ECCP, "flash", "long.bit"]
    with (
        board(updated) as (_, user),
        subprocess.Popen(command, env=user.env, stderr=subprocess.PIPE) as earlier,
    ):
        wait_until(lambda: FLASH_FILE.read_bytes()[SLOT:] != updated[SLOT:])
        user.eccp("flash new.bit", program=ECCP)
        assert b"another update" in earlier.stderr.read()
    assert (earlier.returncode, boots()) == (2, RUNS_NEW)


@pytest.mark.soak_only
def test_a_reset_of_the_card_ends_the_update(board, updated):
    Path("long.bit").write_bytes(bit_file(stream(UPDATE | 1, frame_words=LONG)))
    command = [ECCP, "flash", "long.bit"]
    with board(updated) as (card, user):
        with subprocess.Popen(command, env=user.env, stderr=subprocess.PIPE) as flashing:
            wait_until(lambda: FLASH_FILE.read_bytes()[SLOT:] != updated[SLOT:])
            card.inject("reset")
            user.run("random --bytes 1", program=ECCP)  # the driver finds the card reset
            assert b"until an update succeeds" in flashing.stderr.read()
        assert (flashing.returncode, boots()) == (2, RUNS_FALLBACK)
        user.eccp("flash new.bit", program=ECCP)
    assert boots() == RUNS_NEW


def test_the_driver_takes_only_the_page_that_it_asked_for(board, updated):
    def step(state, offset, session=1, length=600):
        body = PROGRESS.pack(session, length, state, offset, 0) + bytes(256)
        answer = channel.ask(record(FLASH, body=body))
        assert answer.status == Status.OK
        return PROGRESS.unpack(answer.body)[2:4]

    with board(updated) as (card, _):
        channel = Channel.connect(card.path)
        with channel.socket:
            assert step(WRITING, 0, session=0) == (SUPERSEDED, 0)
            assert step(BEGIN, 1) == (WRITING, 0)
            assert step(WRITING, 0, session=2) == (SUPERSEDED, 0)
            for offset in 256, (1 << 32) - SECTOR:
                assert step(WRITING, offset) == (WRITING, 0)
            assert channel.ask(record(FLASH)).status == Status.BAD_RECORD
    assert FLASH_FILE.read_bytes() == updated


@pytest.mark.parametrize(
    ("fault", "cause", "then"),
    [
        ("worn-flash", "does not hold what was written", RUNS_FALLBACK),
        ("protected-flash", "write-protected", RUNS_OLD),
    ],
)
def test_a_bad_flash_gets_no_switch_to_the_update(board, updated, fault, cause, then):
    with board(updated) as (card, user):
        card.inject(fault)
        done = user.run("flash new.bit")
    assert done.returncode == 2 and cause in done.stderr.decode()
    assert boots() == then


def test_the_update_may_lie_past_16_megabytes(board):
    with board(factory_image(FACTORY, slot=16 * MEGABYTE)) as (_, user):
        user.eccp("flash new.bit")
    assert boot(FLASH_FILE.read_bytes()) == RUNS_NEW


@pytest.mark.soak_only
def test_an_update_of_several_sectors(board):
    slot, long = 16 * MEGABYTE - SECTOR, stream(UPDATE | NEW, frame_words=SECTOR // 4)
    Path("long.bit").write_bytes(bit_file(long))
    with board(factory_image(FACTORY, slot).ljust(slot + 3 * SECTOR, b"\0")) as (_, user):
        user.eccp("flash long.bit", program=ECCP)
    flash = FLASH_FILE.read_bytes()
    assert boot(flash) == RUNS_NEW
    assert flash[slot - 1] == flash[slot + 2 * SECTOR] == 0


@pytest.mark.parametrize(
    ("flash", "options", "cause"),
    [
        (b"", (), "first program eccp_factory.bin"),
        (stream(UPDATE | OLD, frame_words=SECTOR // 4), (), "holds no fallback image"),
        (flipped(factory_image(FACTORY, 3 * SECTOR), 8 * (SECTOR + 5)), (), "no fallback image"),
        (factory_image(FACTORY, slot=SECTOR), (), "no fallback image"),
        (factory_image(FACTORY, slot=32 * MEGABYTE), (), "does not fit"),
        (factory_image(FACTORY, slot=16 * MEGABYTE), ("--flash-megabytes", "16"), "does not fit"),
    ],
    ids=["empty", "one image", "flipped label", "label in the slot", "full", "small"],
)
def test_a_flash_with_no_place_for_it_is_left_alone(board, flash, options, cause):
    with board(flash, *options) as (_, user):
        user.fails("flash new.bit", cause)


def test_a_wrong_file_is_refused(board, updated):
    whole, made = bit_file(NEW_STREAM), from_vivado("xc7a200tsbg484")
    refusals = [
        (b"", "not a .bit file"),
        (NEW_STREAM, "not a .bit file"),
        (factory_image(FACTORY), "not a .bit file"),
        *((whole[:size], "is truncated") for size in (14, 40, len(whole) // 2, len(whole) - 1)),
        (whole + b"\0", "is corrupt"),
        (bit_file(NEW_STREAM[:-12]), "is corrupt"),
        (bit_file(NEW_STREAM[:-20] + NEW_STREAM[-12:]), "is corrupt"),  # with no CRC
        (bit_file(flipped(NEW_STREAM, 8 * 200)), "is corrupt"),
        (
            bit_file(stream(UPDATE | NEW, idcode=XC7A100T)),
            "XC7A100T, but card 0 has an XC7A200T",
        ),
        (from_vivado("xc7a35tcpg236"), "is for the FPGA with the IDCODE 0x0362d093"),
        (made, "not an eccp update image"),
        (flipped(made, 4 * len(made)), "is corrupt"),
        (bit_file(NEW_STREAM, design="blinky"), "not an eccp update image"),
        (bit_file(stream(FALLBACK | NEW)), "not an eccp update image"),
        (bit_file(stream(UPDATE | NEW, read=0x26B)), "not an eccp update image"),
        (bit_file(stream(UPDATE | NEW, commands=[Command.IPROG])), "not an eccp update image"),
    ]
    with board(updated) as (_, user):
        for contents, cause in refusals:
            Path("wrong.bit").write_bytes(contents)
            user.fails("flash wrong.bit", cause)
        user.fails("flash /dev/zero", "larger than any card's flash")
        user.fails("flash absent.bit", "No such file")


def test_only_an_administrator_may(updated):
    FLASH_FILE.write_bytes(updated)
    with card_and_nobody("new.bit", options=("--flash", FLASH_FILE)) as (_, as_nobody):
        done = as_nobody("flash new.bit")
    assert done.returncode == 2 and "only an administrator may" in done.stderr
    assert FLASH_FILE.read_bytes() == updated


def test_with_several_cards_one_is_named(board, card):
    with board(b"") as (own, user):
        user.env["ECCP_DEVICE"] = f"{card.path},{own.path}"
        user.fails("flash new.bit", "choose one with --card")
        user.fails("flash --card 1 new.bit", "card 1: the flash holds no fallback image")


def test_the_u250_refuses(board):
    with board(b"", "--profile", "small-u250") as (_, user):
        user.fails("flash new.bit", "program it over JTAG")


def test_list_and_the_doctor_say_what_runs(board, card):
    def running(user):
        (listed,) = json.loads(user.eccp("list --json"))
        return listed["build"], listed["fallback_image"]

    assert running(User(card)) == (None, False)
    with board(b"", "--usr-access", f"{FALLBACK | FACTORY:x}") as (own, user):
        assert running(user) == ("fac7041", True)
        report = Report.of(user.run("doctor --json --only card", program=ECCP))
        assert report.says("note", "fallback image") == ["sudo eccp flash eccp_card.bit"]

        own.inject(f"reloaded:{UPDATE | OLD}")
        user.run("random --bytes 1")  # the driver finds the card reset
        assert running(user) == ("01d01d0", False)
