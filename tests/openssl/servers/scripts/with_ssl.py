"""Plays both sides of a handshake, says so, and waits for its input to end: CA CERTIFICATE KEY"""

import socket
import ssl
import sys
from concurrent.futures import ThreadPoolExecutor

client = ssl.create_default_context(cafile=sys.argv[1])
client.set_ecdh_curve("prime256v1")
server = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
server.load_cert_chain(*sys.argv[2:])
near, far = socket.socketpair()
with ThreadPoolExecutor() as pool:
    accepted = pool.submit(server.wrap_socket, far, server_side=True)
    with client.wrap_socket(near, server_hostname="127.0.0.1"):
        accepted.result().close()
print("done", flush=True)
sys.stdin.read()
