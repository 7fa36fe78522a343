"""Loading, erasing, rotating and sealing a card's wrapping key."""

import configparser
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.cli.keys import (
    ID_A,
    ID_B,
    LOCKED,
    PASSPHRASE,
    A,
    assert_signs,
    blob_in,
    load,
    loaded,
    plain_key,
    use_cards,
)
from tests.cli.nobody import card_and_nobody
from tests.cli.user import ECCP, User, assert_dumps_no_core
from tests.support import wrapping, wrapping_key_file
from tests.support.card import BUILD, ROOT

SIGN = "sign --key wrapped.pem --out sig message"
UNIT = ROOT / "userspace/cli/wrapping_key/eccp-wrapping-key.service"


@pytest.fixture
def card(spare_card):
    return spare_card


def test_no_key_is_wrapped_before_a_wrapping_key_is_loaded(admin):
    assert loaded(admin) == [(None, None)]
    for line in ("keygen --wrapped --out new.pem", "wrap --key key.pem --out new.pem"):
        admin.fails(line, "no wrapping key loaded; run `eccp wrapping-key load FILE`")
    admin.fails("speed --wrapped", "no wrapping key loaded")


def test_a_key_works_after_a_power_cycle_and_on_a_second_card(admin, card, second_card):
    load(admin, "a.pem")
    admin.eccp("keygen --wrapped --out new.pem --pubout public.pem")
    card.stop()
    card.start()
    admin.fails("sign --key new.pem --out sig message", f"needs the wrapping key {ID_A}, but")

    use_cards(admin, card, second_card)
    load(admin, "--card 1 a.pem")
    assert loaded(admin) == [(None, None), (ID_A, None)]
    assert_signs(admin, second_card, "new.pem")
    assert load(admin, "a.pem").splitlines() == [
        f"card 0: loaded the wrapping key {ID_A}",
        f"card 1: already has the wrapping key {ID_A}",
    ]
    assert f"erased the wrapping key {ID_A}".encode() in admin.eccp("wrapping-key erase --card 1")
    assert_signs(admin, card, "new.pem")
    admin.eccp("wrapping-key erase")
    assert loaded(admin) == [(None, None)] * 2


@pytest.mark.parametrize(
    "line",
    [
        "wrapping-key new --out new.pem",
        "wrapping-key load a.pem",
        "wrapping-key retire b-after-a.pem --out new.pem",
        "wrapping-key seal a.pem --offer a.pem --out new.pem",
        "wrap --key key.pem --out new.pem",
        "keygen --out new.pem",
        "sign --key key.pem --out sig message",
        "derive --key key.pem --peer public.pem --out secret",
        "decrypt --key key.pem --out plaintext message",
    ],
)
def test_core_dumps_are_forbidden_before_a_passphrase_is_read(admin, line):
    os.mkfifo("pipe")
    command = [ECCP, *shlex.split(line), "--passphrase-file", "pipe"]
    with subprocess.Popen(command, env=admin.env) as process, open("pipe", "wb"):
        assert_dumps_no_core(process)


def test_a_failed_load_changes_no_card(admin, card, second_card):
    use_cards(admin, card, second_card)
    load(admin, "--card 1 a.pem")
    admin.fails(f"wrapping-key load {LOCKED} b.pem", f"card 1 has the wrapping key {ID_A}, and")
    for file in ("a.pem", "b-after-a.pem"):
        admin.fails(f"wrapping-key load --passphrase-file message {file}", "passphrase is wrong")
    assert loaded(admin) == [(None, None), (ID_A, None)]

    load(admin, "--card 0 b.pem")
    admin.fails("keygen --wrapped --out new.pem", "the cards' wrapping keys differ")
    assert f"card 1: dropped the wrapping key {ID_A}" in load(admin, "--replace b.pem")
    admin.fails(SIGN, f"it needs {ID_A}, but {card.path} has {ID_B}")


def test_a_card_that_is_down_keeps_no_other_from_loading(admin, card):
    admin.env["ECCP_DEVICE"] = f"absent.sock,{card.path}"
    done = admin.run(f"wrapping-key load {LOCKED} a.pem")
    assert done.returncode == 2
    assert b"card 0 cannot be reached" in done.stderr
    assert_signs(admin, card)


def test_a_key_signs_at_every_step_of_a_rotation(admin, card):
    shutil.copy("wrapped.pem", "forgotten.pem")
    load(admin, "a.pem")
    admin.eccp(f"wrapping-key new {LOCKED} --succeeds a.pem --out next.pem")
    current, previous = wrapping_key_file.read(Path("next.pem").read_bytes(), PASSPHRASE)
    new_id = wrapping.id_of(current).hex()
    assert previous == A != current

    assert "dropped" not in load(admin, "next.pem")
    assert loaded(admin) == [(new_id, ID_A)]
    assert_signs(admin, card)
    admin.fails(f"wrapping-key load {LOCKED} a.pem", "add --replace")

    assert f"moved to the wrapping key {new_id}".encode() in admin.eccp("rewrap wrapped.pem")
    assert blob_in("wrapped.pem") == wrapping.wrap(plain_key(), wrapping_key=current)
    assert_signs(admin, card)

    admin.eccp(f"wrapping-key retire {LOCKED} next.pem --out last.pem")
    assert f"dropped the wrapping key {ID_A}" in load(admin, "last.pem")
    assert loaded(admin) == [(new_id, None)]
    assert_signs(admin, card)
    admin.fails("rewrap forgotten.pem", f"it needs {ID_A}, but {card.path} has {new_id}")


def test_a_key_that_is_sealed_elsewhere_loads_without_a_passphrase(admin, card, second_card):
    def seal(key, offer):
        elsewhere = User(card)
        elsewhere.env |= {"ECCP_DEVICE": "absent.sock", "PASSPHRASE": PASSPHRASE}
        return elsewhere.eccp(f"wrapping-key seal {LOCKED} --offer {offer} --out sealed {key}")

    fingerprint = admin.eccp("wrapping-key offer --out offer").split()[-1]
    assert fingerprint in seal("a.pem", "offer")
    use_cards(admin, card, second_card)
    admin.fails("wrapping-key load sealed", "name it with --card")
    admin.fails("wrapping-key load sealed --card 1", "not sealed to this card's latest offer")
    use_cards(admin, card)
    assert b"loaded" in admin.eccp("wrapping-key load sealed")
    assert b"already has" in admin.eccp("wrapping-key load sealed")
    assert_signs(admin, card)

    seal("b-after-a.pem", "offer")
    admin.fails("wrapping-key load sealed", "not sealed to this card's latest offer")
    seal("b.pem", "offer")
    admin.fails("wrapping-key load sealed", "add --replace")
    assert loaded(admin) == [(ID_A, None)]


def test_an_ordinary_user_may_only_ask(admin):
    with card_and_nobody("a.pem", variables=[f"PASSPHRASE={PASSPHRASE}"]) as (card, as_nobody):
        use_cards(admin, card)
        load(admin, "a.pem")
        for line in (f"load {LOCKED} a.pem", "erase", "offer --out offer"):
            done = as_nobody(f"wrapping-key {line}")
            assert done.returncode == 2
            assert "only an administrator may" in done.stderr
        assert ID_A in as_nobody("wrapping-key status").stdout


def test_systemd_accepts_the_unit():
    env = os.environ | {"MANPATH": f"{BUILD}/share/man"}
    done = subprocess.run(["systemd-analyze", "verify", UNIT], env=env, capture_output=True)
    assert (done.returncode, done.stdout + done.stderr) == (0, b"")


def test_the_units_command_loads_the_key_with_a_credential(admin, tmp_path):
    unit = configparser.ConfigParser(interpolation=None)
    unit.read_string(UNIT.read_text().replace("\\\n", " "))
    variable, path = unit["Service"]["Environment"].split("=")
    assert path == unit["Unit"]["ConditionPathExists"]
    assert f"(default: {path})".encode() in admin.eccp("--help")

    Path(unit["Service"]["LoadCredentialEncrypted"]).write_text(PASSPHRASE)
    admin.env |= {
        variable: "b-after-a.pem",
        "CREDENTIALS_DIRECTORY": str(tmp_path),
        "PATH": f"{ECCP.parent}:{os.environ['PATH']}",
    }
    program, *arguments = shlex.split(unit["Service"]["ExecStart"].replace("$$", "$"))
    admin.eccp(shlex.join(arguments), program=program)
    assert loaded(admin) == [(ID_B, ID_A)]
