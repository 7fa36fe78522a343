"""The JDK's own users of ECDSA and ECDH, unchanged, on the card."""

import zipfile

import pytest
from cryptography import x509

from tests.java import jdk
from tests.java.identity import ALIAS, PASSPHRASE, make_identity
from tests.support.card import BUILD, environment

# The two ways of docs/java.md.
AGENT = f"-javaagent:{jdk.JAR}"
PROPERTIES = f"-Djava.security.properties={BUILD}/share/eccp/eccp.security --module-path={jdk.JAR}"


def with_options(env, options):
    return {**env, "JAVA_TOOL_OPTIONS": f"{options} -XX:TieredStopAtLevel=1"}


@pytest.fixture
def keytool(card, tmp_path):
    def run(line, env=card.env, **options):
        store = ("-keystore", tmp_path / "keys.p12", "-storepass", PASSPHRASE)
        command = (jdk.HOME / "bin/keytool", *line.split(), *store)
        return jdk.run(*command, env=with_options(env, AGENT), **options).stdout

    return run


@pytest.mark.parametrize(
    ("option", "curve"),
    [
        ("-groupname secp256r1", "secp256r1"),
        ("-groupname brainpoolP256r1", "brainpoolP256r1"),
        ("-keysize 256", "secp256r1"),
    ],
)
def test_keytool_makes_its_key_and_signs_on_the_card(card, keytool, option, curve):
    before = card.counts()
    keytool(f"-genkeypair -keyalg EC {option} -dname CN=Clerk")
    done = card.counts() - before
    assert done.keygen == 1
    assert done.sign >= 1
    certificate = x509.load_pem_x509_certificate(keytool("-exportcert -rfc").encode())
    certificate.verify_directly_issued_by(certificate)
    assert certificate.public_key().curve.name == curve


def test_keytool_requests_and_issues_a_certificate_on_the_card(card, keytool, tmp_path):
    identity = make_identity(tmp_path)
    identity.store.rename(tmp_path / "keys.p12")
    before = card.counts()
    request = keytool(f"-certreq -alias {ALIAS}")
    assert (card.counts() - before).sign == 1
    assert x509.load_pem_x509_csr(request.encode()).is_signature_valid

    before = card.counts()
    issued = keytool(f"-gencert -rfc -alias {ALIAS}", input=request)
    done = card.counts() - before
    assert done.sign == 1
    assert done.verify >= 1
    issuer = x509.load_pem_x509_certificate(identity.certificate.read_bytes())
    x509.load_pem_x509_certificate(issued.encode()).verify_directly_issued_by(issuer)


def test_keytool_makes_no_key_in_software_with_fallback_off(keytool, tmp_path):
    unplugged = environment(tmp_path / "unplugged")
    said = keytool("-genkeypair -keyalg EC -dname CN=Clerk", env=unplugged, status=1)
    assert "ProviderException: eccp: no card can be reached" in said


@pytest.mark.parametrize("options", [AGENT, PROPERTIES], ids=["agent", "properties"])
def test_jarsigner(card, tmp_path, options):
    identity = make_identity(tmp_path)
    archive = tmp_path / "application.jar"
    with zipfile.ZipFile(archive, "w") as contents:
        contents.writestr("notice.txt", "signed on the card")
    jarsigner = jdk.HOME / "bin/jarsigner"
    env = with_options(card.env, options)

    before = card.counts()
    jdk.run(
        jarsigner, "-keystore", identity.store, "-storepass", PASSPHRASE, archive, ALIAS, env=env
    )
    assert (card.counts() - before).sign == 1
    verify = (jarsigner, "-J-Duser.language=en", "-verify", archive)
    assert "jar verified" in jdk.run(*verify).stdout

    before = card.counts()
    assert "jar verified" in jdk.run(*verify, env=env).stdout
    assert (card.counts() - before).verify >= 1


@pytest.mark.parametrize(
    ("protocol", "groups"),
    [
        ("TLSv1.2", "secp256r1"),
        ("TLSv1.3", "secp256r1"),
        ("TLSv1.2", "x25519,secp256r1"),  # the second is for the certificate
        ("TLSv1.3", "x25519"),
    ],
)
def test_jsse_handshake(card, tmp_path, protocol, groups):
    identity = make_identity(tmp_path)
    flags = [f"-Djdk.tls.namedGroups={groups}"]
    for store in ("keyStore", "trustStore"):
        flags += [f"-Djavax.net.ssl.{store}={identity.store}"]
        flags += [f"-Djavax.net.ssl.{store}Password={PASSPHRASE}"]

    before = card.counts()
    session = jdk.java("eccp.tests.Handshake", protocol, env=card.env, flags=flags)
    done = card.counts() - before
    assert session.startswith(protocol)
    assert (done.sign, done.keygen, done.ecdh) == (2, 2, 2)
    assert done.verify >= 2
