"""`make vm`: a root shell in a guest that has a card."""

import sys

from tests.vm.guest import Machine

if __name__ == "__main__":
    with Machine(kernel=sys.argv[1]) as machine:
        machine.boot("shell", ["-chardev", "stdio,id=tty,signal=off", "-serial", "chardev:tty"])
        sys.exit(machine.qemu.wait())
