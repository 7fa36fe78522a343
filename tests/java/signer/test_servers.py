"""Servers that are down, slow or lying. One document at a time meets each fault."""

import socket
from datetime import timedelta

import pytest
from asn1crypto import cms

from tests.java.pki import DAY, Pki, now
from tests.java.signer.signing import extend_batch, sign, sign_batch
from tests.java.signer.validators import cades_level

ONE_AT_A_TIME = "--jobs", "1"
TIME_STAMP_FAULTS = {
    "another digest": "sent the time stamp for another request",
    "another nonce": "sent the time stamp for another request",
    "flood": "sent an answer that is larger than 16 KiB",
    "forged": "sent a time stamp that is not valid",
    "stranger": 'is not trusted: no valid path leads from the certificate of "Stranger"',
    "last year": "its clock or this machine's is wrong",
    "not found": "answered with HTTP status 404",
    "refusal": "refused: Bad request format",
    "web page": "sent an answer that is not a time stamp",
}
OCSP_FAULTS = {
    "stranger": "sent an answer that neither the issuer nor its responder signed",
    "no responder": "sent an answer that neither the issuer nor its responder signed",
    "another certificate": "answered for another certificate",
    "another nonce": "sent the answer to another request",
    "stale": "sent an answer that has been out of date since",
    "unknown": "does not know the certificate",
    "refusal": "refused, with status TRY_LATER",
    "web page": "sent an answer that cannot be read",
}
CRL_FAULTS = {
    "forged": "sent a CRL that the issuer did not sign",
    "stale": "sent an answer that has been out of date since",
    "web page": "sent an answer that cannot be read",
}


@pytest.fixture
def pki(tmp_path):
    with Pki(tmp_path / "pki") as running:
        yield running


def numbered(count):
    return {f"{number:02}": b"%d" % number for number in range(count)}


def test_a_false_time_stamp_is_refused_and_a_second_run_signs_what_is_missing(pki, tmp_path):
    identity, documents = pki.identity(tmp_path), numbered(len(TIME_STAMP_FAULTS) + 1)
    pki.faults["tsa"].extend([*TIME_STAMP_FAULTS, "busy"])  # the last is tried again
    batch = sign_batch(identity, documents, tmp_path, *pki.options("T"), *ONE_AT_A_TIME)
    *failed, last = documents
    for name, reason in zip(failed, TIME_STAMP_FAULTS.values(), strict=True):
        assert f"the time-stamp server {pki.tsa_url} " in batch.refusal(name)
        assert reason in batch.refusal(name)
    first = {path: path.read_bytes() for path in batch.out.iterdir()}
    assert [path.name for path in first] == [f"{last}.p7s"]

    pki.requests.clear()
    again = sign_batch(identity, {}, tmp_path, *pki.options("T"))
    assert again.outcomes == dict.fromkeys(failed, "CAdES B-T") | {
        last: "CAdES B-T, signed already"
    }
    assert pki.requests == {"tsa": len(failed)}
    assert first == {path: path.read_bytes() for path in first}
    assert cades_level(again.out / "00.p7s", again.inbox / "00", identity, pki) == "T"


def test_a_slow_server_is_given_up(pki, tmp_path):
    pki.faults["tsa"].extend(["silence", "trickle", "silence"])
    options = (*pki.options("T"), *ONE_AT_A_TIME, "--timeout", "1")
    batch = sign_batch(pki.identity(tmp_path), numbered(10), tmp_path, *options)
    for name in numbered(10):
        assert f"{pki.tsa_url} did not answer within 1 s" in batch.refusal(name)
    assert batch.refusal("03").endswith("is asked no more in this run")
    assert not any(batch.out.iterdir())


@pytest.mark.soak_only
def test_a_server_that_is_down_is_named(clerk, tmp_path):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}/"
        batch = sign_batch(clerk, numbered(1), tmp_path, "--tsa", url)
    assert f"the time-stamp server {url} cannot be reached" in batch.refusal("00")


def test_a_false_status_is_refused_and_a_crl_stands_in(pki, tmp_path):
    count = len(OCSP_FAULTS)
    crl_faults = (list(CRL_FAULTS) * count)[:count]
    pki.faults["ocsp"].extend([*OCSP_FAULTS, "not found"])
    pki.faults["crl"].extend(crl_faults)
    documents = numbered(count + 1)
    options = (*pki.options("LT"), *ONE_AT_A_TIME)
    batch = sign_batch(pki.identity(tmp_path), documents, tmp_path, *options)
    *failed, last = documents
    for name, reason, crl_fault in zip(failed, OCSP_FAULTS.values(), crl_faults, strict=True):
        assert f"the OCSP responder {pki.url}/ocsp/issuer {reason}" in batch.refusal(name)
        assert f"the CRL server {pki.url}/crl/issuer {CRL_FAULTS[crl_fault]}" in batch.refusal(name)
    (result,) = batch.out.iterdir()
    assert batch.outcomes[last] == "CAdES B-LT"
    crls = cms.ContentInfo.load(result.read_bytes())["content"]["crls"]
    issuers = {each.chosen.issuer.native["common_name"] for each in crls if each.name == "crl"}
    assert issuers == {"Test root", "Test issuer"}


def test_a_revoked_certificate_signs_nothing(pki, tmp_path):
    signer = pki.signer()
    pki.revoke(signer)
    pki.faults["ocsp"].extend([None, "refusal"])
    options = (*pki.options("LT"), *ONE_AT_A_TIME)
    batch = sign_batch(pki.identity(tmp_path, signer), numbered(2), tmp_path, *options)
    for name, source in {"00": "ocsp", "01": "crl"}.items():
        assert 'the certificate of "Town clerk" was revoked on' in batch.refusal(name)
        assert batch.refusal(name).endswith(f"says {pki.url}/{source}/issuer")
    assert not any(batch.out.iterdir())


@pytest.mark.soak_only
def test_a_level_that_cannot_be_reached_stops_it_at_once(pki, clerk, software, tmp_path):
    notary, tsa = pki.identity(tmp_path), ("--tsa", pki.tsa_url)
    mistakes = [
        (notary, ("--level", "LT", *tsa, "--trust", clerk.certificate), "no valid path leads"),
        (notary, ("--level", "T"), "give --tsa URL"),
        (notary, ("--level", "LT", *tsa), "give --trust FILE"),
        (clerk, pki.options("LT"), "which is self-signed"),
        (notary, ("--tsa", "file:///tsa"), "--tsa must be an http"),
        (notary, (*tsa, "--trust", notary.store), "cannot be read as certificates"),
        (notary, (*tsa, "--extend"), "takes no --key"),
    ]
    for identity, options, reason in mistakes:
        done = sign(identity, pki.trust, tmp_path / "out", software, *options, status=2)
        assert reason in done.stderr
        assert not (tmp_path / "out").exists()
    assert not pki.requests


@pytest.mark.soak_only
def test_a_signature_is_extended_only_if_its_stamp_precedes_a_revocation(pki, tmp_path):
    signer = pki.signer()
    batch = sign_batch(
        pki.identity(tmp_path, signer), {"a.xml": b"<a/>"}, tmp_path, *pki.options("T")
    )
    signed = {"a.xml": (batch.out / "a.xml").read_bytes()}
    outcomes = {
        -DAY: 'not extended: the certificate of "Town clerk" was revoked before any time stamp',
        timedelta(seconds=1): "XAdES B-LT",
    }
    for offset, outcome in outcomes.items():
        pki.revoked[signer.certificate.serial_number] = now() + offset
        (folder := tmp_path / str(offset.days)).mkdir()
        assert extend_batch(signed, folder, *pki.options("LT")).outcomes == {"a.xml": outcome}
