"""libeccp's reading of completions, under ASan and UBSan.

The card's answers are recorded once, and played back damaged. Half get a right checksum after
the damage, as from a card that lies. In those, results stay whole, and no status becomes another
that the request could truly have: no parser could notice either.
"""

import contextlib
import select
import socket
import threading
from collections import Counter

from gateware.contract import HEADER_BYTES, Op, Status
from gateware.contract.checksum import seal_completion
from gateware.contract.curves import P192, P384, X25519
from tests.card.rig import ABORTED
from tests.support import jobs
from tests.support.client import Client
from tests.support.records import MESSAGE_BYTES, header_field, set_field, split
from tests.support.relay import Relay

BLAME_THE_CARD = (Status.BAD_RECORD, Status.UNSUPPORTED, Status.BAD_RANDOM, Status.FAULT, ABORTED)
IMPOSSIBLE = {
    Op.SIGN: (Status.BAD_SIGNATURE, Status.BAD_POINT),
    Op.VERIFY: (Status.BAD_KEY,),
    Op.KEYGEN: (Status.BAD_SIGNATURE, Status.BAD_POINT),
    Op.ECDH: (Status.BAD_SIGNATURE,),
}


def kind_of(record):
    return header_field(record, "op"), header_field(record, "curve")


def damage(draw, completion):
    match draw.randrange(7):
        case 0:
            place = draw.choice([*range(6), 7, *range(8, HEADER_BYTES)])
            completion[place] ^= 1 << draw.randrange(8)
        case 1:
            statuses = BLAME_THE_CARD + IMPOSSIBLE[header_field(completion, "op")]
            set_field(completion, "status", draw.choice((*statuses, draw.randrange(8, 1 << 16))))
        case 2:
            lengths = 0, 1, 32, 64, 96, 128, 192, 256, 320, 512, 32768, 65535
            set_field(completion, "length", draw.choice(lengths))
        case 3:
            set_field(completion, "tag", draw.choice((0, 511, 512, 2**64 - 1)))
        case 4:
            completion *= 2
        case 5:
            completion += draw.randbytes(draw.choice((1, 63, 64, 300, 40000)))
        case 6:
            completion[:] = draw.randbytes(len(completion))


class Playback(threading.Thread):
    """Hangs up after a damaged message, so that no request waits for what the damage hid."""

    def __init__(self, listener, recording, draw):
        super().__init__(daemon=True)
        self._listener, self._recording, self._draw = listener, recording, draw

    def run(self):
        with self._listener.accept()[0] as inherited:
            while descriptors := socket.recv_fds(inherited, MESSAGE_BYTES, 1)[1]:
                channel = socket.socket(fileno=descriptors[0])
                with channel, contextlib.suppress(ConnectionError):
                    while self._answer(channel):
                        pass

    def _answer(self, channel):
        requests = channel.recv(MESSAGE_BYTES)
        while len(requests) < 2048 and select.select([channel], [], [], 0)[0]:
            if not (more := channel.recv(MESSAGE_BYTES)):
                return False
            requests += more
        completions = []
        for request in split(requests):
            if completion := bytearray(self._recording.get(kind_of(request), b"")):
                set_field(completion, "tag", header_field(request, "tag"))
                set_field(completion, "sequence", header_field(request, "sequence"))
                completions.append(bytearray(seal_completion(completion)))
        if not completions:
            return False
        whole = self._draw.random() < 0.3
        if not whole:
            damaged = self._draw.choice(completions)
            size = len(damaged)
            damage(self._draw, damaged)
            if self._draw.random() < 0.5:
                damaged[:size] = seal_completion(damaged[:size])
        message = b"".join(completions)
        channel.send(message if whole or self._draw.random() < 0.9 else message[:-1])
        return whole


def test_no_damaged_completion_reaches_the_caller(card, socket_paths, draw, soak):
    kinds = jobs.sign, jobs.verify_forgery, jobs.public_key, jobs.ecdh
    work = [kind(P192, draw) for kind in kinds]
    work += [jobs.public_key(P384, draw), jobs.ecdh(X25519, draw)]
    recording = {}

    def record(completion):
        recording[kind_of(completion)] = bytes(completion)

    with (
        Relay(next(socket_paths), card, on_completion=record) as relay,
        Client(relay.path) as client,
    ):
        client.run(work)

    path, places = next(socket_paths), Counter()
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener:
        listener.bind(str(path))
        listener.listen()
        playback = Playback(listener, recording, draw)
        playback.start()
        with Client(path, fallback=True, build="asan") as client:
            for _ in range(12000 if soak else 600):
                batch = draw.choices(work, k=draw.choice((1, 1, 2, 4, 8)))
                places.update(answer.place for answer in client.run(batch))
        playback.join()
    assert places.keys() == {"card", "software"}
