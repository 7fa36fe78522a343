"""Programs that know only PKCS#11, on tokens that they make themselves."""

from functools import partial

import pytest
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.openssl.installation import overlapped
from tests.pkcs11.application import MODULE, TYPED_PIN, TYPED_SO_PIN
from tests.pkcs11.keys import MESSAGE, spki

ECDSA = ec.ECDSA(hashes.SHA256())
PINS = {"GNUTLS_PIN": TYPED_PIN, "GNUTLS_SO_PIN": TYPED_SO_PIN}
TOKEN = "pkcs11:token=test"


@pytest.fixture
def p11tool(run):
    """Logged in to a token of its own making."""
    p11tool = partial(run, "p11tool", "--provider", MODULE, **PINS)
    p11tool("--initialize", "--label", "test", "pkcs11:model=eccp")
    p11tool("--initialize-pin", TOKEN)
    return partial(p11tool, "--login")


@pytest.fixture
def request_certificate(run, tmp_path):
    """Has certtool sign with the key of this label, and OpenSSL check it. Gives the public key."""
    (tmp_path / "template").write_text('cn = "test"\n')

    def request(label, options=""):
        command = f"certtool --generate-request --template template --outfile {label}.csr {options}"
        run(command, "--provider", MODULE, "--load-privkey", f"{TOKEN};object={label}", **PINS)
        assert "verify OK" in run(f"openssl req -in {label}.csr -verify -noout")
        return run(f"openssl req -in {label}.csr -pubkey -noout")

    return request


@pytest.fixture
def key_file(run, tmp_path):
    run("openssl genpkey -algorithm EC -pkeyopt group:P-256 -out key.pem")
    return serialization.load_pem_private_key((tmp_path / "key.pem").read_bytes(), None)


def test_pkcs11_tool_generates_signs_verifies_and_derives(tool, run, expect, tmp_path):
    peer = ec.generate_private_key(ec.SECP256R1())
    (tmp_path / "peer").write_bytes(spki(peer.public_key()))
    (tmp_path / "message").write_bytes(MESSAGE * 100)  # more than it sends in one part
    signing = "--id 01 -m ECDSA-SHA256 --signature-format openssl -i message"
    with expect(keygen=1, sign=1, verify=1, ecdh=1):
        tool("--keypairgen --key-type EC:prime256v1 --id 01 --usage-sign --usage-derive")
        tool(f"--sign {signing} -o signature")
        assert "is valid" in tool(f"--verify {signing} --signature-file signature")
        tool("--derive -m ECDH1-DERIVE --id 01 -i peer -o secret")
    tool("--read-object --type pubkey --id 01 -o public")
    run("openssl dgst -sha256 -verify public -signature signature message")
    public_key = serialization.load_der_public_key((tmp_path / "public").read_bytes())
    assert (tmp_path / "secret").read_bytes() == peer.exchange(ec.ECDH(), public_key)
    assert "sensitive, always sensitive, never extractable, local" in tool("--list-objects")


def test_pkcs11_tool_imports_a_key_and_its_certificate(tool, run, expect, key_file, tmp_path):
    run("openssl req -x509 -key key.pem -subj /CN=test -outform DER -out certificate")
    tool("--write-object key.pem --type privkey --id 02")
    tool("--write-object certificate --type cert --id 02")
    tool("--read-object --type cert --id 02 -o copy")
    assert (tmp_path / "copy").read_bytes() == (tmp_path / "certificate").read_bytes()
    with expect(sign=1):
        tool("--sign --id 02 -m ECDSA-SHA256 -f openssl -i message -o signature")
    key_file.public_key().verify((tmp_path / "signature").read_bytes(), MESSAGE, ECDSA)
    tool("--delete-object --type privkey --id 02")
    assert "Private Key" not in tool("--list-objects")


def test_pkcs11_tool_gives_a_key_only_the_uses_that_it_names(tool, key_file):
    tool("--keypairgen --key-type EC:prime256v1 --id 01 --usage-derive")
    tool("--write-object key.pem --type privkey --id 02 --usage-derive")
    assert tool("--list-objects").count("Usage:      derive\n") == 3


def test_pkcs11_tool_with_ed25519(tool, run, expect, tmp_path):
    (tmp_path / "message").write_bytes(MESSAGE * 100)  # more than it sends in one part
    with expect(keygen=1, sign=1, verify=1):
        tool("--keypairgen --key-type EC:edwards25519 --id 01")
        tool("--sign --id 01 -m EDDSA -i message -o signature")
        assert "is valid" in tool("--verify --id 01 -m EDDSA -i message --signature-file signature")
    tool("--read-object --type pubkey --id 01 -o public")
    run("openssl pkeyutl -verify -rawin -pubin -inkey public -sigfile signature -in message")


@pytest.mark.soak_only
def test_pkcs11_tool_with_rsa(tool, run, expect, tmp_path):
    run("openssl genpkey -algorithm RSA -out key.pem")
    commands = (
        "--keypairgen --key-type rsa:2048 --id 01",
        "--write-object key.pem --type privkey --id 02 --usage-sign",
    )
    with expect(sign=2):  # libeccp tries each blob
        assert "Access:     sensitive\n" in overlapped(tool, commands)[0]
    tool("--read-object --type pubkey --id 01 -o public")
    oaep = "-pkeyopt rsa_padding_mode:oaep -pkeyopt rsa_oaep_md:sha256"
    run(f"openssl pkeyutl -encrypt -pubin -inkey public {oaep} -in message -out ciphertext")
    commands = (
        "--sign --id 02 -m SHA256-RSA-PKCS -i message -o pkcs1",
        "--sign --id 01 -m SHA256-RSA-PKCS-PSS -i message -o pss",
        "--decrypt --id 01 -m RSA-PKCS-OAEP --hash-algorithm SHA256 -i ciphertext -o plaintext",
    )
    with expect(sign=3):
        overlapped(tool, commands)
        verify = "--verify --id 01 -m SHA256-RSA-PKCS-PSS -i message --signature-file pss"
        assert "is valid" in tool(verify)
    run("openssl dgst -sha256 -prverify key.pem -signature pkcs1 message")
    run("openssl dgst -sha256 -verify public -sigopt rsa_padding_mode:pss -signature pss message")
    assert (tmp_path / "plaintext").read_bytes() == MESSAGE


@pytest.mark.parametrize(
    ("kind", "algorithm"),
    [("ecdsa --curve secp256r1", "EC -pkeyopt group:P-256"), ("ed25519", "ed25519")],
    ids=["ECDSA", "Ed25519"],
)
def test_gnutls_on_a_curve(p11tool, request_certificate, run, expect, kind, algorithm):
    run(f"openssl genpkey -algorithm {algorithm} -out key.pem")
    p11tool("--write --load-privkey key.pem --label imported", TOKEN)
    with expect(keygen=1):
        p11tool(f"--generate-privkey {kind} --label new", TOKEN)
    assert "CKA_NEVER_EXTRACTABLE" in p11tool("--list-privkeys", f"{TOKEN};object=new")
    with expect(sign=1):
        assert request_certificate("new") in p11tool("--export-pubkey", f"{TOKEN};object=new")
    with expect(sign=1):
        assert "ok" in p11tool("--test-sign --hash SHA512", f"{TOKEN};object=new")


@pytest.mark.soak_only
def test_gnutls_with_rsa(p11tool, request_certificate, run, expect):
    run("openssl genpkey -algorithm RSA -out key.pem")
    commands = (
        f"--generate-privkey rsa --bits 2048 --label new {TOKEN}",
        f"--write --load-privkey key.pem --label imported {TOKEN}",
    )
    with expect(sign=2):  # libeccp tries each blob
        overlapped(p11tool, commands)
    assert "CKA_NEVER_EXTRACTABLE" not in p11tool("--list-privkeys", f"{TOKEN};object=new")
    requests = ("imported", "--sign-params RSA-PSS"), ("new", "")
    with expect(sign=2):
        imported, new = overlapped(lambda each: request_certificate(*each), requests)
    assert imported == run("openssl pkey -in key.pem -pubout")
    assert new in p11tool("--export-pubkey", f"{TOKEN};object=new")
