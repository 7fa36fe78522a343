"""A tap between libeccp and a card, which sees each record and may change it on its way."""

import contextlib
import selectors
import socket
import threading

from gateware.contract import USER_OPS, header_field
from gateware.contract.checksum import seal_completion, seal_request
from tests.support.records import MESSAGE_BYTES, connect, format_of, split


def unchanged(record):
    pass


class Tap:
    """Learns the secrets that only libeccp and the card know, from the records between them."""

    def __init__(self):
        self.secrets = {}

    def __call__(self, request):
        if header_field(request, "op") in USER_OPS:
            for field in format_of(request).operands:
                if field.secret:
                    self.secrets[f"{field.name} {len(self.secrets)}"] = bytes(request[field.place])


def seal_again(request):
    return seal_request(request, header_field(request, "sequence"))


def then_sealed(change, seal):
    def change_and_seal(record):
        change(record)
        record[:] = seal(record)

    return change_and_seal


class Relay:
    """`on_request` and `on_completion` get each record as a bytearray. Clearing it drops it.

    With `reseal`, a changed record gets a right checksum, as if its sender had made it so.
    """

    def __init__(self, path, card, on_request=unchanged, on_completion=unchanged, reseal=False):
        if reseal:
            on_request = then_sealed(on_request, seal_again)
            on_completion = then_sealed(on_completion, seal_completion)
        self.path = path
        self._card = card
        self._on_request, self._on_completion = on_request, on_completion

    def __enter__(self):
        self._sockets = contextlib.ExitStack()
        self._selector = self._sockets.enter_context(selectors.DefaultSelector())
        listener = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        listener.bind(str(self.path))
        listener.listen()
        self._watch(listener, lambda: self._bridge(listener.accept()[0]))
        self._stop, stopped = socket.socketpair()
        self._watch(stopped, None)
        self._thread = threading.Thread(target=self._serve)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stop.close()
        self._thread.join()

    def _watch(self, source, action):
        self._selector.register(self._sockets.enter_context(source), selectors.EVENT_READ, action)

    def _serve(self):
        with self._sockets:
            while action := self._selector.select()[0][0].data:
                action()

    def _bridge(self, client):
        upstream = connect(self._card.path)
        self._watch(client, lambda: self._forward(client, upstream, self._on_request))
        self._watch(upstream, lambda: self._forward(upstream, client, self._on_completion))

    def _forward(self, source, sink, change):
        with contextlib.suppress(ConnectionError):
            message, descriptors, _, _ = socket.recv_fds(source, MESSAGE_BYTES, 1)
            if descriptors:
                self._bridge(socket.socket(fileno=descriptors[0]))
            elif message:
                records = [bytearray(record) for record in split(message)]
                for record in records:
                    change(record)
                if any(records):
                    sink.send(b"".join(records))
            if message:
                return
        self._selector.unregister(source)
