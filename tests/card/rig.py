"""Starts eccp-sim, and talks to it in raw records, without libeccp."""

import json
import select
import socket
import struct
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric import ec

from gateware.contract import CONTRACT_VERSION, HEADER_BYTES, RECORD_ALIGN, Op
from gateware.contract.curves import P256
from tests.support.card import Counts
from tests.support.waiting import wait_until

ROOT = Path(__file__).resolve().parents[2]
ECCP_SIM = ROOT / "build/bin/eccp-sim"
PATIENCE = 120  # seconds; only a hang takes this long

# From driver/uapi/eccp_channel.h.
DESCRIBE, COUNTERS, ATTACH, SENSORS, FLASH = CHANNEL_OPS = range(0x80, 0x85)
ABORTED = 0x80
MAX_BATCH_BYTES = 32768
CHANNEL_DEPTH = 512

# What the test of driver/core/selftest.c adds to the card's counters.
SELF_TEST = Counts(sign=2, verify=4, keygen=2, ecdh=2, refused=2)
SELF_TEST_ATTEMPTS = 3

HEADER = struct.Struct("<BBHHHQ16s")


def record(op, tag=0, body=b"", *, curve=0, version=CONTRACT_VERSION, **odd):
    """A request. `odd` may set a wrong length, status or reserved field."""
    size = -(-(HEADER_BYTES + len(body)) // RECORD_ALIGN) * RECORD_ALIGN
    fields = odd.get("length", size), odd.get("status", 0), tag, odd.get("reserved", b"")
    return (HEADER.pack(version, op, curve, *fields) + body).ljust(size, b"\0")


def nops(tags):
    return [record(Op.NOP, tag) for tag in tags]


def echo(tag, data):
    return record(Op.ECHO, tag, data, reserved=struct.pack("<2xH", len(data)))


def keygen(tag, key):
    return record(Op.KEYGEN, tag, key.to_bytes(32) + bytes(range(1, 33)), curve=P256.id)


def public_key(key):
    point = ec.derive_private_key(key, ec.SECP256R1()).public_key().public_numbers()
    return point.x.to_bytes(32) + point.y.to_bytes(32)


@dataclass(frozen=True)
class Completion:
    op: int
    status: int
    tag: int
    body: bytes

    @classmethod
    def parse(cls, data):
        _, op, _, length, status, tag, _ = HEADER.unpack_from(data)
        assert HEADER_BYTES < length <= len(data)
        return cls(op, status, tag, data[HEADER_BYTES:length])


class Channel:
    def __init__(self, connection):
        self.socket = connection
        self.socket.settimeout(PATIENCE)

    @classmethod
    def connect(cls, path):
        connection = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        connection.connect(str(path))
        return cls(connection)

    def send(self, requests):
        message = b""
        for request in requests:
            if len(message) + len(request) > MAX_BATCH_BYTES:
                self.socket.send(message)
                message = b""
            message += request
        self.socket.send(message)

    def receive(self, count):
        completions = []
        while len(completions) < count:
            message = self.socket.recv(MAX_BATCH_BYTES)
            assert message, "the simulator hung up"
            while message:
                completions.append(Completion.parse(message))
                message = message[HEADER_BYTES + len(completions[-1].body) :]
        assert len(completions) == count
        return completions

    def exchange(self, requests):
        """The completions, sorted by tag."""
        completions = []
        for start in range(0, len(requests), CHANNEL_DEPTH):
            batch = requests[start : start + CHANNEL_DEPTH]
            self.send(batch)
            completions += self.receive(len(batch))
        return sorted(completions, key=lambda completion: completion.tag)

    def ask(self, request):
        return self.exchange([request])[0]

    def attach(self):
        ours, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        ours.setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, 1)
        with theirs:
            socket.send_fds(self.socket, [record(ATTACH)], [theirs.fileno()])
        return Channel(ours)

    def counters(self):
        values = struct.unpack_from("<20Q48xQ", self.ask(record(COUNTERS)).body)
        names = ("busy_cycles", "products", "refused", "faults", *range(16), "corrupted")
        return dict(zip(names, values, strict=True))


class FaultFile:
    """Injects faults into the simulator that was given its options."""

    def __init__(self, path):
        self.path = path
        self.path.touch()
        self.options = ["--fault-file", self.path]

    def inject(self, *kinds):
        """They take effect before the card next runs."""
        with self.path.open("a") as file:
            print(*kinds, sep="\n", file=file)


class Simulator:
    def __init__(self, directory, *options):
        self.path = directory / "card"
        self.report = directory / "report.json"
        self.log = directory / "log"
        self.faults = FaultFile(directory / "faults")
        with self.log.open("w") as log:
            command = [ECCP_SIM, "--socket", self.path, "--report", self.report, *options]
            command += self.faults.options
            self.process = subprocess.Popen(command, stderr=log)

    def wait_until_ready(self):
        wait_until(lambda: self.path.exists() or self.process.poll() is not None)
        assert self.process.poll() is None, self.log.read_text()

    def connect(self):
        return Channel.connect(self.path)

    def complaints(self):
        """The lines of the log, but for those that announce a fault."""
        lines = [line.removeprefix("eccp-sim: ") for line in self.log.read_text().splitlines()]
        return [line for line in lines if not line.startswith("injecting")]

    def proc(self, name):
        return Path(f"/proc/{self.process.pid}/{name}")

    def wait_until_asleep(self):
        """Fails unless the simulator comes to use no CPU at all."""

        def sleeps():
            before = self.proc("stat").read_text().split()
            time.sleep(0.3)
            after = self.proc("stat").read_text().split()
            return before[2] == after[2] == "S" and before[13:15] == after[13:15]

        wait_until(sleeps)

    def flood(self, channel, request):
        """Sends without reading until the simulator takes no more. Returns how many it took."""
        batch, sent = 64, 0
        channel.socket.setblocking(False)
        while select.select([], [channel.socket], [], 0)[1]:
            with suppress(BlockingIOError):
                while True:
                    channel.socket.send(request * batch)
                    sent += batch
                    assert sent < 100 * CHANNEL_DEPTH, "no back-pressure"
            self.wait_until_asleep()
        channel.socket.settimeout(PATIENCE)
        return sent

    def stop(self):
        """Returns the simulator's report."""
        self.process.terminate()
        assert self.process.wait(PATIENCE) == 0, self.log.read_text()
        return json.loads(self.report.read_text())
