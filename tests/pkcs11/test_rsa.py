"""RSA keys, as stock OpenSSL judges them. The card is slow at these, so its work is overlapped."""

import hashlib
from contextlib import ExitStack

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from tests.openssl.installation import overlapped
from tests.pkcs11 import folder
from tests.pkcs11.application import PIN, refused
from tests.pkcs11.cryptoki import NUMBERS, encode
from tests.pkcs11.keys import MESSAGE, NO, YES, offer, public_key_of, spki
from tests.support import wrapping

GENERATION = "CKM_RSA_PKCS_KEY_PAIR_GEN"
HASHES = ["SHA1", "SHA224", "SHA256", "SHA384", "SHA512"]
HASHES += [f"SHA3_{bits}" for bits in (224, 256, 384, 512)]
SECRETS = ["PRIVATE_EXPONENT", "PRIME_1", "PRIME_2", "EXPONENT_1", "EXPONENT_2", "COEFFICIENT"]
SHAPE = "the card needs RSA-2048, 3072 or 4096, e = 65537 and two primes of one size"


def pkcs1(name):
    """This and the next two give a mechanism, and OpenSSL's arguments for the same."""
    return f"CKM_{name}_RSA_PKCS", (padding.PKCS1v15(), getattr(hashes, name)())


def pss(name, mgf1="SHA1", salt=20, kind=None):
    digest = f"CKM_{name}".replace("SHA1", "SHA_1")
    mechanism = kind or f"CKM_{name}_RSA_PKCS_PSS", digest, f"CKG_MGF1_{mgf1}", salt
    scheme = padding.PSS(padding.MGF1(getattr(hashes, mgf1)()), salt)
    return mechanism, (scheme, getattr(hashes, name)())


def oaep(name="SHA256", mgf1="SHA1", label=b"label"):
    digest = f"CKM_{name}".replace("SHA1", "SHA_1")
    parameter = digest, f"CKG_MGF1_{mgf1}", "CKZ_DATA_SPECIFIED", label, len(label)
    scheme = padding.OAEP(padding.MGF1(getattr(hashes, mgf1)()), getattr(hashes, name)(), label)
    return ("CKM_RSA_PKCS_OAEP", *parameter), scheme


OAEP, OPENSSLS_OAEP = oaep()
LONGEST_PLAINTEXT = 256 - 2 * 32 - 2


def big_endian(number):
    return number.to_bytes(-(-number.bit_length() // 8))


def public_template(key):
    numbers = key.public_key().public_numbers()
    return {
        "CLASS": "CKO_PUBLIC_KEY",
        "KEY_TYPE": "CKK_RSA",
        "MODULUS": b"\0" + big_endian(numbers.n),  # as a signed number has it
        "PUBLIC_EXPONENT": big_endian(numbers.e),
    }


def private_template(key):
    numbers = key.private_numbers()
    secrets = numbers.d, numbers.p, numbers.q, numbers.dmp1, numbers.dmq1, numbers.iqmp
    template = public_template(key) | {"CLASS": "CKO_PRIVATE_KEY", "TOKEN": True}
    return template | dict(zip(SECRETS, map(big_endian, secrets), strict=True))


def at_once(app, *jobs):
    """Calls each with a thread and a session of its own."""
    with ExitStack() as stack:
        threads = [stack.enter_context(app.thread()) for _ in jobs]
        for thread in threads:
            thread.open()
        overlapped(lambda number: jobs[number](threads[number]), range(len(jobs)))


def signs(private, key, mechanism, arguments, data=MESSAGE):
    return lambda app: key.public_key().verify(
        app.sign(private, data, mechanism), MESSAGE, *arguments
    )


@pytest.fixture(scope="module")
def key():
    return rsa.generate_private_key(65537, 2048)


@pytest.fixture
def private(app, key):
    """From a file, since libeccp tries each new blob on the card."""
    return offer(app, wrapping.wrap(key).pem())


def test_keys_are_imported_sign_and_decrypt(app, expect, key, private, tokens):
    ciphertext = key.public_key().encrypt(MESSAGE, OPENSSLS_OAEP)

    def decrypts_after_a_query_and_a_short_buffer(app):
        app.start("Decrypt", OAEP, private)
        assert app.attempt("C_Decrypt", ciphertext, None) == ("CKR_OK", LONGEST_PLAINTEXT)
        assert app.attempt("C_Decrypt", ciphertext, 1) == ("CKR_BUFFER_TOO_SMALL", len(MESSAGE))
        assert app.output("C_Decrypt", ciphertext) == MESSAGE

    def imports(app):
        imported = app.create(**private_template(key), LABEL=b"imported", DECRYPT=True)
        assert app.get(imported, "MODULUS") == big_endian(key.public_key().public_numbers().n)
        assert app.get(imported, "PUBLIC_KEY_INFO") == spki(key.public_key())
        assert (app.get(imported, "SIGN"), app.get(imported, "LOCAL")) == (NO, NO)
        for name in SECRETS:
            with refused("ATTRIBUTE_SENSITIVE"):
                app.get(imported, name)

    in_parts = [MESSAGE[:5], MESSAGE[5:]]
    with expect(sign=3):
        at_once(
            app,
            imports,
            signs(private, key, *pss("SHA384"), in_parts),
            decrypts_after_a_query_and_a_short_buffer,
        )
    assert folder.blobs(tokens / "0", PIN) == [wrapping.wrap(key)] * 2
    for stored in folder.private_objects(tokens / "0", PIN):
        assert not stored.keys() & {NUMBERS[f"CKA_{name}"] for name in SECRETS}


@pytest.mark.soak_only
def test_digests_the_extremes_and_a_wrong_label(app, expect, key, private):
    digest = hashlib.sha256(MESSAGE).digest()
    digest_info = bytes.fromhex("3031300d060960864801650304020105000420") + digest  # RFC 8017, 9.2

    def decrypts(plaintext):
        def job(app):
            ciphertext = key.public_key().encrypt(plaintext, OPENSSLS_OAEP)
            assert app.decrypt(private, ciphertext, OAEP) == plaintext

        return job

    def refuses_another_label(app):
        ciphertext = key.public_key().encrypt(MESSAGE, oaep(label=b"another")[1])
        with refused("ENCRYPTED_DATA_INVALID"):
            app.decrypt(private, ciphertext, OAEP)

    with expect(sign=7):
        at_once(
            app,
            signs(private, key, "CKM_RSA_PKCS", pkcs1("SHA256")[1], digest_info),
            signs(private, key, *pkcs1("SHA3_256")),
            signs(private, key, *pss("SHA256", salt=0, kind="CKM_RSA_PKCS_PSS"), digest),
            signs(private, key, *pss("SHA3_512", "SHA3_224", salt=256 - 64 - 2)),
            decrypts(b""),
            decrypts(bytes(LONGEST_PLAINTEXT)),
            refuses_another_label,
        )


@pytest.mark.soak_only
def test_a_new_pair_does_not_claim_to_be_the_cards(app, expect, tokens):
    with expect(sign=1):  # libeccp tries the blob
        public, private = app.generate({"MODULUS_BITS": 2048}, {"TOKEN": True}, GENERATION)
    (blob,) = folder.blobs(tokens / "0", PIN)
    assert blob.unwrap().public_key() == public_key_of(app, public) == public_key_of(app, private)
    for name in ("LOCAL", "ALWAYS_SENSITIVE", "NEVER_EXTRACTABLE", "EXTRACTABLE"):
        assert app.get(private, name) == NO
    assert app.get(public, "LOCAL") == NO
    assert app.get(private, "KEY_GEN_MECHANISM") == encode(-1)


def test_generation_is_not_called_hardware(app):
    assert app.mechanism_info(GENERATION) == [2048, 4096, 1 << 16]
    assert app.mechanism_info("CKM_RSA_PKCS") == [2048, 4096, 1 | 1 << 11 | 1 << 13]


@pytest.mark.soak_only
def test_the_largest_key_signs(app, expect):
    key = rsa.generate_private_key(65537, 4096)
    with expect(sign=1):
        signs(offer(app, wrapping.wrap(key).pem()), key, *pkcs1("SHA512"))(app)


def test_queries_and_refusals_cost_the_card_nothing(app, expect, private):
    with expect():
        app.start("Sign", "CKM_RSA_PKCS", private)
        assert app.attempt("C_Sign", MESSAGE, None) == ("CKR_OK", 256)
        assert app.attempt("C_Sign", MESSAGE, 255) == ("CKR_BUFFER_TOO_SMALL", 256)
        with refused("DATA_LEN_RANGE"):
            app.output("C_Sign", bytes(246))
        with refused("DATA_LEN_RANGE"):
            app.sign(private, bytes(31), pss("SHA256", kind="CKM_RSA_PKCS_PSS")[0])
        with refused("ENCRYPTED_DATA_LEN_RANGE"):
            app.decrypt(private, bytes(255), OAEP)
        with refused("ENCRYPTED_DATA_INVALID"):
            app.decrypt(private, b"\xff" * 256, OAEP)
        with refused("MECHANISM_INVALID"):
            app.decrypt(private, bytes(256), "CKM_RSA_PKCS")
    assert "use OAEP" in app.log()[-1]


def test_bad_parameters_are_refused(app, private):
    for function, mechanism in (
        ("Sign", "CKM_RSA_PKCS_PSS"),
        ("Sign", pss("SHA256", salt=256 - 32 - 1)[0]),
        ("Sign", pss("SHA256", kind="CKM_SHA384_RSA_PKCS_PSS")[0]),
        ("Sign", ("CKM_RSA_PKCS_PSS", "CKM_MD5", "CKG_MGF1_SHA1", 0)),
        ("Sign", ("CKM_RSA_PKCS_PSS", "CKM_SHA256", 0, 0)),
        ("Decrypt", "CKM_RSA_PKCS_OAEP"),
        ("Decrypt", (*OAEP[:3], 0, b"label", 5)),
        ("Decrypt", (*OAEP[:4], 0, 5)),
    ):
        with refused("MECHANISM_PARAM_INVALID"):
            app.start(function, mechanism, private)


def test_a_key_for_one_use_never_gains_the_other(app, private):
    signer, decrypter = app.copy(private, DECRYPT=False), app.copy(private, SIGN=False)
    with refused("KEY_FUNCTION_NOT_PERMITTED"):
        app.start("Decrypt", OAEP, signer)
    with refused("KEY_FUNCTION_NOT_PERMITTED"):
        app.start("Sign", "CKM_RSA_PKCS", decrypter)
    for change in (app.set, app.copy):
        for handle, use in ((signer, "DECRYPT"), (decrypter, "SIGN")):
            with refused("ATTRIBUTE_READ_ONLY"):
                change(handle, **{use: True})


def test_a_key_that_the_card_does_not_take_is_explained(app, key):
    for exponent, bits in ((65537, 1024), (3, 2048)):
        with refused("ATTRIBUTE_VALUE_INVALID"):
            app.create(**private_template(rsa.generate_private_key(exponent, bits)))
        with refused("ATTRIBUTE_VALUE_INVALID"):
            template = {"MODULUS_BITS": bits, "PUBLIC_EXPONENT": big_endian(exponent)}
            app.generate(template, {}, GENERATION)
    assert app.log() == [SHAPE] * 4

    template = private_template(key)
    with refused("ATTRIBUTE_VALUE_INVALID"):
        app.create(**template | {"EXPONENT_1": template["EXPONENT_2"]})
    del template["PRIME_1"]
    with refused("TEMPLATE_INCOMPLETE"):
        app.create(**template)
    with refused("TEMPLATE_INCOMPLETE"):
        app.generate({}, {}, GENERATION)
    assert app.find() == []


def test_public_keys_need_no_card_and_no_shape_of_its(app, expect):
    key = rsa.generate_private_key(3, 2056)
    with expect():
        public = app.create(**public_template(key))
        assert app.get(public, "MODULUS_BITS") == encode(2056)
        for name in HASHES:
            for mechanism, arguments in (pkcs1(name), pss(name, name)):
                signature = key.sign(MESSAGE, *arguments)
                app.verify(public, MESSAGE, signature, mechanism)
                with refused("SIGNATURE_INVALID"):
                    app.verify(public, [MESSAGE, b"!"], signature, mechanism)
        with refused("SIGNATURE_INVALID"):
            app.verify(public, MESSAGE, signature, pss(name, name, salt=21)[0])
        for mechanism, scheme in (oaep(), oaep("SHA1", "SHA512", b"")):
            assert key.decrypt(app.encrypt(public, MESSAGE, mechanism), scheme) == MESSAGE
        with refused("DATA_LEN_RANGE"):
            app.encrypt(public, bytes(257 - 2 * 32 - 1), OAEP)
    for fault in ({"MODULUS": b"\xff" * 128}, {"PUBLIC_EXPONENT": b"\1"}):
        with refused("ATTRIBUTE_VALUE_INVALID"):
            app.create(**public_template(key) | fault)


def test_a_wrapped_keys_file_becomes_a_pair(app, key, private):
    identifier = x509.SubjectKeyIdentifier.from_public_key(key.public_key()).digest
    assert len(app.find(ID=identifier, KEY_TYPE="CKK_RSA")) == 2
    assert [app.get(private, use) for use in ("SIGN", "DECRYPT", "DERIVE")] == [YES, YES, NO]
    (public,) = app.find(VERIFY=True, ENCRYPT=True)
    assert public_key_of(app, public) == key.public_key()
