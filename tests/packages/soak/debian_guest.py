"""A whole Debian in QEMU, with systemd, a disk of its own and a simulated card, and no network."""

import contextlib
import os
import subprocess
from pathlib import Path

from tests.packages.system import DEBS, HOME, SCRIPT_SERVER, System, entered, run_as_root
from tests.vm.guest import Machine

PREPARE = Path(__file__).with_name("prepare-guest")
# Only ends a test that hangs. DKMS runs a compiler under emulation.
PATIENCE_SECONDS = 3600


def make_disk(root, folder):
    """Fills the folder from a clean Debian. Its user has the packages in ~/build/deb."""
    debs = f"{HOME}/build/deb"
    copy = 'install -D -t "$1" "$2"/*.deb; install -t "$3" "$4" "$5"'
    run_as_root(copy, f"{root}{debs}", DEBS, root / "usr/local/sbin", SCRIPT_SERVER, PREPARE)
    with entered(root) as system:
        system.run(f"{PREPARE.name} {debs}/*.deb", "root")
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
def booted(folder):
    """The system on that folder's disk. It shuts down in good order, so it can boot again."""
    with DebianMachine(folder) as machine:
        system = machine.start()
        yield system
        system.begin("systemctl poweroff", "root")
        machine.qemu.wait(PATIENCE_SECONDS)
