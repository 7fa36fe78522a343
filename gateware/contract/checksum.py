"""End-to-end protection of records: the reference for the RTL and for eccp_checksum.h.

A request's checksum is the CRC-32C of the whole record, with the tag and the checksum read as
zero. A completion's is the complement of that, so that no request can pass for a completion.
"""

from gateware.contract.records import Flag, header_bytes, header_field, set_field

POLYNOMIAL = 0x82F63B78  # Castagnoli's, with its bits reflected
ALL_ONES = 0xFFFFFFFF

# The driver replaces the tag.
UNCHECKED_FIELDS = ("tag", "checksum")
UNCHECKED_DWORDS = tuple(
    offset // 4
    for place in map(header_bytes, UNCHECKED_FIELDS)
    for offset in range(place.start, place.stop, 4)
)
CHECKSUM_DWORD = header_bytes("checksum").start // 4

# These bind a completion to its request.
REPEATED_FIELDS = ("op", "curve", "sequence")


def crc32c(data: bytes | bytearray) -> int:
    crc = ALL_ONES
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ POLYNOMIAL * (crc & 1)
    return crc ^ ALL_ONES


def request_checksum(record: bytes | bytearray) -> int:
    checked = bytearray(record)
    for name in UNCHECKED_FIELDS:
        set_field(checked, name, 0)
    return crc32c(checked)


def completion_checksum(record: bytes | bytearray) -> int:
    return request_checksum(record) ^ ALL_ONES


def is_checksummed(record: bytes | bytearray) -> bool:
    return bool(header_field(record, "flags") & Flag.CHECKSUM)


def seal_request(request: bytes | bytearray, sequence: int) -> bytes:
    sealed = bytearray(request)
    set_field(sealed, "flags", header_field(sealed, "flags") | Flag.CHECKSUM)
    set_field(sealed, "sequence", sequence)
    set_field(sealed, "checksum", request_checksum(sealed))
    return bytes(sealed)


def seal_completion(completion: bytes | bytearray) -> bytes:
    """The completion already has its flags and its request's sequence number."""
    sealed = bytearray(completion)
    set_field(sealed, "checksum", completion_checksum(sealed))
    return bytes(sealed)


def request_is_intact(request: bytes | bytearray) -> bool:
    expected = request_checksum(request)
    return is_checksummed(request) and header_field(request, "checksum") == expected


def completion_is_intact(completion: bytes | bytearray, request: bytes | bytearray) -> bool:
    return (
        is_checksummed(completion)
        and header_field(completion, "checksum") == completion_checksum(completion)
        and all(header_field(completion, f) == header_field(request, f) for f in REPEATED_FIELDS)
    )
