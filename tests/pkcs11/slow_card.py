"""A plugin for pkcs11-check, since a simulated card takes seconds to minutes over an RSA key."""

import subprocess

import pytest
from pkcs11_check.raw import recipes, types_std

run, generate = subprocess.run, recipes.gen_keypair


def run_patiently(*arguments, **keywords):
    return run(*arguments, **keywords | {"timeout": 600})


def generate_unless_rsa(raw, session, mechanism, *rest, **keywords):
    if mechanism == types_std.CKM_RSA_PKCS_KEY_PAIR_GEN:
        pytest.skip("it makes an RSA key")
    return generate(raw, session, mechanism, *rest, **keywords)


def pytest_addoption(parser):
    parser.addoption("--new-rsa-keys", action="store_true", help="run the tests that make them")


def pytest_configure(config):
    subprocess.run = run_patiently
    if not config.getoption("--new-rsa-keys"):
        recipes.gen_keypair = generate_unless_rsa
