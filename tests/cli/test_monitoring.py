"""eccp stats --watch and --prometheus, eccp usage, and the alerts that go with them."""

import json
import os
import pty
import re
import signal
import struct
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.cli.metrics import PROMTOOL, metrics
from tests.cli.server import tls_server
from tests.cli.user import ECCP, SANITIZED_ECCP
from tests.support.card import BUILD, ROOT, SimulatedCard, environment

PROVIDER = {
    "OPENSSL_CONF": f"{BUILD}/share/eccp/provider.cnf",
    "OPENSSL_MODULES": f"{BUILD}/lib/ossl-modules",
}
HEADING = "time sign/s verify/s keygen/s ecdh/s refused/s busy% mult% pending card"


@contextmanager
def watching(*paths, stdout=subprocess.PIPE):
    """It must end on Ctrl-C, with nothing to complain of."""
    command = [SANITIZED_ECCP, "stats", "--watch"]
    with subprocess.Popen(
        command, env=environment(*paths), stdout=stdout, stderr=subprocess.PIPE, text=True
    ) as watch:
        try:
            yield watch.stdout
        finally:
            watch.send_signal(signal.SIGINT)
        assert (watch.stderr.read(), watch.wait()) == ("", 0)


def row(line):
    return dict(zip(HEADING.split(), line.split(), strict=True))


def first_with(lines, text):
    return next(line for line in lines if text in line)


def test_watch_follows_a_load(user, card):
    speed = [ECCP, "speed", "--curve", "P-256", "--op", "verify", "--count", "128"]
    with watching(card.path) as lines:
        assert next(lines).split() == HEADING.split()
        assert list(row(next(lines)).values())[1:-1] == [*["0.0"] * 5, "0.00", "0", "0"]
        with subprocess.Popen(speed, env=card.env, stdout=subprocess.DEVNULL) as load:
            rows = []
            while load.poll() is None or float(rows[-1]["verify/s"]):
                rows.append(row(next(lines)))
    # No interval is shorter than its second, so the rates cannot add up to more than the count.
    assert 0 < sum(float(each["verify/s"]) for each in rows) <= 128 + 0.05 * len(rows)
    assert {each["sign/s"] for each in rows} == {"0.0"}
    assert 0 < max(int(each["pending"]) for each in rows) <= 129
    assert 50 < max(int(each["mult%"]) for each in rows) <= 100


def test_watch_outlives_a_card(card, socket_paths):
    path = next(socket_paths)
    with watching(path, card.path) as lines:
        first_with(lines, f"{path} is down: No such file")
        with SimulatedCard(path):
            first_with(lines, f"{path} came up")
            assert row(first_with(lines, f"{path}\n"))["pending"] == "0"
        first_with(lines, f"{path} is down")
        assert row(next(lines))["card"] == str(card.path)


def test_watch_on_a_terminal(card):
    screen, terminal = pty.openpty()
    with open(screen) as lines, open(terminal), watching(card.path, stdout=terminal):
        assert next(lines).split() == HEADING.split()
        assert row(next(lines))["card"] == str(card.path)


def test_watch_ends_after_its_count(user):
    assert len(user.eccp("stats --watch --count 2").splitlines()) == 3


def test_metrics_are_the_cards_counters(user, card):
    user.eccp("sign --key key.pem --out sig message")
    stats, samples = card.stats(), metrics(user.eccp("stats --prometheus"))

    def sample(name, labels=""):
        return samples[f'eccp_card_{name}{{path="{card.path}"{labels}}}']

    assert (sample("up"), sample("pending_requests")) == (1, 0)
    for op, count in stats["completed"].items():
        assert sample("operations_total", f',op="{op}"') == count
    for cause, count in stats["stalls"].items():
        assert sample("stalls_total", f',cause="{cause}"') == count
    for name in ("refused", "faults", "resets", "busy_cycles", "products", "additions"):
        assert sample(f"{name}_total") == stats[name]
    assert sample("cores") * stats["busy_cycles"] == stats["products"] + sum(
        stats["stalls"].values()
    )


def test_cards_that_are_down_and_have_awkward_names(user, card, spare_card):
    awkward = os.fsdecode(b'a"b\\c\nd \xc3\xa9 \xff\xed\xa0\x80')
    user.env["ECCP_DEVICE"] = f"{awkward},{spare_card.path},{card.path},{card.path}"
    spare_card.process.send_signal(signal.SIGSTOP)
    samples = metrics(user.eccp("stats --prometheus"))
    others = {k: v for k, v in samples.items() if "_card_" in k and f'"{card.path}"' not in k}
    assert others == {
        r'eccp_card_up{path="a\"b\\c\nd é \\xff\\xed\\xa0\\x80"}': 0,
        f'eccp_card_up{{path="{spare_card.path}"}}': 0,
    }
    assert samples[f'eccp_card_up{{path="{card.path}"}}'] == 1


def test_fallback_is_visible(user):
    Path('open"ssl').symlink_to("/usr/bin/openssl")
    env = environment("unplugged") | PROVIDER | {"ECCP_FALLBACK": "on"}
    with tls_server(env, './open"ssl') as server:
        server.handshake()
        samples = metrics(user.eccp("stats --prometheus"))
    ours = r'eccp_process_operations_total{command="open\\"ssl",pid="\d+",place="(\w+)",op="(\w+)"}'
    counts = {found.groups(): n for name, n in samples.items() if (found := re.match(ours, name))}
    assert len(counts) == 8
    assert {key: n for key, n in counts.items() if n} == {
        ("software", op): 1 for op in ("sign", "keygen", "ecdh")
    }


def test_rsa_that_stays_on_the_cpu_by_choice_is_no_fallback(user):
    user.generate("RSA")
    with tls_server(user.env | PROVIDER | {"ECCP_FALLBACK": "on"}) as server:
        server.handshake()
        samples = metrics(user.eccp("stats --prometheus"))
        worker = Path(f"/proc/{server.parent}/task/{server.parent}/children").read_text().strip()
    ours = {name: n for name, n in samples.items() if f'pid="{worker}",place=' in name}
    assert {name.partition(",place=")[2] for name, n in ours.items() if n} == {
        f'"card",op="{op}"}}' for op in ("keygen", "ecdh")
    }


def test_usage_names_a_process_as_the_metrics_do(user):
    program = os.fsdecode(b"./tls\x1b\xc2\x9b\xc3")  # the kernel may cut a name in mid-letter
    Path(program).symlink_to("/usr/bin/openssl")
    with tls_server(user.env | PROVIDER, program) as server:
        server.handshake()
        report, text = user.eccp("usage --json").decode(), user.eccp("usage")
        samples = metrics(user.eccp("stats --prometheus"))
    (entry,) = [each for each in json.loads(report) if each["command"] == "tls\x1b\x9b\\xc3"]
    assert report.isascii()
    labels = rf'command="tls\\x1b\\xc2\\x9b\\xc3",pid="{entry["pid"]}",place="card",op="sign"'
    assert samples[f"eccp_process_operations_total{{{labels}}}"] == entry["on_card"]["sign"] == 1
    assert rb"tls??\xc3" in text


@contextmanager
def process_with_counts(*counts):
    """Holds the file in which some version of libeccp publishes its counts."""
    with open(os.memfd_create("eccp-usage"), "wb", buffering=0) as file:
        file.write(struct.pack(f"{len(counts)}Q", *counts))
        holder = subprocess.Popen(["cat"], stdin=subprocess.PIPE, pass_fds=[file.fileno()])
    with holder:
        yield holder.pid


def usage_of(user, pid):
    (entry,) = [each for each in json.loads(user.eccp("usage --json")) if each["pid"] == pid]
    return entry


def test_usage_reads_a_process_with_the_first_releases_library(user):
    on_card, in_software = [0, 1, 2, 3, 4, *[0] * 11], [0, 5, 6, 7, 8, *[0] * 11]
    with process_with_counts(*on_card, *in_software) as pid:
        assert usage_of(user, pid) == {
            "pid": pid,
            "command": "cat",
            "on_card": {"sign": 1, "verify": 2, "keygen": 3, "ecdh": 4},
            "in_software": {"sign": 5, "verify": 6, "keygen": 7, "ecdh": 8},
            "checksum_errors": 0,
        }


def test_usage_shows_a_newer_librarys_operations_by_number(user):
    on_card, in_software = [0, 1, *[0] * 12, 20, 0], [*[0] * 15, 30]
    checksum_errors, later_additions = 40, [99] * 50
    with process_with_counts(*on_card, *in_software, checksum_errors, *later_additions) as pid:
        entry, samples = usage_of(user, pid), metrics(user.eccp("stats --prometheus"))
    unused = {"verify": 0, "keygen": 0, "ecdh": 0}
    assert entry["on_card"] == {"sign": 1, **unused, "14": 20, "15": 0}
    assert entry["in_software"] == {"sign": 0, **unused, "14": 0, "15": 30}
    process = f'command="cat",pid="{pid}"'
    assert samples[f'eccp_process_operations_total{{{process},place="software",op="15"}}'] == 30
    assert samples[f"eccp_process_checksum_errors_total{{{process}}}"] == 40
    assert entry["checksum_errors"] == 40


def test_the_metrics_file_is_replaced_in_one_step(user):
    Path("eccp.prom").write_text("earlier")
    with open("eccp.prom") as being_read:
        assert user.eccp("stats --prometheus --out eccp.prom") == b""
        assert being_read.read() == "earlier"
    assert metrics(Path("eccp.prom").read_bytes())


def test_the_alerts_fire_when_they_should(user):
    named = set(re.findall(r"eccp_\w+", (BUILD / "share/eccp/alerts.yml").read_text()))
    assert named <= set(re.findall(r"TYPE (\w+)", user.eccp("stats --prometheus").decode()))
    done = subprocess.run(
        [PROMTOOL, "test", "rules", ROOT / "tests/cli/alert_cases.yml"], capture_output=True
    )
    assert done.returncode == 0, (done.stdout + done.stderr).decode()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--watch --json", "--watch does not go with --json"),
        ("--watch --prometheus", "--watch does not go with --prometheus"),
        ("--watch --interval 0", "--interval must be a whole number from 1"),
        ("--count 3", "--count goes only with --watch"),
        ("--out eccp.prom", "--out goes only with --prometheus"),
        ("--prometheus --out key.pem", "holds a private key"),
    ],
)
def test_mistakes(user, options, cause):
    user.fails(f"stats {options}", cause)
