"""A PKCS#11 token in a folder."""

from tests.java import jdk
from tests.java.identity import PASSPHRASE
from tests.support.card import environment

MODULE = "/usr/lib/softhsm/libsofthsm2.so"
SETTINGS = f"""name = test
library = {MODULE}
slotListIndex = 0
attributes(*, CKO_PRIVATE_KEY, *) = {{
  CKA_SENSITIVE = true
  CKA_EXTRACTABLE = false
  CKA_SIGN = true
}}
"""


def make_token(folder, identity=None):
    """Gives an environment that has the token, and neither a card nor fallback."""
    (folder / "tokens").mkdir()
    (folder / "softhsm.conf").write_text(f"directories.tokendir = {folder}/tokens\n")
    (folder / "token.conf").write_text(SETTINGS)
    env = environment(folder / "unplugged") | {"SOFTHSM2_CONF": str(folder / "softhsm.conf")}
    pins = "--pin", PASSPHRASE, "--so-pin", PASSPHRASE
    jdk.run("softhsm2-util", "--init-token", "--free", "--label", "token", *pins, env=env)
    if identity:
        source = "-srckeystore", identity.store, "-srcstorepass", PASSPHRASE
        target = "-destkeystore", "NONE", "-deststoretype", "PKCS11", "-deststorepass", PASSPHRASE
        provider = "-addprovider", "SunPKCS11", "-providerarg", folder / "token.conf"
        keytool = jdk.HOME / "bin/keytool", "-J-XX:TieredStopAtLevel=1"
        jdk.run(*keytool, "-importkeystore", *source, *target, *provider, env=env)
    return env
