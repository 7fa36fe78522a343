"""Including provider.cnf or engine.cnf adds eccp, and takes nothing from the system's file."""

import re
import subprocess
import sys

import pytest

from tests.openssl.installation import RELEASE, STOCK, STOCK_MODULES, including, with_eccp
from tests.openssl.material import new_key, save_key
from tests.support.card import BUILD, Counts

GENERATE = ("genpkey", "-algorithm", "EC", "-pkeyopt", "group:P-192")
LEGACY = STOCK_MODULES / "legacy.so"
SUITE = "ECDHE-ECDSA-AES128-GCM-SHA256"


def system_file(root="openssl_init", providers=(), properties=None):
    """Ends in its TLS policy, as Ubuntu's does. OpenSSL 3.5 refuses a stray key there."""
    text = f"openssl_conf = {root}\n[{root}]\nssl_conf = tls\n"
    text += "providers = provider_section\n" * bool(providers)
    text += "alg_section = algorithm_section\n" * bool(properties)
    text += f"[algorithm_section]\ndefault_properties = {properties}\n" * bool(properties)
    text += "[provider_section]\n" + "".join(f"{name} = {name}_sect\n" for name in providers)
    text += "".join(f"[{name}_sect]\nactivate = 1\n" for name in providers)
    text += f"[legacy_sect]\nmodule = {LEGACY}\n[tls]\nsystem_default = system_default_sect\n"
    return text + f"[system_default_sect]\nCipherString = {SUITE}\n"


@pytest.fixture(params=["openssl_init", "default_conf"])
def root(request):
    return request.param


@pytest.fixture(params=["own file", "system's file"])
def on_system(request, openssl, tmp_path):
    """Gives OpenSSL with that system file alone, and with eccp included as the manual says."""

    def configure(text):
        system = tmp_path / "system.cnf"
        system.write_text(text)
        before = f".include {system}" if request.param == "own file" else text
        ours = including(openssl, tmp_path / "eccp.cnf", before, "[eccp_section]\ncurves = all")
        return STOCK.with_env(OPENSSL_CONF=system), ours

    return configure


def behaviour(openssl):
    """The providers that are not ours, what can be hashed, and the TLS policy."""
    names = set(re.findall(r"^  (\S+)$", openssl("list", "-providers").decode(), re.MULTILINE))
    hashes = {h: openssl.attempt("dgst", f"-{h}").stdout for h in ("md4", "md5", "sha256")}
    return names - {"eccp", "eccp-engine"}, hashes, openssl.attempt("ciphers").stdout


@pytest.mark.parametrize(
    ("providers", "properties"),
    [
        ((), None),
        (("default", "legacy", "base"), None),
        (("default", "legacy"), "provider!=legacy"),
    ],
)
def test_the_card_is_added_to_what_the_system_has(on_system, card, root, providers, properties):
    stock, ours = on_system(system_file(root, providers, properties))
    assert behaviour(ours) == behaviour(stock)
    assert ours("ciphers").decode().strip().endswith(f":{SUITE}")
    assert (ours.attempt("dgst", "-md4").returncode == 0) == (len(providers) == 3)
    before = card.counts()
    ours(*GENERATE)
    ours("genpkey", "-algorithm", "X25519")
    assert card.counts() - before == Counts(keygen=2)


@pytest.mark.parametrize(
    ("providers", "properties", "has_curves"),
    [
        (("default", "base"), "fips=yes", False),
        ((), "fips=yes", False),
        (("base", "legacy"), None, False),
        (("default",), "provider=default", True),
    ],
)
def test_a_system_that_rules_eccp_out_has_its_way(
    on_system, card, root, providers, properties, has_curves
):
    stock, ours = on_system(system_file(root, providers, properties))
    assert behaviour(ours) == behaviour(stock)
    before = card.counts()
    for openssl in (stock, ours):
        assert (openssl.attempt(*GENERATE).returncode == 0) == has_curves
    assert card.counts() - before == Counts()


def test_a_system_file_may_make_the_dollar_a_letter(on_system, card):
    _, ours = on_system(".pragma dollarid:on\n" + system_file())
    before = card.counts()
    ours(*GENERATE)
    assert card.counts() - before == Counts(keygen=1)


def test_a_providers_section_that_activates_none_keeps_the_implicit_default(on_system, card):
    _, ours = on_system(system_file(providers=["default"]).replace("activate = 1", ""))
    assert behaviour(ours)[0] == {"default"}
    before = card.counts()
    ours(*GENERATE)
    assert card.counts() - before == Counts(keygen=1)


def test_a_program_may_load_the_file_a_second_time(openssl, card, tmp_path):
    ours = including(openssl, tmp_path / "eccp.cnf", "[req]\ndistinguished_name = name\n[name]")
    key = save_key(tmp_path / "key", new_key("P-192"))
    command = ("req", "-new", "-subj", "/CN=a", "-key", key, "-config", ours.env["OPENSSL_CONF"])
    before = card.counts()
    for program in (openssl, openssl.with_env(OPENSSL_CONF="/dev/null")):
        program.sanitized()(*command)
    assert card.counts() - before == Counts(sign=2)


def test_fallback_needs_nothing_from_the_default_library_context(tmp_path):
    system = tmp_path / "system.cnf"
    system.write_text(system_file(providers=["null"]))
    openssl = with_eccp("provider", tmp_path / "absent").with_env(ECCP_FALLBACK="on")
    arguments = ("own_library", openssl.env["OPENSSL_CONF"], "P-384")
    assert openssl.with_env(OPENSSL_CONF=system).client(*arguments) == ["eccp"]


def test_a_programs_own_preference_comes_before_ours(openssl, module, card):
    before = card.counts()
    openssl("genpkey", "-propquery", "?provider=default", "-algorithm", "X25519")
    assert card.counts() - before == Counts()


if not RELEASE:  # The system's Python, and the build tree, go with the system's libraries.

    @pytest.mark.parametrize("has_variables", [True, False])
    def test_the_build_tree_hides_none_of_the_systems_modules(openssl, module, card, has_variables):
        openssl = openssl.with_env(OPENSSL_CONF=BUILD / f"share/eccp/{module}.cnf")
        if not has_variables:
            openssl = openssl.with_env(OPENSSL_MODULES=None, OPENSSL_ENGINES=None)
        openssl("dgst", "-provider", "legacy", "-md4")
        openssl("engine", "loader_attic")
        importing = ["/usr/bin/python3", "-c", "import cryptography.hazmat.backends.openssl"]
        subprocess.run(importing, env=openssl.env, check=True)
        before = card.counts()
        openssl(*GENERATE)
        assert card.counts() - before == Counts(keygen=1)

    @pytest.mark.parametrize(("properties", "has_md5"), [(None, True), ("fips=yes", False)])
    def test_a_private_copy_of_openssl_keeps_the_properties(on_system, root, properties, has_md5):
        """PyPI's `cryptography` has one."""
        md5 = "from cryptography.hazmat.primitives import hashes; hashes.Hash(hashes.MD5())"
        for openssl in on_system(system_file(root, (), properties)):
            done = subprocess.run([sys.executable, "-c", md5], env=openssl.env, capture_output=True)
            assert (done.returncode == 0) == has_md5, done.stderr.decode()
