"""This machine's files under a layer that takes every change, and is then thrown away.

Loopback is the only network there.
"""

import contextlib
import shlex
import tempfile

from tests.openssl.servers.running import PACKAGES as SERVERS
from tests.packages.system import DEBS, entered
from tests.support.card import ROOT

CHANGES = "/changes"  # the layer, seen from inside


@contextlib.contextmanager
def overlay(with_source=False):
    """Has the packages in /debs, Java's sample in /demo, and nginx and HAProxy in their places.

    The source tree is hidden, or else read-only.
    """
    with tempfile.TemporaryDirectory(prefix="eccp-") as folder:
        source, debs, servers = (shlex.quote(str(path)) for path in (ROOT, DEBS, SERVERS))
        source_mount = f"--bind -o ro {source}" if with_source else "-t tmpfs hidden"
        preparation = f"""
            mount -t tmpfs -o mode=755 layer {folder}
            cd {folder}
            mkdir upper work root
            mount -t overlay -o lowerdir=/,upperdir=upper,workdir=work overlay root
            mkdir -p root{CHANGES} root/debs root{source}
            mount --bind -o ro upper root{CHANGES}
            mount {source_mount} root{source}
            cp {debs}/*.deb root/debs
            cp -R {source}/userspace/demo {servers}/etc {servers}/usr {servers}/var root
            chmod -R a+rX root/debs root/demo
            ip link set lo up
        """
        with entered(f"{folder}/root", preparation, ["--net"]) as system:
            system.run(
                """
                echo "127.0.0.1 localhost $HOSTNAME" >/etc/hosts
                rm -f /var/lib/man-db/auto-update   # or dpkg indexes every man page
                id haproxy || useradd --system --user-group haproxy
                mkdir -p /var/lib/haproxy
                """,
                "root",
            )
            system.add_user()
            yield system
