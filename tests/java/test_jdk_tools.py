"""The JDK's own users of ECDSA and ECDH, unchanged, on the card."""

import zipfile

import pytest

from tests.java import jdk
from tests.java.identity import ALIAS, PASSPHRASE, make_identity

# As docs/java.md gives it.
AHEAD_OF_SUNEC = "security.provider.3=ECCP\nsecurity.provider.13=SunEC\n"


def test_jarsigner(card, tmp_path):
    identity = make_identity(tmp_path)
    archive = tmp_path / "application.jar"
    with zipfile.ZipFile(archive, "w") as contents:
        contents.writestr("notice.txt", "signed on the card")
    (tmp_path / "eccp.security").write_text(AHEAD_OF_SUNEC)
    jarsigner = jdk.HOME / "bin/jarsigner"

    before = card.counts()
    jdk.run(
        jarsigner,
        f"-J--module-path={jdk.JAR}",
        f"-J-Djava.security.properties={tmp_path}/eccp.security",
        *("-keystore", identity.store, "-storepass", PASSPHRASE, archive, ALIAS),
        env=card.env,
    )
    assert (card.counts() - before).sign == 1
    assert "jar verified" in jdk.run(jarsigner, "-J-Duser.language=en", "-verify", archive).stdout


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
