"""Programs that call libcrypto: jobs, forks and many keys."""

import signal
import subprocess
import time

import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, load_der_private_key

from tests.openssl.installation import with_eccp
from tests.openssl.material import (
    new_key,
    private_bytes,
    save_key,
    save_wrapped_key,
    verified_messages,
)
from tests.support.card import PATIENCE_SECONDS, Counts

KEY = new_key("P-192")
MORE_THAN_A_CHANNEL_HOLDS = 560


@pytest.fixture
def key_file(tmp_path):
    return save_key(tmp_path / "key", KEY)


def run_on_frozen_card(openssl, card, *arguments, seconds=0):
    """The card answers nothing until `seconds` after the scenario says that it is waiting."""
    card.process.send_signal(signal.SIGSTOP)
    command = openssl.client_command(*arguments)
    with subprocess.Popen(command, env=openssl.env, stdout=subprocess.PIPE, text=True) as client:
        try:
            assert client.stdout.readline() == "waiting\n"
            time.sleep(seconds)
            card.process.send_signal(signal.SIGCONT)
            output, _ = client.communicate(timeout=PATIENCE_SECONDS)
        finally:
            client.kill()
    assert client.returncode == 0
    return output.splitlines()


def test_one_thread_overfills_the_card_with_p192_and_p521_interleaved(
    module, spare_card, key_file, tmp_path
):
    wide_key = new_key("P-521")
    count = MORE_THAN_A_CHANNEL_HOLDS
    arguments = ("crowd", key_file, save_key(tmp_path / "wide", wide_key), count)
    lines = run_on_frozen_card(with_eccp(module, spare_card.path), spare_card, *arguments)
    assert verified_messages(lines, lambda n: wide_key if n % 16 == 1 else KEY) == [*range(count)]
    assert spare_card.counts() == Counts(sign=count)


def test_jobs_pause_for_ed25519_and_in_the_soak_for_rsa(keyed_card, tmp_path, soak):
    """Each pair is a plain key and a wrapped one."""
    openssl = with_eccp("provider", keyed_card.path).with_env(ECCP_PLAIN_RSA="card")
    for pair in [("Ed25519", "Ed25519"), *[("RSA-2048", "RSA-3072")] * soak]:
        keys = [new_key(kind) for kind in pair]
        files = save_key(tmp_path / "key", keys[0]), save_wrapped_key(tmp_path / "blob", keys[1])
        before = keyed_card.counts()
        lines = run_on_frozen_card(openssl, keyed_card, "crowd", *files, 2)
        assert verified_messages(lines, keys.__getitem__) == [0, 1]
        assert keyed_card.counts() - before == Counts(sign=2)


def test_a_completion_whose_job_is_gone_touches_nothing(module, spare_card, key_file):
    # OpenSSL has no way to free a paused job, so those do leak.
    openssl = with_eccp(module, spare_card.path).sanitized().with_env(ASAN_OPTIONS="detect_leaks=0")
    lines = run_on_frozen_card(openssl, spare_card, "abandon", key_file, 8)
    assert verified_messages(lines, lambda _: KEY) == [*range(8, 16)]
    assert spare_card.counts() == Counts(sign=16)


@pytest.mark.parametrize("how", ["no_job", "no_context", "no_descriptor", "blocked"])
def test_a_request_that_cannot_pause_sleeps(spare_card, key_file, tmp_path, how):
    openssl = with_eccp("provider", spare_card.path)
    openssl = openssl.with_settings(tmp_path / "openssl.cnf", "connect_early = on")
    lines = run_on_frozen_card(openssl, spare_card, "unpausable", key_file, how, seconds=1)
    assert verified_messages(lines, lambda _: KEY) == [0]
    assert spare_card.counts() == Counts(sign=1)


def test_a_fork_after_first_use_and_a_fork_of_that_fork(openssl, card, key_file):
    before = card.counts()
    assert verified_messages(openssl.client("forks", key_file), lambda _: KEY) == [0, 0, 0, 1, 2, 3]
    assert card.counts() - before == Counts(sign=6)


def test_keys_that_are_made_ahead_are_right_and_never_shared_with_a_child(module, spare_card):
    # A child cannot free a request that the parent's thread was just freeing.
    openssl = with_eccp(module, spare_card.path).sanitized().with_env(ASAN_OPTIONS="detect_leaks=0")
    lines = openssl.client("key_stream", 40, 4)
    keys = [load_der_private_key(bytes.fromhex(line), None).private_numbers() for line in lines]
    assert len({key.private_value for key in keys}) == 40 + 2 * 4
    for key in keys:
        derived = ec.derive_private_key(key.private_value, ec.SECP192R1())
        assert derived.private_numbers() == key
    assert spare_card.counts().keygen > len(keys)


def test_a_child_can_use_the_wait_context_of_its_parent(openssl, card, key_file):
    before = card.counts()
    lines = openssl.sanitized().client("inherited_context", key_file)
    assert verified_messages(lines, lambda _: KEY) == [0, 1, 2]
    assert card.counts() - before == Counts(sign=3)


def test_contexts_can_be_copied_and_restarted(openssl, card, key_file):
    before = card.counts()
    lines = openssl.sanitized().client("contexts", key_file)
    assert verified_messages(lines, lambda _: KEY) == [2, 10, 11]
    assert card.counts() - before == Counts(sign=3)


@pytest.fixture(scope="module")
def many_keys():
    return [new_key("P-256") for _ in range(20_000)]


def test_twenty_thousand_keys_in_one_process(openssl, card, many_keys, tmp_path):
    path = tmp_path / "keys"
    path.write_bytes(b"".join(private_bytes(key, Encoding.DER) for key in many_keys))
    stride = 6666
    before = card.counts()
    lines = openssl.client("many_keys", path, len(many_keys), stride)
    assert verified_messages(lines, many_keys.__getitem__) == [*range(0, len(many_keys), stride)]
    assert card.counts() - before == Counts(sign=4)
