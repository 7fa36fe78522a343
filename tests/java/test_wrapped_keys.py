"""Wrapped keys in the provider, and in the JDK's tools. Python wraps and unwraps them too."""

import zipfile
from dataclasses import replace
from itertools import product

import pytest
from asn1crypto import pem
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec, ed25519
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from gateware.contract.wrapping import Use
from tests.java import jdk
from tests.java.identity import save_wrapped
from tests.java.pki import PEM, issue, with_last_byte_changed
from tests.support import wrapping
from tests.support.card import Counts, environment

CURVES = {
    "P-192": ec.SECP192R1(),
    "P-224": ec.SECP224R1(),
    "P-256": ec.SECP256R1(),
    "P-384": ec.SECP384R1(),
    "P-521": ec.SECP521R1(),
    "secp256k1": ec.SECP256K1(),
    "brainpoolP256r1": ec.BrainpoolP256R1(),
    "brainpoolP384r1": ec.BrainpoolP384R1(),
    "brainpoolP512r1": ec.BrainpoolP512R1(),
}
SAMPLE = "P-256", "P-521", "brainpoolP256r1"
NEW_KEY = "-genkeypair -storetype ECCP -keypass unused -dname CN=A -keyalg"


@pytest.fixture(scope="module")
def root():
    return issue("Root", None, x509.BasicConstraints(ca=True, path_length=None))


def write_key_files(folder, root):
    """What WrappedKeyTest and WrappedKeyStoreTest read."""
    keys = {name: ec.generate_private_key(curve) for name, curve in CURVES.items()}
    key, blob = keys["P-256"], wrapping.wrap(keys["P-256"])
    files = {name: wrapping.wrap(each).pem() for name, each in keys.items()} | {
        "foreign": wrapping.wrap(key, wrapping_key=wrapping.OTHER_WRAPPING_KEY).pem(),
        "derive-only": wrapping.wrap(key, Use.DERIVE).pem(),
        "sign-only": wrapping.wrap(key, Use.SIGN).pem(),
        # Only the card can tell the first, whose checksum is right.
        "forged": replace(blob, siv=with_last_byte_changed(blob.siv)).pem(),
        "corrupted": pem.armor("ECCP WRAPPED KEY", with_last_byte_changed(blob.der())),
        "leaf": issue("Leaf", root, key=key).certificate.public_bytes(PEM),
        "root": root.certificate.public_bytes(PEM),
        "plain": root.pem,
    }
    for name, content in files.items():
        (folder / f"{name}.pem").write_bytes(content)
    for name, each in keys.items():
        spki = each.public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
        (folder / f"{name}.spki").write_bytes(spki)


def test_services(keyed_card, root, soak, tmp_path):
    curves = CURVES if soak else SAMPLE
    write_key_files(tmp_path, root)
    (tmp_path / "made").mkdir()
    classes = "eccp.tests.WrappedKeyTest", "eccp.tests.WrappedKeyStoreTest"
    flags = f"-Dfiles={tmp_path}", f"-Dcurves={','.join(curves)}"

    before = keyed_card.counts()
    jdk.junit(*classes, env=keyed_card.env, flags=flags)
    each = len(curves) + 1
    # libeccp itself refuses a use that the key does not permit.
    assert keyed_card.counts() - before == Counts(sign=each + 1, keygen=each, ecdh=each, refused=2)
    for curve in (*curves, "X25519"):
        blob = wrapping.Blob.parse((tmp_path / "made" / curve).read_bytes())
        assert blob.curve.name == curve
        assert blob.unwrap().public_key() == blob.public_key


@pytest.fixture
def store(tmp_path):
    return tmp_path / "keys.pem"


@pytest.fixture
def tool(keyed_card, store):
    def run(name, line, *arguments, env=keyed_card.env, **options):
        flags = f"-J-javaagent:{jdk.JAR}", "-J-XX:TieredStopAtLevel=1", "-J-Duser.language=en"
        opening = "-keystore", store, "-storepass", "unused"
        command = jdk.HOME / "bin" / name, *flags, *opening, *line.split(), *arguments
        return jdk.run(*command, env=env, **options).stdout

    return run


def unsigned_jar(folder):
    archive = folder / "application.jar"
    with zipfile.ZipFile(archive, "w") as contents:
        contents.writestr("notice.txt", "signed with a wrapped key")
    return archive


def test_from_keytool_to_a_signed_jar(keyed_card, tool, store, root, tmp_path):
    before = keyed_card.counts()
    tool("keytool", f"{NEW_KEY} WrappedEC -groupname secp384r1")
    done = keyed_card.counts() - before
    assert done.keygen == 1 and done.sign >= 1
    own = x509.load_pem_x509_certificate(store.read_bytes())
    own.verify_directly_issued_by(own)
    key = wrapping.Blob.parse(store.read_bytes()).unwrap()
    assert (key.public_key(), key.curve.name) == (own.public_key(), "secp384r1")

    request = x509.load_pem_x509_csr(tool("keytool", "-certreq").encode())
    assert request.is_signature_valid and request.public_key() == key.public_key()
    chain = [issue("A", root, key=key).certificate, root.certificate]
    reply = b"".join(each.public_bytes(PEM) for each in chain)
    tool("keytool", "-importcert -noprompt", input=reply.decode())
    assert x509.load_pem_x509_certificates(store.read_bytes()) == chain
    assert jdk.run("openssl", "x509", "-in", store).stdout.encode() == chain[0].public_bytes(PEM)

    archive = unsigned_jar(tmp_path)
    before = keyed_card.counts()
    tool("jarsigner", "-storetype ECCP", archive, "mykey")
    assert (keyed_card.counts() - before).sign == 1
    with zipfile.ZipFile(archive) as contents:
        signed = contents.extract("META-INF/MYKEY.SF", tmp_path)
        signature = contents.extract("META-INF/MYKEY.EC", tmp_path)
    (tmp_path / "root.pem").write_bytes(root.certificate.public_bytes(PEM))
    files = "-in", signature, "-content", signed, "-CAfile", tmp_path / "root.pem"
    jdk.run("openssl", "cms", "-verify", "-binary", "-inform", "DER", "-purpose", "any", *files)

    assert "PrivateKeyEntry" in tool("keytool", "-list")
    tool("keytool", "-delete -alias mykey")
    assert "contains 0 entries" in tool("keytool", "-list")


@pytest.mark.soak_only
@pytest.mark.parametrize(
    ("algorithm", "name", "block"),
    [("WrappedEd25519", "Ed25519", "EC"), ("WrappedRSA -keysize 2048", "RSA-2048", "RSA")],
)
def test_keytool_and_jarsigner_with_other_keys(keyed_card, tool, store, algorithm, name, block):
    tool("keytool", f"{NEW_KEY} {algorithm}")
    own = x509.load_pem_x509_certificate(store.read_bytes())
    own.verify_directly_issued_by(own)
    blob = wrapping.Blob.parse(store.read_bytes())
    assert (blob.public_key, blob.curve.name) == (own.public_key(), name)

    archive = unsigned_jar(store.parent)
    before = keyed_card.counts()
    tool("jarsigner", "-storetype ECCP", archive, "mykey")
    assert (keyed_card.counts() - before).sign == 1
    with zipfile.ZipFile(archive) as contents:
        assert f"META-INF/MYKEY.{block}" in contents.namelist()
    without_eccp = jdk.HOME / "bin/jarsigner", "-J-Duser.language=en", "-verify", archive
    assert "jar verified" in jdk.run(*without_eccp).stdout


def test_keytool_puts_no_plain_key_in_the_store(tool, store):
    said = tool("keytool", f"{NEW_KEY} EC", status=1)
    assert "holds only wrapped keys" in said
    assert not store.exists()


def test_keytool_says_why_it_cannot_make_a_key(card, tool, store, tmp_path):
    unplugged = environment(tmp_path / "unplugged") | {"ECCP_FALLBACK": "on"}
    line = f"{NEW_KEY} WrappedEC"
    assert "no card can be reached" in tool("keytool", line, env=unplugged, status=1)
    assert "no wrapping key" in tool("keytool", line, env=card.env, status=1)
    assert not store.exists()


@pytest.mark.parametrize(
    ("kind", "protocol", "place"),
    [
        *product(["EC"], ["TLSv1.2", "TLSv1.3"], ["first", "last"]),
        ("Ed25519", "TLSv1.3", "first"),
        pytest.param("Ed25519", "TLSv1.2", "last", marks=pytest.mark.soak_only),
        pytest.param("RSA", "TLSv1.2", "first", marks=pytest.mark.soak_only),
        pytest.param("RSA", "TLSv1.3", "last", marks=pytest.mark.soak_only),
    ],
)
def test_jsse_handshake(keyed_card, rsa_key, tmp_path, kind, protocol, place):
    """Behind the JDK's providers, ECCP gets the wrapped key's signatures alone."""
    key = {"EC": None, "Ed25519": ed25519.Ed25519PrivateKey.generate(), "RSA": rsa_key}[kind]
    identity = save_wrapped(tmp_path, issue("Server", None, key=key))
    flags = [f"-Deccp.last={place == 'last'}"]
    for role in ("keyStore", "trustStore"):
        flags += [f"-Djavax.net.ssl.{role}={identity.store}", f"-Djavax.net.ssl.{role}Type=ECCP"]

    before = keyed_card.counts()
    session = jdk.java("eccp.tests.Handshake", protocol, env=keyed_card.env, flags=flags)
    done = keyed_card.counts() - before
    assert session.startswith(protocol)
    assert done.sign == 2
    assert (done.total == 2) == (place == "last")
