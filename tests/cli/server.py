"""A TLS server with one worker: a shell, and `openssl s_server` on loopback as its child."""

import shlex
import socket
import ssl
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass

from tests.support.card import PATIENCE_SECONDS


@dataclass(frozen=True)
class Server:
    parent: int
    port: int

    def handshake(self):
        """Returns once the server has answered a request, and so has counted its work."""
        client = ssl.create_default_context(cafile="site.pem")
        with (
            socket.create_connection(("127.0.0.1", self.port), PATIENCE_SECONDS) as connection,
            client.wrap_socket(connection, server_hostname="site") as secured,
        ):
            secured.sendall(b"GET / HTTP/1.0\r\n\r\n")
            assert secured.recv(4) == b"HTTP"


@contextmanager
def tls_server(env, program="openssl"):
    """Serves with the key.pem of the current folder."""
    subprocess.check_call(
        shlex.split("openssl req -x509 -key key.pem -subj /CN=site -out site.pem")
    )
    serve = '"$0" s_server -accept 127.0.0.1:0 -key key.pem -cert site.pem -www'
    with subprocess.Popen(
        ["sh", "-c", f"{serve} & read _; kill $!; wait", program],
        env=env,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as parent:
        address = next(line for line in parent.stdout if "ACCEPT" in line)
        yield Server(parent.pid, int(address.split(":")[-1]))
