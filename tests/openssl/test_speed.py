"""`openssl speed`. What it reports must be on the card's counters."""

import re
import subprocess

import pytest

from tests.openssl.installation import (
    IS_VERSION_3,
    MODULES,
    PROGRAM,
    RELEASE,
    overlapped,
    with_eccp,
)
from tests.openssl.material import CURVE_NAMES

OPTIONS = {
    "engine": ["-engine", "eccp"],
    "provider": ["-provider", "eccp", "-provider", "default"],
}
REPORT = re.compile(r"Doing \d+ bits (sign|verify|) .* for 1s: (\d+) ")

# Before it starts its clock, `speed` tries each job's keys, one blocking call at a time.
HOURS = 4 * 3600


def speed(openssl, *arguments):
    """The operations that were done, by kind."""
    command = [PROGRAM, "speed", "-elapsed", "-seconds", "1", *map(str, arguments)]
    done = subprocess.run(command, env=openssl.env, capture_output=True, text=True, timeout=HOURS)
    assert done.returncode == 0, done.stderr
    assert not re.search("fail|error", done.stderr, re.IGNORECASE), done.stderr
    return {kind or "ecdh": int(count) for kind, count in REPORT.findall(done.stderr)}


def check_runs(card, runs):
    """Each run is a module, an algorithm and a number of jobs, which is 0 for blocking calls."""

    def run(module, algorithm, jobs):
        openssl = with_eccp(module, card.path).with_env(OPENSSL_CONF="/dev/null")
        counts = speed(openssl, *OPTIONS[module], *(["-async_jobs", jobs] * bool(jobs)), algorithm)
        assert set(counts) == ({"ecdh"} if "ecdh" in algorithm else {"sign", "verify"})
        assert min(counts.values()) >= 1
        return counts

    before = card.counts()
    reports = overlapped(lambda arguments: run(*arguments), runs)
    done = card.counts() - before
    for kind in {kind for report in reports for kind in report}:
        assert getattr(done, kind) >= sum(report.get(kind, 0) for report in reports)
    assert done.refused == 0


def test_every_curve_blocking_and_async(card, soak):
    algorithms = [
        f"{family}{curve.replace('P-', 'p')}"
        for family in ("ecdsa", "ecdh")
        for curve in CURVE_NAMES
    ]
    job_counts = (0, 64 if soak else 2)
    check_runs(card, [(m, a, jobs) for m in MODULES for a in algorithms for jobs in job_counts])


def test_x25519_blocking_and_async(card):
    for module in MODULES:
        check_runs(card, [(module, "ecdhx25519", jobs) for jobs in (0, 2)])


def test_ed25519_blocking_and_async(card):
    check_runs(card, [(module, "ed25519", jobs) for module in MODULES for jobs in (0, 2)])


def test_rsa_reaches_the_card_only_with_the_setting(card, soak):
    """Outside the soak, the card is absent, and that fails the run."""
    command = ("speed", "-elapsed", "-seconds", 1, "-mr", "rsa2048")
    before = card.counts()
    if soak:
        with_eccp("provider", card.path)(*command)
        assert card.counts() == before
    openssl = with_eccp("provider", card.path if soak else "/nonexistent/card")
    report = openssl.with_env(ECCP_PLAIN_RSA="card").attempt(*command).stderr.decode()
    if soak:
        signatures = int(re.search(r"^\+R1:(\d+):2048:", report, re.MULTILINE)[1])
        assert (card.counts() - before).sign >= signatures >= 1
    assert ("no card can be reached" in report) != soak


SPELLINGS = [
    "-provider default -provider eccp",
    "-provider eccp -provider default",
    "-provider default -provider eccp -propquery ?provider=eccp",
    "-provider default -provider eccp -propquery provider=eccp",
    *["-engine eccp"] * IS_VERSION_3,
]
# With a configuration, every release gets these. The later ones, which only a soak runs, get all.
CROSSED = SPELLINGS if RELEASE else [SPELLINGS[0], "-engine eccp"]


@pytest.mark.parametrize(
    ("configuration", "options"),
    [(None, options) for options in SPELLINGS]
    + [(name, options) for name in MODULES for options in ("", "-provider eccp", *CROSSED)],
)
def test_each_usual_spelling_uses_the_card(card, configuration, options):
    openssl = with_eccp(configuration or "provider", card.path)
    if not configuration:
        openssl = openssl.with_env(OPENSSL_CONF=None)
    algorithms = ["ecdsap192", "ecdhp192", "ecdhx25519"]
    before = card.counts()
    reports = overlapped(lambda name: speed(openssl, *options.split(), name), algorithms)
    done = card.counts() - before
    for kind in ("sign", "verify", "ecdh"):
        assert getattr(done, kind) >= sum(report.get(kind, 0) for report in reports) >= 1


@pytest.mark.parametrize(
    "command",
    ["speed ecdsap192", "speed ecdhx25519", "speed -provider base ecdsap192", "rand 1"],
)
def test_the_provider_alone_says_what_to_type(card, command):
    name, *rest = command.split()
    openssl = with_eccp("provider", card.path).with_env(OPENSSL_CONF=None)
    done = openssl.attempt(name, "-provider", "eccp", *rest)
    assert b"give -provider eccp -provider default" in done.stderr
