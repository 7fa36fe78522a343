"""Runs eccp-verify-documents."""

import json
from dataclasses import dataclass
from pathlib import Path

from tests.java import jdk
from tests.java.signer.signing import SHORT_RUN
from tests.support.card import BUILD

PASSED = "TOTAL_PASSED"


def verifier(*arguments):
    return "env", f"JAVA_HOME={jdk.HOME}", BUILD / "bin/eccp-verify-documents", *arguments


def verify(*arguments, env, status, flags="", **options):
    env = env | {"JDK_JAVA_OPTIONS": f"{SHORT_RUN} {flags}"}
    done = jdk.run(*verifier(*arguments), env=env, status=status, **options)
    done.stderr = done.stderr.partition("\n")[2]  # Java repeats its options
    assert "\tat " not in done.stderr
    return done


@dataclass(frozen=True)
class Run:
    folder: Path
    report: dict
    progress: str
    on_card: int  # by the card's own counters
    classes: str  # that the JVM loaded

    def __getitem__(self, name):
        (document,) = (each for each in self.report["documents"] if each["file"] == f"in/{name}")
        return document

    def indications(self, name):
        assert self[name]["problem"] is None
        return [each["sub_indication"] or each["indication"] for each in self[name]["signatures"]]


def verify_batch(card, documents, folder, *options, status=1):
    """Many documents in one run, since starting Java takes longer than validating."""
    (folder / "in").mkdir()
    for name, content in documents.items():
        (folder / "in" / name).write_bytes(content)
    before = card.counts()
    flags = "-Xlog:class+load:file=classes"
    done = verify(*options, "--json", "in", env=card.env, status=status, flags=flags, cwd=folder)
    on_card = (card.counts() - before).verify
    return Run(
        folder, json.loads(done.stdout), done.stderr, on_card, (folder / "classes").read_text()
    )
