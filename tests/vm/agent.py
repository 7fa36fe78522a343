"""Runs in the guest. Calls each function that the host sends, in a process of its own."""

import os
import pickle
import struct
import subprocess
import traceback
from pathlib import Path

from tests.support.waiting import wait_until

PORT_NAME = "agent"
LENGTH = struct.Struct("<I")


def send(stream, message):
    stream.write(LENGTH.pack(len(message)) + message)
    stream.flush()


def receive(stream):
    header = stream.read(LENGTH.size)
    if not header:
        raise EOFError
    return stream.read(*LENGTH.unpack(header))


def run_script(script):
    command = ["bash", "-euo", "pipefail", "-c", script]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)


def answer(request):
    """(the result, None), or (None, a traceback)."""
    try:
        function, arguments, user = pickle.loads(request)
        if user:
            user.become()
        return pickle.dumps((function(*arguments), None))
    except BaseException:
        return pickle.dumps((None, traceback.format_exc()))


def answer_in_child(request):
    reader, writer = os.pipe()
    if not (child := os.fork()):
        send(open(writer, "wb"), answer(request))  # noqa: SIM115
        os._exit(0)
    os.close(writer)
    with open(reader, "rb") as stream:
        try:
            return receive(stream)
        except EOFError:
            return pickle.dumps((None, "the process died"))
        finally:
            os.waitpid(child, 0)


def main():
    # Imported once here, because an import is slow under emulation.
    from tests.vm import inside, scenarios, survivors  # noqa: F401

    def ports():
        names = Path("/sys/class/virtio-ports").glob("*/name")
        return [name.parent.name for name in names if name.read_text().strip() == PORT_NAME]

    wait_until(ports)
    port = os.open(f"/dev/{ports()[0]}", os.O_RDWR)
    with open(port, "rb") as requests, open(port, "wb", closefd=False) as answers:
        send(answers, b"ready")
        while True:
            send(answers, answer_in_child(receive(requests)))


if __name__ == "__main__":
    main()
