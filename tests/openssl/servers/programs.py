"""The programs of docs/programs.md. Each function has one do all the curve work that it has."""

import contextlib
import os
import subprocess
import sys
from pathlib import Path

from tests.openssl.installation import STOCK
from tests.openssl.material import HOST, save_public_key
from tests.openssl.processes import free_port, wait_until_listening
from tests.openssl.servers.running import Haproxy, Nginx
from tests.openssl.servers.test_sshd import Sshd
from tests.openssl.test_s_server import credentials, s_server
from tests.support.card import BUILD, PATIENCE_SECONDS

SCRIPTS = Path(__file__).parent / "scripts"
DEBIAN_PYTHON = "/usr/bin/python3"


def run(openssl, *command, stdin=""):
    arguments = list(map(str, command))
    subprocess.run(
        arguments, env=openssl.env, input=stdin, text=True, check=True, timeout=PATIENCE_SECONDS
    )


@contextlib.contextmanager
def waiting(openssl, *command):
    """Runs a program that does its work, says so, and waits for its input to end."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=openssl.env, **pipes) as process:
        assert process.stdout.readline() == b"done\n"
        yield process.pid
    assert process.returncode == 0


def node(openssl, pki, *options):
    return waiting(openssl, "node", *options, SCRIPTS / "curves.js")


def python_cryptography(openssl, pki, python=DEBIAN_PYTHON):
    return waiting(openssl, python, "-B", SCRIPTS / "with_cryptography.py")


def python_cryptography_from_pypi(openssl, pki):
    return python_cryptography(openssl, pki, sys.executable)


def python_ssl(openssl, pki):
    files = (pki.ca.certificate, pki.server.certificate, pki.server.key_file)
    return waiting(openssl, DEBIAN_PYTHON, "-B", SCRIPTS / "with_ssl.py", *files)


@contextlib.contextmanager
def stunnel(openssl, pki):
    port, settings = free_port(), pki.ca.certificate.with_name("stunnel.conf")
    settings.write_text(f"""
        foreground = yes
        syslog = no
        [site]
        accept = {HOST}:{port}
        exec = /bin/true
        cert = {pki.server.certificate}
        key = {pki.server.key_file}
        CAfile = {pki.ca.certificate}
        verifyChain = yes
    """)
    command = [BUILD / "stunnel/usr/bin/stunnel4", settings]
    with subprocess.Popen(command, env=openssl.env) as server:
        try:
            wait_until_listening(server, port)
            client = ("s_client", "-connect", f"{HOST}:{port}", *credentials(pki, pki.client))
            STOCK.attempt(*client, "-groups", "P-256", "-ign_eof")
            yield server.pid
        finally:
            server.kill()


@contextlib.contextmanager
def web_server(kind, openssl, pki):
    with kind(openssl, pki, client_certificates=True) as server:
        server.curl()
        yield server.master


def nginx(openssl, pki):
    return web_server(Nginx, openssl, pki)


def haproxy(openssl, pki):
    return web_server(Haproxy, openssl, pki)


@contextlib.contextmanager
def curl(openssl, pki):
    with s_server(STOCK, pki) as port:
        files = ("--cacert", pki.ca.certificate, "--cert", pki.client.certificate)
        options = ("--silent", "--noproxy", "*", "--key", pki.client.key_file, "-o", os.devnull)
        run(openssl, "curl", *files, *options, "--curves", "P-256", f"https://{HOST}:{port}/")
    yield


@contextlib.contextmanager
def openssl_command(openssl, pki):
    peer = save_public_key(pki.ca.certificate.with_name("peer"), pki.client.key)
    openssl("genpkey", "-algorithm", "EC", "-pkeyopt", "group:P-256")
    openssl("dgst", "-sign", pki.server.key_file)
    openssl("verify", "-CAfile", pki.ca.certificate, pki.server.certificate)
    openssl("pkeyutl", "-derive", "-inkey", pki.server.key_file, "-peerkey", peer)
    yield


@contextlib.contextmanager
def ssh_session(server, client):
    """Gives the process id of the listening sshd, while one connection is open."""
    with Sshd(server, pki=None) as daemon:
        files = [f"-oUserKnownHostsFile={daemon.folder}/known_hosts", f"-i{daemon.folder}/user"]
        options = ["-Fnone", "-oBatchMode=yes", "-oIdentityAgent=none", "-oUpdateHostKeys=no"]
        options += ["-oKexAlgorithms=ecdh-sha2-nistp256", f"-p{daemon.port}"]
        with waiting(client, "ssh", *files, *options, f"root@{HOST}", "echo done; read _ || :"):
            yield daemon.master


def sshd(openssl, pki):
    return ssh_session(openssl, STOCK)


def ssh(openssl, pki):
    return ssh_session(STOCK, openssl)


@contextlib.contextmanager
def ssh_keygen(openssl, pki):
    key, message = (pki.ca.certificate.with_name(name) for name in ("id_ecdsa", "message"))
    message.write_text("hello")
    run(openssl, "ssh-keygen", "-q", "-t", "ecdsa", "-N", "", "-f", key)
    run(openssl, "ssh-keygen", "-Y", "sign", "-n", "file", "-f", key, message)
    check = ("ssh-keygen", "-Y", "check-novalidate", "-n", "file", "-s", f"{message}.sig")
    for checker in (STOCK, openssl):
        run(checker, *check, stdin="hello")
    yield
