"""The table of docs/programs.md says what the card's counters say."""

import functools
import re
from dataclasses import asdict

import pytest

from tests.openssl.installation import MODULES, including
from tests.openssl.servers import programs
from tests.support.card import ROOT

USES = {
    "`openssl`": programs.openssl_command,
    "curl": programs.curl,
    "nginx": programs.nginx,
    "HAProxy": programs.haproxy,
    "stunnel": programs.stunnel,
    "`sshd`": programs.sshd,
    "`ssh`": programs.ssh,
    "`ssh-keygen`": programs.ssh_keygen,
    "Python's `ssl`": programs.python_ssl,
    "Python's `cryptography`, from Debian": programs.python_cryptography,
    "Python's `cryptography`, from PyPI": programs.python_cryptography_from_pypi,
    "Node": programs.node,
}


def table():
    """By program and module, the operations that the manual promises."""
    text = (ROOT / "docs/programs.md").read_text()
    rows = [row.split(" | ") for row in re.findall(r"^\| (.*) \|$", text, re.MULTILINE)]
    return {
        name: dict(zip(MODULES, map(operations, cells), strict=True))
        for name, _, *cells in rows[2:]
    }


def operations(cell):
    return set(re.findall("sign|verify|keygen|ecdh", cell))


def work_on_card(card, use):
    before = card.counts()
    with use():
        return {name for name, count in asdict(card.counts() - before).items() if count}


@pytest.mark.parametrize("program", USES)
def test_the_table(program, openssl, module, card, pki):
    use = functools.partial(USES[program], openssl, pki)
    assert work_on_card(card, use) == table()[program][module]


@pytest.mark.parametrize("options", [(), ("--openssl-shared-config",)], ids=["own", "shared"])
def test_node_after_the_systems_file(openssl, module, card, pki, tmp_path, options):
    ours = including(openssl, tmp_path / "eccp.cnf", ".include /etc/ssl/openssl.cnf")
    use = functools.partial(programs.node, ours, pki, *options)
    assert work_on_card(card, use) == table()["Node"][module]


def test_nodes_own_section_stays_in_force(openssl, tmp_path):
    system = "nodejs_conf = mine\n[mine]\nproviders = both\n[on]\nactivate = 1\n"
    ours = including(openssl, tmp_path / "eccp.cnf", f"{system}[both]\ndefault = on\nlegacy = on")
    programs.run(ours, "node", "-e", "crypto.createHash('md4')")
