"""Raw records over a card's socket, for what libeccp will not express, such as a given nonce."""

import secrets
import socket
from dataclasses import dataclass

from gateware import contract
from gateware.contract import Op, Status
from gateware.contract.curves import CURVES, Curve
from tests.support.card import PATIENCE_SECONDS
from tests.support.libeccp import Outcome

MESSAGE_BYTES = 1 << 16  # more than a channel ever sends at once
WINDOW = 128  # requests in flight: fills the card, and fits a socket's buffer


def header_field(record, name):
    bits = contract.header_bits(name)
    return int.from_bytes(record[bits.start // 8 : bits.stop // 8], "little")


def set_field(record, name, value):
    bits = contract.header_bits(name)
    record[bits.start // 8 : bits.stop // 8] = value.to_bytes(
        (bits.stop - bits.start) // 8, "little"
    )


def split(message):
    """The records of a message."""
    while message:
        length = header_field(message, "length")
        yield message[:length]
        message = message[length:]


def operand_bytes(curve, name=""):
    return contract.CHUNK_BYTES * contract.operand_chunks(curve, name)


def operand_slices(record, layouts):
    """Where each operand lies; `layouts` is contract.OPERANDS or contract.RESULTS."""
    (curve,) = (curve for curve in CURVES if curve.id == header_field(record, "curve"))
    slices, start = {}, contract.HEADER_BYTES
    for name in layouts[header_field(record, "op")]:
        slices[name] = slice(start, start := start + operand_bytes(curve, name))
    return slices


@dataclass(frozen=True)
class Record:
    op: Op
    curve: Curve
    operands: dict[str, int]  # a blinding value is drawn if none is given

    def encode(self, tag):
        length = contract.record_bytes(self.curve, contract.OPERANDS[self.op])
        fields = {
            "version": contract.CONTRACT_VERSION,
            "op": self.op,
            "curve": self.curve.id,
            "length": length,
            "tag": tag,
        }
        header = sum(value << contract.header_bits(name).start for name, value in fields.items())
        record = bytearray(header.to_bytes(length, "little"))
        operands = {contract.BLIND: secrets.randbits(256), **self.operands}
        for name, place in operand_slices(record, contract.OPERANDS).items():
            record[place] = operands[name].to_bytes(place.stop - place.start)
        return record

    def decode(self, completion):
        """The results follow each other at the curve's width, as libeccp gives r and s."""
        status = Status(header_field(completion, "status"))
        if status != Status.OK:
            return Outcome(status.name)
        places = operand_slices(completion, contract.RESULTS).values()
        width = -(-self.curve.bits // 8)
        return Outcome(
            "OK", b"".join(int.from_bytes(completion[p]).to_bytes(width) for p in places)
        )


def connect(path):
    channel = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    channel.connect(str(path))
    return channel


def exchange(path, requests):
    """Keeps the card full, and returns the completions in order. Tags count up from 0."""
    completions, sent = {}, 0
    with connect(path) as channel:
        channel.settimeout(PATIENCE_SECONDS)
        while len(completions) < len(requests):
            while sent < min(len(requests), len(completions) + WINDOW):
                channel.send(requests[sent])
                sent += 1
            message = channel.recv(MESSAGE_BYTES)
            assert message, "the card closed the channel"
            for completion in split(message):
                tag = header_field(completion, "tag")
                assert tag not in completions
                completions[tag] = completion
    return [completions[tag] for tag in range(len(requests))]


def run_records(path, records):
    """The records' outcomes, in the same order."""
    completions = exchange(path, [record.encode(tag) for tag, record in enumerate(records)])
    return [record.decode(answer) for record, answer in zip(records, completions, strict=True)]
