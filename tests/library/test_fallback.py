"""libeccp's software fallback. The library reads its cards at load, so each test has a process."""

import multiprocessing
import os
import subprocess
from concurrent.futures import ProcessPoolExecutor

import pytest

from gateware.contract import Op, Status
from gateware.contract.curves import P192
from tests.support.card import BUILD, environment
from tests.support.libeccp import Call, Library
from tests.support.records import set_field
from tests.support.relay import Relay
from tests.vectors.test_vectors import SUITES, sample

ABSENT = "/nonexistent/card"
FORKS = 8
SIGN = Call("sign", P192, (b"key", b"digest"))


def signatures_counted(library, process=0):
    """On a card, and in software."""
    usage = library.usage(process)
    return usage.on_card[Op.SIGN], usage.in_software[Op.SIGN]


def load_and_call(function, device, *arguments):
    library = Library(device)
    library.c.eccp_set_fallback(1)
    return function(library, *arguments)


def with_fallback(function, device, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(load_and_call, function, str(device), *arguments).result()


def run_and_count(library, calls):
    return [outcome.status for outcome in library.run(calls)], signatures_counted(library)


def test_software_gives_the_published_answers(soak):
    cases = [
        case
        for load, _ in SUITES.values()
        for case in (load() if soak else sample(list(load())))
        if isinstance(case.request, Call)
    ]
    functions = {case.request.function for case in cases}
    assert functions >= {"sign_deterministic", "verify", "public_key", "ecdh"}
    outcomes = with_fallback(Library.run, ABSENT, [case.request for case in cases])
    pairs = zip(cases, outcomes, strict=True)
    assert [case.name for case, outcome in pairs if not case.expect.allows(outcome)] == []


def test_a_healthy_card_leaves_nothing_to_software(card):
    calls = [SIGN, Call("sign", P192, (b"\0", b"digest"))]
    assert with_fallback(run_and_count, card.path, calls) == (["OK", "BAD_KEY"], (1, 0))


@pytest.mark.parametrize("status", [Status.FAULT, Status.UNSUPPORTED], ids=lambda s: s.name)
def test_software_takes_over_what_a_card_fails_at(card, socket_paths, status):
    def fail(completion):
        set_field(completion, "status", status)

    with Relay(next(socket_paths), card, on_completion=fail, reseal=True) as relay:
        assert with_fallback(run_and_count, relay.path, [SIGN]) == (["OK"], (0, 1))


def count_across_a_fork(library):
    library.run([SIGN] * 3)
    if (child := os.fork()) == 0:
        library.run([SIGN])
        counts = signatures_counted(library), signatures_counted(library, os.getppid())
        os._exit(counts != ((0, 1), (0, 3)))
    return os.waitpid(child, 0)[1], signatures_counted(library)


def test_a_child_counts_for_itself_and_can_read_its_parent():
    assert with_fallback(count_across_a_fork, ABSENT) == (0, (0, 3))


def sign_across_forks(library):
    """The parent signs first, so its children inherit a generator that is already seeded."""
    outcomes = library.run([SIGN])
    reader, writer = multiprocessing.Pipe()
    for _ in range(FORKS):
        if (child := os.fork()) == 0:
            writer.send(library.run([SIGN]))
            os._exit(0)
        outcomes += reader.recv()
        os.waitpid(child, 0)
    return outcomes + library.run([SIGN])


def test_software_repeats_no_nonce_across_forks():
    outcomes = with_fallback(sign_across_forks, ABSENT)
    assert {outcome.status for outcome in outcomes} == {"OK"}
    assert len({outcome.result[: len(outcome.result) // 2] for outcome in outcomes}) == FORKS + 2


def test_the_command_never_falls_back(tmp_path):
    done = subprocess.run(
        [BUILD / "bin/eccp", "keygen", "--out", tmp_path / "key"],
        env={**environment(ABSENT), "ECCP_FALLBACK": "on"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 2
    assert ABSENT in done.stderr
