"""pkcs11-check, an outside suite: a few files, and under --soak all that a simulator can bear."""

import os
import shutil
import subprocess
from collections import Counter
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

from tests.pkcs11.application import MODULE, PIN, SO_PIN, settings
from tests.support.card import BUILD

VENV = BUILD / "pkcs11-check/venv"
KNOWN = Path(__file__).with_name("conformance_failures.txt")
PLUGIN = Path(__file__).with_name("slow_card.py")
QUICK = """
    ckr/test_ckr_object.py test_attribute_defaults.py test_data_objects.py test_object_visibility.py
    test_ecdh_known_answer.py test_mech_state.py test_session_state_machine.py test_token_flags.py
    x509/test_core_ops.py"""
# A few of the hundreds that begin by making an RSA key, which the plugin otherwise skips.
WITH_RSA_KEYS = """
    ckr/test_ckr_decrypt.py::TestDecryptDataErrors::test_rsa_ciphertext_wrong_length
    test_attribute_defaults.py::TestKeyPairDefaults::test_private_key_local
    test_crossverify.py::TestRSACrossVerify::test_rsa_pkcs_sign
    test_key_usage_policy.py::TestRSAKeyUsagePolicy
    test_keypair_consistency.py::TestRSAKeypairConsistency::test_modulus_matches
    test_pss_parameter_fidelity.py
    test_rsa_oaep.py::TestRSAOAEPCrossVerify::test_encrypt_crypto_decrypt_p11
    test_rsa_oaep.py::TestRSAOAEPRoundtrip::test_oaep_max_plaintext
    test_sign.py::TestRSASignature::test_rsa_pss_sign_verify"""
# Left out: vectors that it would download, benchmarks, and megabytes of random numbers or
# thousands of signatures, which take a simulated card hours. So is PKCS#1 v1.5 decryption.
WHOLE = [
    *(f"--ignore={path}" for path in ("acvp", "wycheproof", "test_benchmark.py", "test_rng.py")),
    "--ignore=security/test_nonce_quality.py",
    *("-m", "not (allocation_amplifying or stress or timing)"),
    *("-k", "not (random and (large or 100kb) or timing_variance or RsaPkcsDecryptErrorPaths)"),
    ".",
]


def outcome(case):
    if case.find("failure") is not None or case.find("error") is not None:
        return "failed"
    if (skipped := case.find("skipped")) is not None:
        return "deviated" if skipped.get("type") == "pytest.xfail" else "inapplicable"
    return "passed"


def run_suite(env, report_file, *arguments):
    """Gives each test's outcome by its name."""
    (cases,) = VENV.glob("lib/*/site-packages/pkcs11_check/testcases")
    command = [VENV / "bin/python", "-m", "pytest", "-c", os.devnull, "--rootdir=.", "-q"]
    command += [f"-pno:{plugin}" for plugin in ("cacheprovider", "xdist", "benchmark")]
    command += [
        f"-p{PLUGIN.stem}",
        f"--p11-module={MODULE}",
        "--p11-slot=0",
        f"--junitxml={report_file}",
    ]
    command += [f"--p11-pin={PIN.decode()}", f"--p11-so-pin={SO_PIN.decode()}", *arguments]
    # It starts hundreds of interpreters, each of which would compile it again.
    done = subprocess.run(command, cwd=cases, env=env | {"PYTHONDONTWRITEBYTECODE": ""})
    assert done.returncode in (0, 1)
    found = ElementTree.parse(report_file).iter("testcase")
    return {f"{case.get('classname')}.{case.get('name')}": outcome(case) for case in found}


def test_only_what_is_known_fails(blank, keyed_card, tokens, tmp_path, soak, report):
    blank.make_token()
    shutil.copy(PLUGIN, tmp_path)  # where it may leave its bytecode
    env = keyed_card.env | settings(tokens) | {"PYTHONPATH": str(tmp_path)}
    run, before = partial(run_suite, env, tmp_path / "report.xml"), keyed_card.counts()
    outcomes = run(*(WHOLE if soak else QUICK.split()))
    if soak:
        destructive = "--p11-destructive", *WHOLE, "-m", "destructive and not stress"
        outcomes |= run(*destructive)
        outcomes |= run("--new-rsa-keys", *WITH_RSA_KEYS.split())
    counts = Counter(outcomes.values())
    report(f"pkcs11-check: {', '.join(f'{count} {name}' for name, count in counts.items())}")

    known = {line for line in KNOWN.read_text().splitlines() if line and line[0] != "#"}
    assert {name for name in outcomes if outcomes[name] == "failed"} == known & outcomes.keys()
    assert counts["passed"] >= (1050 if soak else 90)
    assert (keyed_card.counts() - before).ecdh
