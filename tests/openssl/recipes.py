"""OpenSSL's own test recipes must end the same with each module as with none.

Only `make soak-openssl-recipes` runs this file, once it has built their programs.
"""

import functools
import re
import subprocess

import pytest

from tests.openssl.installation import STOCK, including
from tests.support.card import BUILD

SOURCE = BUILD / "openssl-recipes/source"
TIMEOUT_SECONDS = 3600
RESULT = re.compile(r"^ *(ok|not ok) (\d+)(?: - )?(.*)", re.MULTILINE)

# Those that use elliptic curves, or the providers that our configuration must leave alone.
NAMES = """
    ca cms cmsapi dgst ec ecdsa ecparam encoder_decoder encoder_decoder_legacy evp evp_extra
    evp_pkey_dparam evp_pkey_provided genec gensm2 legacy_okay ocsp pkcs12 pkey_check pkeyutl req
    spkac ssl_new sslapi store tsa verify verify_extra x509 x509_check_cert_pkey
"""

# These run again with plain RSA keys sent to libeccp, and so on its fallback too.
RSA_NAMES = "cms dgst evp evp_extra pkcs12 pkeyutl req rsa rsaoaep rsapss ssl_new x509"

# Not every recipe has a key on one of the card's curves. These show that the module is at work.
USE_THE_CARD = {"evp_extra", "req"}

# These do thousands of operations one by one, which takes the simulated card hours. They test the
# modules' interface, so they run with no card, on libeccp's fallback.
ON_FALLBACK = {"evp", "genec", "ssl_new", "sslapi"}

# By module and recipe: the tests that fail only with eccp, and why.
DIFFERENCES = {
    # It feeds each known key to EC_KEY_generate_key() through a fake random generator. libeccp
    # draws private keys from the kernel.
    ("engine", "ecdsa"): {"x9_62_tests", "running ecdsatest"},
}


def failures_in(output):
    """Each as a test's name and its place. A test's iterations come before its own result."""
    found, places = set(), []
    for verdict, number, name in RESULT.findall(output):
        if verdict == "not ok":
            places.append((number, name))
        if not name.startswith("iteration "):
            found |= {(name, place) for place in places}
            places = []
    return found


def failures(openssl, recipe):
    variables = {"SRCTOP": ".", "BLDTOP": ".", "HARNESS_VERBOSE": "1", "no_proxy": "*"}
    variables |= {"RECIPE_INCLUDE": openssl.env["OPENSSL_CONF"]}
    done = subprocess.run(
        ["perl", "test/run_tests.pl", f"test_{recipe}"],
        cwd=SOURCE,
        env=openssl.with_env(**variables).env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        timeout=TIMEOUT_SECONDS,
    )
    print(done.stdout)
    assert any(verdict == "ok" for verdict, *_ in RESULT.findall(done.stdout)), "nothing ran"
    return done.returncode == 0, failures_in(done.stdout)


@functools.cache
def stock_failures(recipe):
    """Some tests need OpenSSL's test engine, or a later patch level than is installed."""
    return failures(STOCK, recipe)


@pytest.mark.parametrize(
    ("recipe", "plain_rsa"),
    [(name, "cpu") for name in NAMES.split()] + [(name, "card") for name in RSA_NAMES.split()],
)
def test_recipe(openssl, module, card, tmp_path, report, recipe, plain_rsa):
    # The recipes point OpenSSL's variables at folders of their own.
    folder = openssl.env["OPENSSL_MODULES" if module == "provider" else "OPENSSL_ENGINES"]
    path = f"[eccp_module]\npath = {folder}/eccp.so"
    openssl = openssl.with_env(ECCP_PLAIN_RSA=plain_rsa)
    on_fallback = recipe in ON_FALLBACK or plain_rsa == "card"
    if on_fallback:
        openssl = openssl.with_env(ECCP_DEVICE="/nonexistent/card", ECCP_FALLBACK="on")
    before = card.counts()
    passes, failed = failures(including(openssl, tmp_path / "eccp.cnf", "", path), recipe)
    done = card.counts() - before
    stock_passes, expected = (True, set()) if passes else stock_failures(recipe)
    report(f"{recipe} with the {module}: {done.total} on the card; {len(expected)} fail on stock")
    assert done.total or on_fallback or recipe not in USE_THE_CARD
    known = DIFFERENCES.get((module, recipe), set())
    assert {name for name, _ in failed - expected} == known
    assert passes == (stock_passes and not known)
