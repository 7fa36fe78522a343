"""The key unit's requests in raw records, and what its completions say."""

from dataclasses import dataclass

from cryptography.hazmat.primitives.asymmetric import ec, utils

from gateware.contract import (
    HEADER_BYTES,
    NO_ALGORITHM,
    Op,
    Status,
    header_field,
    record_format,
    set_field,
)
from gateware.contract.checksum import completion_is_intact, seal_request
from gateware.contract.curves import ED25519, X25519
from tests.card.rig import record
from tests.support import wrapping
from tests.support.jobs import ECDSA, KeyPair, group_of
from tests.support.records import Record, exchange, format_of


@dataclass(frozen=True)
class Answer:
    record: bytes

    @property
    def status(self):
        return Status(header_field(self.record, "status"))

    def __getitem__(self, name):
        assert self.status == Status.OK, self.status.name
        (field,) = (each for each in format_of(self.record).results if each.name == name)
        return self.record[field.place][-field.bits // 8 :]

    def number(self, name):
        return int.from_bytes(self[name])

    def blob(self, public_key):
        label = self["label"]
        uses, key_id = int.from_bytes(label[4:8]), label[8:16]
        blob = wrapping.Blob(public_key, uses, key_id, self["siv"], self["encrypted_key"])
        assert blob.label == label
        return blob


def request(op, algorithm=NO_ALGORITHM, **operands):
    """Unless they are given, the host's random bytes are stuck at zero."""
    return Record(op, algorithm, {"fresh": 0, "entropy": 0} | operands).encode(0)


def with_data(form, fixed_operands, data, padding=b""):
    whole = bytearray(
        record(form.op, body=fixed_operands + data + padding, curve=form.algorithm.id)
    )
    set_field(whole, "data_length", len(data))
    return whole


def sealed(requests):
    for tag, each in enumerate(requests):
        set_field(each := bytearray(each), "tag", tag)
        yield seal_request(each, tag)


def ask(card, *requests):
    requests = list(sealed(requests))
    completions = exchange(card.path, requests)
    assert all(map(completion_is_intact, completions, requests))
    return [Answer(each) for each in completions]


def statuses(card, *requests):
    return [answer.status for answer in ask(card, *requests)]


def draw_key(curve, draw):
    return KeyPair.draw(curve, draw).key


def digest_number(curve, digest):
    return int.from_bytes(digest) >> max(0, 8 * len(digest) - curve.order_bits)


def signing(blob, digest, **changes):
    operands = blob.operands | {"digest": digest_number(blob.curve, digest)}
    return request(Op.SIGN_WRAPPED, blob.curve, **operands | changes)


def signing_message(blob, message):
    """With Ed25519."""
    form = record_format(Op.SIGN_WRAPPED, ED25519)
    fixed = request(form.op, ED25519, **blob.operands, data=0)[: form.operands[-1].offset]
    return with_data(form, fixed[HEADER_BYTES:], message)


def ed25519_signature(answer):
    return answer["r"][::-1] + answer["s"][::-1]


def agreeing(blob, peer, **changes):
    x, y = wrapping.point_of(peer.public_key())
    return request(Op.ECDH_WRAPPED, blob.curve, **blob.operands | {"x": x, "y": y} | changes)


def check_signature(answer, public_key, digest):
    public_key.verify(
        utils.encode_dss_signature(answer.number("r"), answer.number("s")), digest, ECDSA
    )


def shared_secret(key, peer):
    """As a record holds it."""
    if wrapping.curve_of(key) is X25519:
        return key.exchange(peer.public_key())[::-1]
    return key.exchange(ec.ECDH(), peer.public_key())


def nonce_of(answer, key, digest):
    curve, (r, s) = wrapping.curve_of(key), map(answer.number, "rs")
    return (
        (digest_number(curve, digest) + r * wrapping.scalar_of(key)) * pow(s, -1, curve.n) % curve.n
    )


def new_blob(answer, curve):
    """Of GENERATE or WRAP. Its key must be that of the public key that came with it."""
    if curve is X25519:
        public_key = wrapping.x25519.X25519PublicKey.from_public_bytes(answer["x"][::-1])
    else:
        group = group_of(curve)
        public_key = ec.EllipticCurvePublicNumbers(*map(answer.number, "xy"), group).public_key()
    blob = answer.blob(public_key)
    assert blob.unwrap().public_key() == public_key
    return blob


def hashing(function, data, padding=b""):
    form = record_format(Op.HASH, function)
    return with_data(form, function.initial.rjust(form.operands[0].size, b"\0"), data, padding)


def padded(function, message):
    if not function.is_sponge:
        return message + function.padding(len(message))
    data = bytearray(message + bytes([function.first_pad]))
    data += bytes(-len(data) % function.block_bytes)
    data[-1] |= 0x80
    return data
