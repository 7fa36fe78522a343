"""A whole Debian in QEMU, with systemd, a disk of its own and a simulated card, and no network."""

import contextlib
import os
import subprocess
from pathlib import Path

from tests.packages.system import DEBS, HOME, SCRIPT_SERVER, System, entered, run_as_root
from tests.vm.guest import SIMULATOR, Machine

PREPARE = Path(__file__).with_name("prepare-guest")
USERS_DEBS = f"{HOME}/build/deb"
# Only ends a test that hangs. DKMS runs a compiler under emulation.
PATIENCE_SECONDS = 3600


def offer_packages(root, debs):
    """Puts them in the user's ~/build/deb, in place of any others."""
    run_as_root('rm -rf "$1"; install -D -t "$1" "$2"/*.deb', f"{root}{USERS_DEBS}", debs)


def prepare(root):
    """Gives a clean Debian all that a guest needs, and offers it our packages."""
    offer_packages(root, DEBS)
    run_as_root('install -t "$@"', root / "usr/local/sbin", SCRIPT_SERVER, PREPARE)
    with entered(root) as system:
        system.run(f"{PREPARE.name} {USERS_DEBS}/*.deb", "root")


def make_disk(root, folder):
    """Fills the folder from a prepared Debian."""
    pack = """
        cp "$1"/boot/vmlinuz-* "$2/vmlinuz"
        cp "$1"/boot/initrd.img-* "$2/initramfs.cpio"
        mke2fs -q -t ext4 -d "$1" "$2/disk" 4G
        chown "$3" "$2"/*
    """
    run_as_root(pack, root, folder, os.getuid())


class DebianMachine(Machine):
    def start(self):
        port, arguments = self._connect("scripts")
        port.settimeout(PATIENCE_SECONDS)
        arguments += ["-device", "virtio-serial"]
        arguments += ["-device", "virtserialport,chardev=scripts,name=scripts"]
        arguments += ["-drive", f"file={self.kernel}/disk,format=raw,if=virtio,cache=unsafe"]
        arguments += ["-serial", f"file:{self.kernel}/console"]
        self.boot("none", arguments, stdin=subprocess.DEVNULL)
        stream = self._resources.enter_context(port.makefile("rwb"))
        return System(stream, stream)


@contextlib.contextmanager
def booted(folder, simulator=SIMULATOR):
    """The system on that folder's disk. It shuts down in good order, so it can boot again."""
    with DebianMachine(folder, simulator) as machine:
        system = machine.start()
        yield system
        system.begin("systemctl poweroff", "root")
        machine.qemu.wait(PATIENCE_SECONDS)
