"""Java's SunPKCS11. It has no EdDSA."""

import base64
from pathlib import Path

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, padding, rsa
from cryptography.hazmat.primitives.serialization import NoEncryption, PrivateFormat

from tests.java import jdk
from tests.java.pki import DER
from tests.java.signer.signing import SHORT_RUN
from tests.pkcs11.application import MODULE, TYPED_PIN
from tests.pkcs11.keys import MESSAGE, spki
from tests.support import wrapping
from tests.support.card import BUILD


@pytest.fixture
def keytool(tool, run, tmp_path):
    (tmp_path / "eccp.cfg").write_text(
        f"name = eccp\nlibrary = {MODULE}\nslot = 0\n"
        "attributes(*, CKO_PRIVATE_KEY, CKK_EC) = { CKA_SIGN = true CKA_DERIVE = true }\n"
    )
    store = f"-keystore NONE -storetype PKCS11 -storepass {TYPED_PIN}"
    store += " -addprovider SunPKCS11 -providerarg eccp.cfg -providername SunPKCS11-eccp"
    return lambda command: run(jdk.HOME / "bin/keytool", f"-J{SHORT_RUN} {store} {command}")


@pytest.fixture
def java(run):
    return lambda name: run(
        jdk.HOME / "bin/java", SHORT_RUN, Path(__file__).parent / name, TYPED_PIN
    )


def test_java_keeps_a_key_signs_and_agrees(keytool, java, keyed_card, expect, tmp_path):
    before = keyed_card.counts()
    keytool("-genkeypair -alias signer -keyalg EC -groupname secp256r1 -dname CN=test")
    made = keyed_card.counts() - before
    assert (made.keygen, made.sign) == (1, 1)

    peer = ec.generate_private_key(ec.SECP256R1())
    (tmp_path / "peer").write_bytes(spki(peer.public_key()))
    with expect(sign=1, ecdh=1):
        der, signature, secret = map(base64.b64decode, java("SignAndAgree.java").split())
    certificate = x509.load_der_x509_certificate(der)
    certificate.verify_directly_issued_by(certificate)
    certificate.public_key().verify(signature, MESSAGE, ec.ECDSA(hashes.SHA256()))
    assert secret == peer.exchange(ec.ECDH(), certificate.public_key())


@pytest.mark.soak_only
def test_an_rsa_key_signs_beside_an_ed25519_key(keytool, java, tool, run, expect, tmp_path):
    run("openssl req -x509 -newkey ed25519 -noenc -keyout key.pem -subj /CN=other -out other.pem")
    write = "--login --write --id 07 --label other --load-privkey key.pem pkcs11:token=test"
    run("p11tool --provider", MODULE, write, GNUTLS_PIN=TYPED_PIN)
    tool("--write-object other.pem --type cert --id 07 --label other")

    with expect(sign=3):  # the new blob's trial, the certificate and the message
        keytool("-genkeypair -alias signer -keyalg RSA -keysize 2048 -dname CN=test")
        java("SignWithRsa.java")
    certificate = x509.load_der_x509_certificate((tmp_path / "certificate").read_bytes())
    certificate.verify_directly_issued_by(certificate)
    pss = padding.PSS(padding.MGF1(hashes.SHA256()), 32), hashes.SHA256()
    certificate.public_key().verify((tmp_path / "signature").read_bytes(), MESSAGE, *pss)


@pytest.mark.soak_only
def test_the_document_signer_with_an_rsa_key(tool, run, expect, tmp_path):
    key = rsa.generate_private_key(65537, 2048)
    (tmp_path / "wrapped.pem").write_bytes(wrapping.wrap(key).pem())
    (tmp_path / "key").write_bytes(key.private_bytes(DER, PrivateFormat.PKCS8, NoEncryption()))
    (tmp_path / "pin").write_text(TYPED_PIN)
    run("openssl req -x509 -key key -subj /CN=clerk -addext keyUsage=nonRepudiation -out clerk.pem")
    identifier = x509.SubjectKeyIdentifier.from_public_key(key.public_key()).digest.hex()
    tool("--write-object wrapped.pem --type data --application-label 'ECCP WRAPPED KEY'")
    tool(f"--write-object clerk.pem --type cert --label clerk --id {identifier}")

    options = "--alias clerk --passphrase-file pin --out signed message"
    java = {"JAVA_HOME": str(jdk.HOME), "JDK_JAVA_OPTIONS": SHORT_RUN}
    with expect(sign=2):  # it tries the key first
        run(BUILD / "bin/eccp-sign-documents", "--token", MODULE, options, **java)
    files = "-in signed/message.p7s -content message -CAfile clerk.pem"
    run(f"openssl cms -verify -cades -binary -inform DER -purpose any {files}")
