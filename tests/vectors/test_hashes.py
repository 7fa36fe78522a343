"""NIST's SHA-2, SHA-3 and SHAKE vectors, through libeccp and the card."""

import ctypes
import hashlib
import random
import re
from ctypes import byref, c_size_t, c_void_p

import pytest
from cryptography_vectors import open_vector_file

from gateware.contract import Op, record_format
from gateware.contract.hashes import HASHES

SEED = 202
SAMPLE = {"ShortMsg": 4, "LongMsg": 1, "VariableOut": 4}
LONGEST_IN_SAMPLE = 4000  # bytes: more than two requests hold

each_hash = pytest.mark.parametrize("algorithm", HASHES, ids=lambda each: each.name)


def read(algorithm, kind):
    """The file's messages and digests."""
    stem = algorithm.openssl_name.replace("-", "_")
    folder = "SHA2" if not algorithm.is_sponge else "SHA3" if algorithm.digest_bytes else "SHAKE"
    with open_vector_file(f"hashes/{folder}/{stem}{kind}.rsp", "r") as file:
        vectors = re.findall(r"(Len = 0\s+)?Msg = (\w+)\s+(?:MD|Output) = (\w+)", file.read())
    return [(b"" if empty else bytes.fromhex(m), bytes.fromhex(d)) for empty, m, d in vectors]


def digest_of(libeccp, algorithm, message, size, draw):
    """Gives libeccp the message in pieces of any size."""
    c, hashing, digest = libeccp.c, c_void_p(), ctypes.create_string_buffer(size)
    number = c.eccp_hash_by_name(algorithm.name.encode())
    assert c.eccp_digest_size(number) == algorithm.digest_bytes
    assert c.eccp_hashing_new(byref(hashing), number) == 0
    cuts = sorted(draw.randint(0, len(message)) for _ in range(3))
    for start, end in zip([0, *cuts], [*cuts, len(message)], strict=True):
        assert c.eccp_hashing_update(hashing, message[start:end], c_size_t(end - start)) == 0
    assert c.eccp_hashing_finish(hashing, digest, c_size_t(size)) == 0
    c.eccp_hashing_free(hashing)
    return digest.raw


def blocks_per_request(algorithm):
    return record_format(Op.HASH, algorithm).max_data_length // algorithm.block_bytes


def requests_for(algorithm, message, digest):
    blocks = (len(message) + algorithm.length_bytes) // algorithm.block_bytes + 1
    return -(-blocks // blocks_per_request(algorithm)) + (len(digest) - 1) // algorithm.block_bytes


def check(libeccp, algorithm, vectors):
    draw, before = random.Random(SEED), libeccp.completed(Op.HASH)
    for message, digest in vectors:
        assert digest_of(libeccp, algorithm, message, len(digest), draw) == digest, len(message)
    expected = sum(requests_for(algorithm, *vector) for vector in vectors)
    assert libeccp.completed(Op.HASH) - before == expected > 0


@each_hash
def test_nists_vectors(libeccp, algorithm, soak, report):
    published, vectors = [], []
    for kind, count in SAMPLE.items():
        if kind != "VariableOut" or not algorithm.digest_bytes:
            published += (of_kind := read(algorithm, kind))
            short = [vector for vector in of_kind if len(vector[0]) <= LONGEST_IN_SAMPLE]
            vectors += of_kind if soak else random.Random(SEED).sample(short, count)
    check(libeccp, algorithm, vectors)
    report(f"CAVP {algorithm.name}: {len(vectors)} of {len(published)} run, 0 wrong")


@each_hash
def test_the_lengths_at_which_padding_takes_another_block_or_request(libeccp, algorithm):
    block = algorithm.block_bytes
    last_to_fit, request = block - algorithm.length_bytes - 1, block * blocks_per_request(algorithm)
    sizes = (0, last_to_fit, last_to_fit + 1, request - 1, request)
    name = algorithm.openssl_name.lower().replace("-", "_").replace("shake", "shake_")
    output = () if algorithm.digest_bytes else (2 * block + 1,)
    messages = [random.Random(size).randbytes(size) for size in sizes]
    check(libeccp, algorithm, [(m, hashlib.new(name, m).digest(*output)) for m in messages])
