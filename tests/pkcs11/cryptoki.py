"""PKCS#11 through ctypes. Templates are keywords without CKA_, and constants are their names."""

import ctypes
import re
from ctypes import byref, c_ulong, c_void_p, create_string_buffer
from pathlib import Path

HEADER = Path("/usr/include/p11-kit-1/p11-kit/pkcs11.h").read_text()
DEFINITIONS = re.findall(r"#define (CK\w+)\s+\(?(\w+?)(?:UL)?\)?\s", HEADER)
NUMBERS = {name: int(value, 0) for name, value in DEFINITIONS if value[0].isdigit()} | {
    "CKA_ALLOWED_MECHANISMS": 0x40000600,
    "CKK_EC_MONTGOMERY": 0x41,
    "CKM_EC_MONTGOMERY_KEY_PAIR_GEN": 0x1056,
    "CKM_ECDSA_SHA3_256": 0x1048,
}
for bits, digest, mgf1, pkcs1, pss in (
    (224, 0x2B5, 6, 0x66, 0x67),
    (256, 0x2B0, 7, 0x60, 0x63),
    (384, 0x2C0, 8, 0x61, 0x64),
    (512, 0x2D0, 9, 0x62, 0x65),
):
    NUMBERS |= {f"CKM_SHA3_{bits}": digest, f"CKG_MGF1_SHA3_{bits}": mgf1}
    NUMBERS |= {f"CKM_SHA3_{bits}_RSA_PKCS": pkcs1, f"CKM_SHA3_{bits}_RSA_PKCS_PSS": pss}
ERRORS = {value: name for name, value in NUMBERS.items() if name.startswith("CKR_")}
FUNCTIONS = re.findall(r"^  CK_C_\w+ (C_\w+);", HEADER, re.MULTILINE)
READ_ONLY, READ_WRITE = 4, 6


class Refusal(Exception):
    """Its argument is the name of the return value."""


def encode(value):
    match value:
        case bool():
            return bytes([value])
        case int():
            return bytes(c_ulong(value))
        case str():
            return encode(NUMBERS[value])
        case list():
            return b"".join(map(encode, value))
    return value


def structure(*fields):
    """Of numbers and buffers, each as wide as a pointer. It keeps the buffers alive."""
    made = (c_ulong * len(fields))(
        *(field if isinstance(field, int) else ctypes.addressof(field) for field in fields)
    )
    made.buffers = fields
    return made


def buffer(data):
    return create_string_buffer(data, len(data)), len(data)


def template(attributes):
    rows = [(NUMBERS[f"CKA_{name}"], *buffer(encode(value))) for name, value in attributes.items()]
    return structure(*(field for row in rows for field in row)), len(rows)


def mechanism(kind):
    """From its name, or from a tuple of that and its parameter's numbers, names and bytes."""
    if isinstance(kind, str):
        return structure(NUMBERS[kind], 0, 0)
    name, *fields = kind
    parameter = structure(
        *(
            buffer(each)[0] if isinstance(each, bytes) else NUMBERS.get(each, each)
            for each in fields
        )
    )
    return structure(NUMBERS[name], parameter, ctypes.sizeof(parameter))


class Cryptoki:
    """After `open`, calls go to that session."""

    def __init__(self, path):
        functions = ctypes.POINTER(c_void_p)()
        assert ctypes.CDLL(path).C_GetFunctionList(byref(functions)) == 0
        self.functions = dict(zip(FUNCTIONS, functions[1 : len(FUNCTIONS) + 1], strict=True))
        self.session = None

    def call(self, name, *arguments):
        arguments = [c_ulong(each) if isinstance(each, int) else each for each in arguments]
        if result := ctypes.CFUNCTYPE(c_ulong)(self.functions[name])(*arguments):
            raise Refusal(ERRORS[result])

    def in_session(self, name, *arguments):
        self.call(name, self.session, *arguments)

    def _make(self, name, *arguments):
        handle = c_ulong()
        self.in_session(name, *arguments, byref(handle))
        return handle.value

    def initialize(self, flags=0, callbacks=0):
        self.call("C_Initialize", structure(*[1] * callbacks, *[0] * (4 - callbacks), flags, 0))

    def finalize(self):
        self.call("C_Finalize", None)

    def slots(self):
        count = c_ulong()
        self.call("C_GetSlotList", 1, None, byref(count))
        slots = (c_ulong * count.value)()
        self.call("C_GetSlotList", 1, slots, byref(count))
        return list(slots)

    def label(self, slot):
        info = (c_ulong * 26)()
        self.call("C_GetTokenInfo", slot, info)
        return bytes(info)[:32].rstrip()

    def mechanism_info(self, kind):
        info = (c_ulong * 3)()
        self.call("C_GetMechanismInfo", 0, NUMBERS[kind], info)
        return list(info)

    def init_token(self, slot, pin, label):
        self.call("C_InitToken", slot, *buffer(pin), label.ljust(32))

    def open(self, slot=0, flags=READ_WRITE):
        session = c_ulong()
        self.call("C_OpenSession", slot, flags, None, None, byref(session))
        self.session = session.value
        return self.session

    def close(self):
        self.in_session("C_CloseSession")

    def login(self, pin, user="CKU_USER"):
        self.in_session("C_Login", NUMBERS[user], *buffer(pin))

    def logout(self):
        self.in_session("C_Logout")

    def init_pin(self, pin):
        self.in_session("C_InitPIN", *buffer(pin))

    def set_pin(self, old, new):
        self.in_session("C_SetPIN", *buffer(old), *buffer(new))

    def create(self, **attributes):
        return self._make("C_CreateObject", *template(attributes))

    def copy(self, handle, **attributes):
        return self._make("C_CopyObject", handle, *template(attributes))

    def destroy(self, handle):
        self.in_session("C_DestroyObject", handle)

    def set(self, handle, **attributes):
        self.in_session("C_SetAttributeValue", handle, *template(attributes))

    def get(self, handle, name):
        kind = NUMBERS[f"CKA_{name}"] if isinstance(name, str) else name
        query = structure(kind, 0, 0)
        self.in_session("C_GetAttributeValue", handle, query, 1)
        value = buffer(bytes(query[2]))
        self.in_session("C_GetAttributeValue", handle, structure(kind, *value), 1)
        return value[0].raw

    def find(self, **attributes):
        found, count = (c_ulong * 1000)(), c_ulong()
        self.in_session("C_FindObjectsInit", *template(attributes))
        self.in_session("C_FindObjects", found, len(found), byref(count))
        self.in_session("C_FindObjectsFinal")
        return found[: count.value]

    def generate(self, public, private, kind="CKM_EC_KEY_PAIR_GEN"):
        public_key = c_ulong()
        arguments = mechanism(kind), *template(public), *template(private), byref(public_key)
        private_key = self._make("C_GenerateKeyPair", *arguments)
        return public_key.value, private_key

    def start(self, function, kind, key):
        self.in_session(f"C_{function}Init", mechanism(kind), key)

    def attempt(self, name, data, room):
        """The return value and the size, from a call with this much room, or with no buffer."""
        size = c_ulong(room or 0)
        try:
            self.in_session(name, *buffer(data), room and create_string_buffer(room), byref(size))
        except Refusal as refusal:
            return str(refusal), size.value
        return "CKR_OK", size.value

    def output(self, name, data=None):
        """Asks for the size first, as most programs do."""
        call, size = (name,) if data is None else (name, *buffer(data)), c_ulong()
        self.in_session(*call, None, byref(size))
        output = create_string_buffer(size.value)
        self.in_session(*call, output, byref(size))
        return output.raw[: size.value]

    def sign(self, key, message, kind="CKM_ECDSA_SHA256"):
        """A list is sent in parts."""
        self.start("Sign", kind, key)
        if isinstance(message, bytes):
            return self.output("C_Sign", message)
        for part in message:
            self.in_session("C_SignUpdate", *buffer(part))
        return self.output("C_SignFinal")

    def verify(self, key, message, signature, kind="CKM_ECDSA_SHA256"):
        self.start("Verify", kind, key)
        if isinstance(message, bytes):
            return self.in_session("C_Verify", *buffer(message), *buffer(signature))
        for part in message:
            self.in_session("C_VerifyUpdate", *buffer(part))
        return self.in_session("C_VerifyFinal", *buffer(signature))

    def digest(self, parts, kind):
        self.in_session("C_DigestInit", mechanism(kind))
        for part in parts:
            self.in_session("C_DigestUpdate", *buffer(part))
        return self.output("C_DigestFinal")

    def encrypt(self, key, plaintext, kind):
        self.start("Encrypt", kind, key)
        return self.output("C_Encrypt", plaintext)

    def decrypt(self, key, ciphertext, kind):
        self.start("Decrypt", kind, key)
        return self.output("C_Decrypt", ciphertext)

    def derive(self, key, peer, kdf="CKD_NULL", shared=b"", **attributes):
        agreement = mechanism(("CKM_ECDH1_DERIVE", kdf, len(shared), shared, len(peer), peer))
        return self._make("C_DeriveKey", agreement, key, *template(attributes))

    def random(self, size):
        output = create_string_buffer(size)
        self.in_session("C_GenerateRandom", output, size)
        return output.raw
