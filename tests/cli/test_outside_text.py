"""Names and settings reach the terminal as text, never as commands to it."""

import json
import os
import re
from pathlib import Path

import pytest

CONTROLS = "\x1b\x07\r\x7f\x85\x9b\u061c\u200f\u2028\u202e\u2066"
NOT_UTF8 = os.fsdecode(b"\x9b\xc0\x9b\xed\xa0\x80\xf4\x90\x80\x80")
NAME = f"größe{CONTROLS}{NOT_UTF8}髙"


def assert_harmless(output):
    text = output.decode()
    assert not set(text) & set(CONTROLS)
    assert re.search("größe.*髙", text)


@pytest.mark.parametrize(
    "line",
    [
        "'{}'",
        "list '--{}'",
        "keygen --out new --curve '{}'",
        "sign --key '{}' --out sig message",
        "sign --key key.pem --out '{}/sig' message",
    ],
)
def test_an_argument(user, line):
    assert_harmless(user.run(line.format(NAME)).stderr)


@pytest.mark.parametrize(
    "line",
    [
        "list",
        "stats --json",
        "stats --prometheus",
        "stats --watch --count 1",
        "doctor --only card",
        "doctor --only card --json",
    ],
)
@pytest.mark.parametrize("present", [True, False])
def test_a_cards_path(user, card, line, present):
    if present:
        Path(NAME).symlink_to(card.path)
    user.env["ECCP_DEVICE"] = NAME
    done = user.run(line)
    assert_harmless(done.stdout + done.stderr)


def test_the_self_test(user, card):
    Path(NAME).symlink_to(card.path)
    user.env["ECCP_DEVICE"] = NAME
    assert_harmless(user.eccp("selftest"))


def test_json_keeps_the_exact_name(user, card):
    Path(CONTROLS).symlink_to(card.path)
    user.env["ECCP_DEVICE"] = CONTROLS
    report = user.eccp("list --json")
    assert report.isascii()
    assert json.loads(report)[0]["path"] == CONTROLS
