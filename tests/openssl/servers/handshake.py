"""A TLS client that stops after its first message, so that a test decides what happens next."""

import contextlib
import socket
import ssl
import struct

from tests.openssl.material import HOST
from tests.support.card import PATIENCE_SECONDS


def client_context(pki, group="prime256v1"):
    context = ssl.create_default_context(cafile=pki.ca.certificate)
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    if group:
        context.set_ecdh_curve(group)
    return context


class Handshake:
    def __init__(self, context, port):
        self.socket = socket.create_connection((HOST, port), PATIENCE_SECONDS)
        self.incoming, self.outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        self.tls = context.wrap_bio(self.incoming, self.outgoing, server_hostname=HOST)
        with contextlib.suppress(ssl.SSLWantReadError):
            self.tls.do_handshake()
        self.socket.sendall(self.outgoing.read())

    def drive(self, step):
        while True:
            with contextlib.suppress(ssl.SSLWantReadError):
                return step()
            self.socket.sendall(self.outgoing.read())
            received = self.socket.recv(65536)
            assert received, "the server closed the connection"
            self.incoming.write(received)

    def fetch(self):
        """Finishes the handshake, and returns the page."""
        with self.socket:
            self.drive(self.tls.do_handshake)
            self.tls.write(b"GET / HTTP/1.0\r\n\r\n")
            response = b""
            while not response.partition(b"\r\n\r\n")[2]:
                response += self.drive(self.tls.read)
        return response.partition(b"\r\n\r\n")[2].decode()

    def hang_up(self, reset):
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", reset, 0))
        self.socket.close()
