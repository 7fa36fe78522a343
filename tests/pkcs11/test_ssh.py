"""OpenSSH with keys in a token, against Debian's sshd on loopback."""

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from tests.openssl.installation import STOCK
from tests.openssl.material import HOST
from tests.openssl.servers.test_sshd import Sshd
from tests.pkcs11.application import MODULE, TYPED_PIN
from tests.support import wrapping
from tests.support.card import BUILD


def backported(program):
    """Of OpenSSH 10.1 or later. It needs Debian 13's C library, which came with its Python."""
    (loader,) = BUILD.glob("pkcs11-check/root/usr/lib/*/ld-linux*")
    return loader, "--library-path", loader.parent, BUILD / "openssh-backport/usr/bin" / program


@pytest.fixture(scope="module")
def sshd():
    with Sshd(STOCK, pki=None) as sshd:
        yield sshd


@pytest.fixture
def with_pin(run, tmp_path):
    askpass = tmp_path / "askpass"
    askpass.write_text(f"#!/bin/sh\necho {TYPED_PIN}\n")
    askpass.chmod(0o700)
    return lambda *command: run(*command, SSH_ASKPASS=str(askpass), SSH_ASKPASS_REQUIRE="force")


def authorize(sshd, listed, algorithm):
    """Makes this key the only one that logs in, and gives ssh's arguments for a login."""
    assert listed.split()[0] == algorithm
    (sshd.folder / "user.pub").write_text(listed)
    options = f"-Fnone -p{sshd.port} -oUserKnownHostsFile={sshd.folder}/known_hosts"
    options += " -oIdentityFile=none -oPreferredAuthentications=publickey -oUpdateHostKeys=no"
    return f"{options} root@{HOST} echo welcome"


def test_a_login_with_an_ed25519_key(tool, run, with_pin, expect, sshd):
    tool("--keypairgen --key-type EC:edwards25519 --usage-sign --id 01")
    login = authorize(sshd, run(*backported("ssh-keygen"), "-D", MODULE), "ssh-ed25519")
    with expect(sign=1):
        assert with_pin(*backported("ssh"), "-oIdentityAgent=none -I", MODULE, login) == "welcome\n"


@pytest.mark.parametrize(
    ("key", "algorithm"),
    [
        (lambda: ec.generate_private_key(ec.SECP256R1()), "ecdsa-sha2-nistp256"),
        (lambda: rsa.generate_private_key(65537, 2048), "ssh-rsa"),
    ],
    ids=["ECDSA", "RSA"],
)
def test_a_login_from_debians_own_ssh(tool, run, with_pin, expect, sshd, tmp_path, key, algorithm):
    (tmp_path / "wrapped.pem").write_bytes(wrapping.wrap(key()).pem())
    tool("--write-object wrapped.pem --type data --application-label 'ECCP WRAPPED KEY'")
    login = authorize(sshd, run("ssh-keygen -D", MODULE), algorithm)
    with expect(sign=1):
        assert with_pin("ssh -oIdentityAgent=none -I", MODULE, login) == "welcome\n"


def test_an_agent_asks_for_the_pin_once(tool, run, with_pin, expect, sshd):
    tool("--keypairgen --key-type EC:prime256v1 --id 01")
    login = authorize(sshd, run("ssh-keygen -D", MODULE), "ecdsa-sha2-nistp256")
    script = f"ssh-add -q -s {MODULE} && unset SSH_ASKPASS && ssh {login} && ssh {login}"
    with expect(sign=2):
        assert with_pin("ssh-agent -P", MODULE, f"sh -c '{script}'") == "welcome\n" * 2


def test_a_key_is_listed_and_certifies(tool, run, with_pin, expect, tmp_path):
    tool("--keypairgen --key-type EC:prime256v1 --id 01 --label authority")
    (listed,) = run("ssh-keygen", "-D", MODULE).splitlines()
    assert listed.endswith(" authority")
    (tmp_path / "authority.pub").write_text(listed)
    run("ssh-keygen -q -N '' -t ed25519 -f user")
    with expect(sign=1):
        with_pin("ssh-keygen", "-D", MODULE, "-s authority.pub -I ann user.pub")
    certificate = serialization.load_ssh_public_identity((tmp_path / "user-cert.pub").read_bytes())
    certificate.verify_cert_signature()
    assert certificate.signature_key() == serialization.load_ssh_public_key(listed.encode())
