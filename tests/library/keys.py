"""libeccp's key objects, through ctypes."""

import ctypes
from ctypes import byref, c_size_t, c_void_p

from tests.support import wrapping
from tests.support.libeccp import status_names


class Bytes(ctypes.Structure):
    _fields_ = (("data", ctypes.c_char_p), ("size", c_size_t))

    @classmethod
    def of(cls, data):
        return cls(data, len(data))


def sized(data):
    return data, c_size_t(len(data or b""))


def new_key(c, curve, private=None, public=None):
    key = c_void_p()
    status = c.eccp_key_new(byref(key), curve.id, *sized(private), *sized(public))
    return status_names()[status], key


def output_of(function, *arguments, room=2048):
    """The status and the output of a function whose last two arguments are for that."""
    output, size = ctypes.create_string_buffer(room), c_size_t(room)
    status = function(*arguments, output, byref(size))
    return status_names()[status], b"" if status else output.raw[: size.value]


def wrapped_key(c, pair):
    key = c_void_p()
    assert c.eccp_key_new_wrapped(byref(key), *sized(wrapping.wrap(pair.key).der())) == 0
    return key


def numbers_of(key):
    private, public = key.private_numbers(), key.public_key().public_numbers()
    crt = {"dp": private.dmp1, "dq": private.dmq1, "qinv": private.iqmp}
    return {"n": public.n, "e": public.e, "p": private.p, "q": private.q} | crt


class Numbers(ctypes.Structure):
    _fields_ = tuple((name, Bytes) for name in ("n", "e", "p", "q", "dp", "dq", "qinv"))


def key_from(c, numbers, zeros=0):
    key = c_void_p()
    strings = {name: n.to_bytes(-(-n.bit_length() // 8) + zeros) for name, n in numbers.items()}
    fields = Numbers(**{name: Bytes.of(string) for name, string in strings.items()})
    return status_names()[c.eccp_key_new_rsa(byref(key), byref(fields))], key
