"""The simulator's socket, with its own C++ under ASan and UBSan."""

import os
import socket
from contextlib import ExitStack
from pathlib import Path

from gateware.contract import MAX_REQUEST_BYTES, RECORD_ALIGN, Op, Status
from tests.card.rig import (
    ATTACH,
    COUNTERS,
    DESCRIBE,
    MAX_BATCH_BYTES,
    Channel,
    echo,
    keygen,
    public_key,
    record,
)
from tests.support.card import BUILD, PATIENCE_SECONDS, SimulatedCard
from tests.support.records import connect, header_field
from tests.support.waiting import wait_until

CHANNELS = 4
LENGTHS = (0, 1, 63, 65, 128, 512, 576, MAX_REQUEST_BYTES, MAX_REQUEST_BYTES + RECORD_ALIGN, 65535)


def draw_piece(draw):
    op = draw.choice((Op.NOP, Op.NOP, Op.ECHO, DESCRIBE, ATTACH, draw.randrange(256)))
    body = draw.randbytes(draw.choice((0, 0, 0, draw.randrange(600))))
    piece = bytearray(record(COUNTERS if draw.random() < 0.01 else op, draw.getrandbits(64), body))
    if op == Op.ECHO and draw.random() < 0.1:
        piece = bytearray(echo(draw.getrandbits(64), draw.randbytes(draw.randrange(2000))))
    match draw.randrange(16):
        case 0:
            piece[draw.randrange(len(piece))] = draw.randrange(256)
        case 1:
            piece[4:6] = draw.choice(LENGTHS).to_bytes(2, "little")
        case 2:
            del piece[draw.randrange(len(piece)) :]
        case 3:
            piece = draw.randbytes(draw.randrange(200))
    return piece


def draw_message(draw):
    message = b"".join(draw_piece(draw) for _ in range(draw.choice((0, 1, 1, 2, 5, 20))))
    if draw.random() < 0.03:
        return message.ljust(MAX_BATCH_BYTES + draw.choice((-1, 0, 1, 64, 50000)), b"\0")
    return message


def owed(message):
    """By docs/contract.md: (tag, whether it must be BAD_RECORD) for each completion."""
    fits = 0 < len(message) <= MAX_BATCH_BYTES
    while fits and (length := header_field(message, "length")):
        if length % RECORD_ALIGN or length > min(len(message), MAX_REQUEST_BYTES):
            break
        yield header_field(message, "tag"), False
        message = message[length:]
    if message or not fits:
        yield header_field(message, "tag"), True


def send_with_descriptors(draw, channel, message):
    """None of them makes a valid ATTACH, so the simulator must close them all."""
    with ExitStack() as stack:
        ends = [stack.enter_context(end) for end in socket.socketpair(type=socket.SOCK_SEQPACKET)]
        others = [
            stack.enter_context(open(os.devnull)),
            stack.enter_context(socket.socket(socket.AF_UNIX)),
        ]
        passed = draw.choice((others[:1], others[1:], ends, ends + others, others * 20))
        socket.send_fds(channel.socket, [message], [each.fileno() for each in passed])


def converse(draw, channel):
    message = draw_message(draw)
    if draw.random() < 0.1:
        message = draw.choice((message, record(ATTACH, 7)))
        send_with_descriptors(draw, channel, message)
    else:
        channel.socket.send(message)
    expected = list(owed(message))
    completions = channel.receive(len(expected))
    assert sorted(c.tag for c in completions) == sorted(tag for tag, _ in expected)
    refused = {c.tag for c in completions if c.status == Status.BAD_RECORD}
    assert {tag for tag, is_refused in expected if is_refused} <= refused


def leave(draw, channel):
    """With answers still due."""
    for _ in range(draw.randrange(4)):
        channel.socket.send(draw_message(draw))
    if draw.random() < 0.5:
        channel.socket.shutdown(draw.choice((socket.SHUT_RD, socket.SHUT_WR, socket.SHUT_RDWR)))
    channel.socket.close()


def test_every_message_is_answered_and_nothing_leaks(socket_paths, tmp_path, draw, soak):
    program, log_path = BUILD / "tests/asan/bin/eccp-sim", tmp_path / "log"
    with (
        log_path.open("w") as log,
        SimulatedCard(next(socket_paths), log=log, program=program) as card,
    ):
        descriptors = Path(f"/proc/{card.process.pid}/fd")
        bystander = Channel(connect(card.path))
        bystander.ask(record(Op.NOP))
        before = len(list(descriptors.iterdir()))
        channels = [bystander.attach() for _ in range(CHANNELS)]
        for key in range(1, 21 if soak else 2):
            bystander.send([keygen(0, key)])
            for _ in range(600):
                index = draw.randrange(CHANNELS)
                converse(draw, channels[index])
                if draw.random() < 0.1:
                    heir = channels[index].attach() if draw.random() < 0.5 else None
                    leave(draw, channels[index])
                    channels[index] = heir or Channel(connect(card.path))
            assert bystander.receive(1)[0].body[:64] == public_key(key)
        for channel in channels:
            leave(draw, channel)
        wait_until(lambda: len(list(descriptors.iterdir())) == before)
        card.process.terminate()
        assert (card.process.wait(PATIENCE_SECONDS), log_path.read_text()) == (0, "")
