"""The table of operations and the checksum, in Python and in C."""

import ctypes
import random
from dataclasses import replace

import pytest

from gateware import contract
from gateware.contract import FORMATS, NO_ALGORITHM, Op, Size, Status, checksum, header_field
from gateware.contract.curves import P256, P521
from gateware.contract.formats import instantiate
from gateware.contract.operations import DATA, KEY, Prototype
from gateware.contract.records import header_bits
from tests.card.rig import keygen, record
from tests.support.card import BUILD


class CField(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        *((name, ctypes.c_uint16) for name in ("offset", "size", "value_bytes")),
        ("id", ctypes.c_uint8),
        ("rule", ctypes.c_uint8),
        ("secret", ctypes.c_bool),
    )


@pytest.fixture(scope="module")
def c():
    library = ctypes.CDLL(BUILD / "tests/contract_in_c.so")
    for name in ("request_is_intact", "completion_is_intact", "portable_crc_agrees"):
        getattr(library, name).restype = ctypes.c_bool
    library.portable_crc_agrees.argtypes = ctypes.c_uint32, ctypes.c_uint64
    library.field.restype = ctypes.POINTER(CField)
    return library


@pytest.fixture
def draw():
    return random.Random(1)


def answered(c, request, body=b""):
    completion = record(0, body=body)
    buffer = ctypes.create_string_buffer(completion, len(completion))
    c.answer(buffer, request, Status.OK, ctypes.c_size_t(len(completion)))
    return buffer.raw


def each_flip(data):
    """But for those of the tag, which no checksum covers, and of the length, which frames it."""
    number = int.from_bytes(data, "little")
    spared = [range(8 * len(data))[header_bits(name)] for name in ("tag", "length")]
    for bit in range(8 * len(data)):
        if not any(bit in field for field in spared):
            yield (number ^ 1 << bit).to_bytes(len(data), "little")


@pytest.mark.parametrize(
    ("data", "crc"),
    [  # RFC 3720, appendix B.4
        (bytes(32), 0x8A9136AA),
        (b"\xff" * 32, 0x62A8AB43),
        (bytes(range(32)), 0x46DD794E),
        (bytes(reversed(range(32))), 0x113FDB5C),
    ],
)
def test_the_crc_is_that_of_iscsi(data, crc):
    assert checksum.crc32c(data) == crc


def test_c_and_python_seal_alike(c, draw):
    for size in (0, 33, 200, 8160):
        body, sequence = draw.randbytes(size), draw.getrandbits(31)
        request = record(Op.ECHO, draw.getrandbits(64), body)
        buffer = ctypes.create_string_buffer(request, len(request))
        c.seal_request(buffer, sequence)
        assert buffer.raw == checksum.seal_request(request, sequence)
        assert checksum.completion_is_intact(answered(c, buffer.raw, body), buffer.raw)


def test_a_cpu_without_the_instruction_gets_the_same_crc(c, draw):
    assert all(c.portable_crc_agrees(*map(draw.getrandbits, (32, 64))) for _ in range(1000))


def test_every_flipped_bit_is_noticed(c):
    request = checksum.seal_request(keygen(1, 2), 3)
    completion = answered(c, request, bytes(range(64)))
    assert c.request_is_intact(request) and c.completion_is_intact(completion, request)
    assert not any(map(c.request_is_intact, each_flip(request)))
    assert not any(c.completion_is_intact(flipped, request) for flipped in each_flip(completion))


def test_a_completion_fits_only_its_own_request(c):
    request = checksum.seal_request(keygen(1, 2), 3)
    others = (
        checksum.seal_request(keygen(1, 2), 4),
        checksum.seal_request(record(Op.ECDH, curve=P256.id), 3),
        checksum.seal_request(record(Op.KEYGEN, curve=P521.id), 3),
    )
    for impostor in (request, *(answered(c, other) for other in others)):
        assert not c.completion_is_intact(impostor, request)
        assert not checksum.completion_is_intact(impostor, request)


def test_a_request_without_a_checksum_gets_none(c):
    assert answered(c, record(Op.NOP, 7)) == record(Op.NOP, 7)


def test_c_has_the_same_layouts(c):
    for each in FORMATS:
        for is_result, fields in enumerate((each.operands, each.results)):
            *found, end = (
                c.field(each.op, each.algorithm.id, is_result, ctypes.c_size_t(i))
                for i in range(len(fields) + 1)
            )
            assert not end
            assert [(f.name.encode(), f.offset, f.size, f.secret) for f in fields] == [
                (f.name, f.offset, f.size, f.secret) for f in (p.contents for p in found)
            ]
        request = bytearray(record(each.op, curve=each.algorithm.id))
        contract.set_field(request, "data_length", each.max_data_length)
        expected = each.completion_bytes(header_field(request, "data_length"))
        assert c.completion_length(bytes(request)) == expected


@pytest.mark.parametrize(
    ("prototype", "complaint"),
    [
        (Prototype(operands=(KEY,) * 256), "past the limit"),
        (Prototype(results=(KEY,) * 256), "past the limit"),
        (Prototype(operands=(DATA, KEY)), "only the last"),
    ],
)
def test_an_operation_that_does_not_fit_is_an_error(prototype, complaint):
    with pytest.raises(ValueError, match=complaint):
        instantiate(Op.SIGN, P256, prototype)


def test_a_variable_operand_may_fill_the_record():
    fixed = replace(KEY, size=Size.CHUNK)
    layout = instantiate(Op.ECHO, NO_ALGORITHM, Prototype((fixed, DATA), (fixed,)))
    assert layout.request_bytes(layout.max_data_length) == contract.MAX_REQUEST_BYTES
    assert layout.completion_bytes(layout.max_data_length) == 64
