"""Published vectors on the RTL: a seeded sample, or with --soak all of them."""

import random
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from tempfile import TemporaryDirectory

import pytest

from gateware.contract import Op
from gateware.contract.curves import P256
from tests.support.card import BUILD, PATIENCE_SECONDS
from tests.support.libeccp import Call, Outcome
from tests.support.records import Record, run_records
from tests.vectors import cavp, ed25519_edges, rfc6979, rfc7748, rfc8032, wycheproof
from tests.vectors.cases import NIST_CURVES, Command, leftmost_bits

SEED = 186
LEAST_FOR_A_CURVE = 4
PARALLEL_COMMANDS = 16

NIST = {curve.name for curve in NIST_CURVES}
BRAINPOOL = {"brainpoolP256r1", "brainpoolP384r1", "brainpoolP512r1"}

# A suite's cases, and the curves that it must cover.
SUITES = {
    "CAVP KeyPair": (cavp.key_pair, NIST),
    "CAVP PKV": (cavp.public_key_validation, NIST),
    "CAVP SigGen": (cavp.signature_generation, NIST),
    "CAVP SigVer": (cavp.signature_verification, NIST),
    "CAVP KAS": (cavp.key_agreement, NIST),
    "RFC 6979": (rfc6979.deterministic_signatures, NIST),
    "RFC 7748": (rfc7748.agreements, {"X25519"}),
    "RFC 7748 exchange": (rfc7748.exchange, {"X25519"}),
    "RFC 7748 iterations": (rfc7748.iterations, {"X25519"}),
    "RFC 8032": (rfc8032.signatures, {"Ed25519"}),
    "Ed25519 edge cases": (ed25519_edges.verifications, {"Ed25519"}),
}
if wycheproof.FOLDER:
    SUITES |= {
        "Wycheproof ECDSA P1363": (wycheproof.signatures_p1363, NIST | BRAINPOOL | {"secp256k1"}),
        "Wycheproof ECDSA DER": (wycheproof.signatures_der, NIST),
        "Wycheproof ECDH point": (wycheproof.agreements_point, NIST - {"P-192"}),
        "Wycheproof ECDH DER": (
            wycheproof.agreements_der,
            {"P-256", "brainpoolP256r1", "secp256k1"},
        ),
        "Wycheproof X25519": (wycheproof.agreements_x25519, {"X25519"}),
        "Wycheproof Ed25519": (wycheproof.signatures_ed25519, {"Ed25519"}),
    }


def sample(cases):
    """Some on each curve, with each flag that occurs there."""
    taken, flags_seen = Counter(), set()
    for case in random.Random(SEED).sample(cases, len(cases)):
        curve = case.request.curve.name
        flags = {(curve, flag) for flag in case.flags}
        if flags - flags_seen or taken[curve] < LEAST_FOR_A_CURVE:
            flags_seen |= flags
            taken[curve] += 1
            yield case


def run_command(card, command):
    with TemporaryDirectory() as folder:
        words = list(command.arguments)
        for index, word in enumerate(words):
            if isinstance(word, bytes):
                words[index] = f"{folder}/{index}"
                with open(words[index], "wb") as file:
                    file.write(word)
        done = subprocess.run(
            [BUILD / "bin/eccp", *words],
            env=card.env,
            capture_output=True,
            timeout=PATIENCE_SECONDS,
        )
    return Outcome(f"exit {done.returncode}" if done.returncode else "OK", done.stdout)


def card_operations(call):
    return 4 if call.function == "sign_deterministic" else 1


@pytest.mark.parametrize("suite", SUITES)
def test_suite(suite, card, libeccp, soak, report):
    load, curves = SUITES[suite]
    published = list(load())
    cases = published if soak else list(sample(published))
    assert {case.request.curve.name for case in cases} >= curves
    calls, records, commands = (
        [case for case in cases if isinstance(case.request, kind)]
        for kind in (Call, Record, Command)
    )

    before = card.counts()
    outcomes = libeccp.run([case.request for case in calls])
    outcomes += run_records(card.path, [case.request for case in records])
    batched = (card.counts() - before).total
    with ThreadPoolExecutor(PARALLEL_COMMANDS) as pool:
        outcomes += pool.map(lambda case: run_command(card, case.request), commands)

    wrong = [
        f"{case.name}: {outcome}, not {case.expect}"
        for case, outcome in zip(calls + records + commands, outcomes, strict=True)
        if not case.expect.allows(outcome)
    ]
    report(
        f"{suite}: {len(cases)} of {len(published)} run, {len(wrong)} wrong "
        f"({len(libeccp.submitted) + len(records)} on the card in batches, "
        f"{len(calls) - len(libeccp.submitted)} refused by libeccp, {len(commands)} through eccp)"
    )
    assert not wrong, "\n".join(wrong)
    assert batched == sum(map(card_operations, libeccp.submitted)) + len(records) > 0


def halves(pair):
    return int.from_bytes(pair[:32]), int.from_bytes(pair[32:])


def has_p256_operands(case):
    call = case.request
    return isinstance(call, Call) and call.curve == P256 and len(call.arguments[2]) == 64


@pytest.mark.parametrize("suite", [name for name in SUITES if "SigVer" in name or "ECDSA" in name])
def test_signatures_with_the_keys_table(suite, card, soak, report):
    published = list(filter(has_p256_operands, SUITES[suite][0]()))
    cases = published if soak else list(sample(published))
    keys = list(dict.fromkeys(case.request.arguments[0] for case in cases))
    points = [dict(zip("xy", halves(key[1:]), strict=True)) for key in keys]
    made = run_records(card.path, [Record(Op.KEY_TABLE, P256, point) for point in points])
    assert {outcome.status for outcome in made} == {"OK"}
    tables = {key: int.from_bytes(each.result) for key, each in zip(keys, made, strict=True)}

    def by_table(key, digest, signature):
        r, s = halves(signature)
        operands = {"table": tables[key], "r": r, "s": s, "digest": leftmost_bits(P256, digest)}
        return Record(Op.VERIFY_BY_TABLE, P256, operands)

    before = card.counts()
    outcomes = run_records(card.path, [by_table(*case.request.arguments) for case in cases])
    pairs = zip(cases, outcomes, strict=True)
    assert [case.name for case, outcome in pairs if not case.expect.allows(outcome)] == []
    assert (card.counts() - before).verify == len(cases) > 0
    report(f"{suite}, P-256 by table: {len(cases)} of {len(published)} run, 0 wrong")
