"""Runs eccp-sign-documents, and the programs that judge its results."""

import re
from dataclasses import dataclass
from pathlib import Path

from tests.java import jdk
from tests.support.card import BUILD, ROOT, Counts, environment

SAMPLES = ROOT / "userspace/demo/documents"
PDF, XML, CSV = "building permit.pdf", "déclaration.xml", "fees.csv"
KEY_CHECK = Counts(sign=1, verify=1)  # what the signer does before the first document


def in_software(folder):
    return {**environment(folder / "unplugged"), "ECCP_FALLBACK": "on"}


def signer(identity, source, out, *options):
    key = ("--key", identity.store, "--passphrase-file", identity.passphrase_file)
    program = ("env", f"JAVA_HOME={jdk.HOME}", BUILD / "bin/eccp-sign-documents")
    return (*program, *key, "--out", out, *options, source)


def sign(identity, source, out, env, *options, status=0):
    return jdk.run(*signer(identity, source, out, *options), env=env, status=status)


@dataclass(frozen=True)
class Batch:
    out: Path
    outcomes: dict  # what the line of progress says of each name

    def refusal(self, name):
        assert not (self.out / name).exists()
        assert self.outcomes[name].startswith("not signed: ")
        return self.outcomes[name]


def sign_batch(identity, documents, folder, *options, **variables):
    """Many documents in one run, since starting Java takes longer than signing."""
    inbox, out = folder / "inbox", folder / "out"
    inbox.mkdir(exist_ok=True)
    for name, content in documents.items():
        (inbox / name).write_bytes(content)
    done = sign(identity, inbox, out, in_software(folder) | variables, *options, status=None)
    assert "\tat " not in done.stderr
    outcomes = dict(re.findall(r"^\[\d+/\d+\] (.*?): (.*)", done.stdout + done.stderr, re.M))
    assert set(outcomes) == {path.name for path in inbox.iterdir()}, done.stderr
    assert done.returncode == any("not signed" in outcome for outcome in outcomes.values())
    return Batch(out, outcomes)


def pdf_verdicts(path):
    report = jdk.run("pdfsig", "-nocert", path, status=None).stdout
    assert "ETSI.CAdES.detached" in report
    return re.findall(r"Signature Validation: (.*)\.", report)


def xml_is_valid(path, identity, *options):
    trust = ("--trusted-pem", identity.certificate, "--id-attr:Id", "SignedProperties")
    return jdk.run("xmlsec1", "--verify", *trust, *options, path, status=None).returncode == 0


def cms_is_valid(signature, content, identity):
    command = ("openssl", "cms", "-verify", "-cades", "-binary", "-inform", "DER")
    files = ("-in", signature, "-content", content, "-CAfile", identity.certificate)
    return jdk.run(*command, "-purpose", "any", *files, status=None).returncode == 0
