"""Raw records on /dev/eccpN, inside the guest."""

import errno
import fcntl
import os
import select
import threading
from contextlib import contextmanager
from pathlib import Path

from gateware.contract import HEADER_BYTES, Op
from gateware.contract.curves import P192
from tests.card.rig import CHANNEL_DEPTH, MAX_BATCH_BYTES, Completion, record

NEW_CHANNEL = 0xEC40
BATCH = 64  # records of any fixed length that fit in one write
CHEAP_KEY = b"the key of cheap work".rjust(32, b"\0")


def error_of(function, *arguments):
    """The name of the errno that a call fails with, or None."""
    try:
        function(*arguments)
    except OSError as error:
        return errno.errorcode[error.errno]
    return None


def cheap_work(count):
    """The least that keeps the processor busy."""
    return [
        record(Op.KEYGEN, tag, CHEAP_KEY + os.urandom(32), curve=P192.id) for tag in range(count)
    ]


def live_requests():
    """Objects in the driver's slab cache."""
    return int(Path("/sys/kernel/slab/eccp_request/objects").read_text().split()[0])


class Channel:
    def __init__(self, fd):
        self.fd = fd

    @classmethod
    def open(cls, card=0, flags=os.O_RDWR):
        return cls(os.open(f"/dev/eccp{card}", flags))

    def new_channel(self):
        return Channel(fcntl.ioctl(self.fd, NEW_CHANNEL))

    def write(self, data):
        return os.write(self.fd, data)

    def read(self, size=MAX_BATCH_BYTES):
        data, completions = os.read(self.fd, size), []
        while data:
            completions.append(Completion.parse(data))
            data = data[HEADER_BYTES + len(completions[-1].body) :]
        return completions

    def events(self, wanted=select.POLLIN | select.POLLOUT, timeout=0):
        poll = select.poll()
        poll.register(self.fd, wanted)
        return sum(events for _, events in poll.poll(timeout))

    def send(self, requests):
        for start in range(0, len(requests), BATCH):
            batch = requests[start : start + BATCH]
            assert os.writev(self.fd, batch) == sum(map(len, batch))

    def receive(self, count, size=MAX_BATCH_BYTES):
        """Sorted by tag."""
        completions = []
        while len(completions) < count:
            completions += self.read(size)
        assert len(completions) == count
        return sorted(completions, key=lambda completion: completion.tag)

    def exchange(self, requests):
        completions = []
        for start in range(0, len(requests), CHANNEL_DEPTH):
            batch = requests[start : start + CHANNEL_DEPTH]
            self.send(batch)
            completions += self.receive(len(batch))
        return completions


@contextmanager
def flood(channel_count):
    """Keeps that many channels full. Yields a list that grows with their completions."""
    channels = [Channel.open() for _ in range(channel_count)]
    work, completions, stop = cheap_work(CHANNEL_DEPTH), [], threading.Event()

    def refill(channel):
        while not stop.is_set():
            completions.extend(done := channel.read())
            channel.send(work[: len(done)])

    threads = [threading.Thread(target=refill, args=[channel]) for channel in channels]
    for channel, thread in zip(channels, threads, strict=True):
        channel.send(work)
        thread.start()
    try:
        yield completions
    finally:
        stop.set()
        for channel, thread in zip(channels, threads, strict=True):
            thread.join()
            os.close(channel.fd)
