"""A Debian kernel in QEMU, with eccp-sim as its PCI cards. It has no network."""

import json
import pickle
import re
import socket
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

from tests.card.rig import FaultFile
from tests.support.card import BUILD, PATIENCE_SECONDS, ROOT, Counts
from tests.support.waiting import wait_until
from tests.vm import agent, inside

CI_KERNELS = ("6.1", "6.12")
SOAK_KERNELS = (*CI_KERNELS, "newest")
SLOTS = 2
SIMULATOR = BUILD / "bin/eccp-sim"

# Half of the memory lies above 4 GiB, and the kernel prefers that half.
MACHINE = """
    -machine q35,memory-backend=ram,max-ram-below-4g=1G -m 2G
    -object memory-backend-memfd,id=ram,size=2G,share=on
    -accel tcg,thread=single -cpu Westmere,+rdrand -smp 2
    -nodefaults -nic none -display none -no-reboot
    -device virtio-rng-pci
    -global ICH9-LPC.acpi-pci-hotplug-with-bridge-support=off
    -virtfs local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap
"""
# A busy host stalls the guest, which is no fault of the guest's.
KERNEL_OPTIONS = (
    "console=ttyS0 quiet panic=-1 oops=panic slub_debug=FZP mitigations=off "
    "nowatchdog tsc=reliable no_timer_check rcupdate.rcu_cpu_stall_suppress=1"
)
HARMLESS = re.compile(
    r"taints kernel|tainting kernel|hrtimer: interrupt took|clocksource|sched: .* (throttl|lagged)"
    r"|hogged CPU"
)


def warnings_in(log):
    return [text for level, text in log if level <= inside.WARNING and not HARMLESS.search(text)]


class Machine:
    """QEMU and its cards, for the length of a `with` block."""

    def __init__(self, kernel, simulator=SIMULATOR):
        self.kernel = kernel
        self.kernel_options = KERNEL_OPTIONS
        self._simulator = simulator
        self._card_errors = None  # a file, in place of our standard error
        self.cards = {}
        self._fault_files = {}
        self._resources = ExitStack()
        self._inherited = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._resources.close()

    def _temporary_file(self):
        return Path(self._resources.enter_context(tempfile.NamedTemporaryFile(prefix="eccp-")).name)

    def _spawn(self, command, sockets, **options):
        process = subprocess.Popen(command, pass_fds=[s.fileno() for s in sockets], **options)
        self._resources.callback(process.wait)
        self._resources.callback(process.kill)
        return process

    def _connect(self, name):
        """Our end of a character device of QEMU's, and the arguments that create it."""
        ours, theirs = socket.socketpair()
        self._inherited.append(theirs)
        ours.settimeout(PATIENCE_SECONDS)
        self._resources.enter_context(ours)
        return ours, ["-chardev", f"socket,id={name},fd={theirs.fileno()}"]

    def _start_card(self, slot, options=()):
        """Returns the socket for QEMU's proxy device."""
        ours, theirs = socket.socketpair()
        faults = self._fault_files[slot] = FaultFile(self._temporary_file())
        with ours:
            descriptors = f"{ours.fileno()},{self._qtest.fileno()}"
            self.cards[slot] = self._spawn(
                [self._simulator, "--qemu", descriptors, *faults.options, *options],
                [ours, self._qtest],
                stdin=subprocess.DEVNULL,
                stderr=self._card_errors,
            )
        return theirs

    def inject(self, *faults, slot=0):
        self._fault_files[slot].inject(*faults)

    def _first_card(self):
        """QEMU's arguments for a card in slot 0."""
        self._inherited.append(proxy := self._start_card(0))
        return ["-device", f"x-pci-proxy-dev,id=card0,bus=slot0,fd={proxy.fileno()}"]

    def boot(self, task, arguments, **options):
        self._qtest, qtest = self._connect("qtest")
        folder = BUILD / "kernels" / self.kernel
        command = ["qemu-system-x86_64", *MACHINE.split(), *qtest, *arguments]
        command += ["-object", "qtest,id=interrupts,chardev=qtest,log=none"]
        command += ["-kernel", folder / "vmlinuz", "-initrd", folder / "initramfs.cpio"]
        command += ["-append", f'{self.kernel_options} project="{ROOT}" task={task}']
        for slot in range(SLOTS):
            command += ["-device", f"pcie-root-port,id=slot{slot},chassis={slot + 1}"]
        command += self._first_card()
        self.qemu = self._spawn(command, self._inherited, **options)
        for end in self._inherited:
            end.close()


class Guest(Machine):
    """A machine that runs what the host sends it. It sees the host's files, and cannot change them.

    It caches what it has seen of a folder, so pass it new files with `write`.
    """

    def __enter__(self):
        with ExitStack() as on_failure:
            on_failure.push(self)
            self.console = self._temporary_file()
            port, port_arguments = self._connect("agent")
            self._qmp, qmp_arguments = self._connect("qmp")
            arguments = [*port_arguments, *qmp_arguments, "-mon", "qmp,mode=control"]
            arguments += ["-serial", f"file:{self.console}", "-device", "virtio-serial"]
            arguments += ["-device", f"virtserialport,chardev=agent,name={agent.PORT_NAME}"]
            self.boot("agent", arguments, stdin=subprocess.DEVNULL)
            self._port = port.makefile("rwb")
            self._qmp_lines = self._qmp.makefile()
            self.monitor("qmp_capabilities")
            self._receive()
            self.boot_log = self.take_log()
            on_failure.pop_all()
        return self

    def _receive(self):
        try:
            return agent.receive(self._port)
        except (EOFError, OSError) as error:
            console = self.console.read_text(errors="replace")
            raise RuntimeError(f"the guest does not answer; its console:\n{console}") from error

    def start(self, function, *arguments, user=None):
        """Begins a call, and returns once it announces itself. `finish` gets its result."""
        self._announcements = self.times_on_console(inside.ANNOUNCEMENT)
        agent.send(self._port, pickle.dumps((function, arguments, user)))
        self.await_announcement()

    def await_announcement(self):
        self._announcements += 1
        self.await_console(inside.ANNOUNCEMENT, self._announcements)

    def finish(self):
        result, failure = pickle.loads(self._receive())
        assert not failure, f"in the guest:\n{failure}"
        return result

    def call(self, function, *arguments, user=None):
        """Calls a function of an importable module in a new process of the guest."""
        agent.send(self._port, pickle.dumps((function, arguments, user)))
        return self.finish()

    def run(self, script, user=None, check=True):
        """Runs bash in the project's folder, with build/bin in PATH and fallback off."""
        done = self.call(agent.run_script, script, user=user)
        assert not (check and done.returncode), f"{script}\n{done.stdout}{done.stderr}"
        return done

    def read(self, path):
        return self.call(Path(path).read_text).strip()

    def write(self, path, content):
        self.call(Path(path).write_bytes, content)

    def load_driver(self, kernel_self_tests=False):
        self.call(inside.load_driver, kernel_self_tests)

    def reload_for_ring_addresses(self):
        """As the card sees them: each queue's request ring, and then its completion ring."""
        self.run("rmmod eccp")
        self.load_driver()
        log = self.run("dmesg").stdout.rpartition("queue 0:")[2]
        return [int(a, 16) for pair in re.findall(r"rings at (\w+) and (\w+)", log) for a in pair]

    def memory(self, address, size):
        with tempfile.NamedTemporaryFile() as copy:
            self.monitor("pmemsave", val=address, size=size, filename=copy.name)
            return copy.read()

    def counts(self, card=0):
        return Counts(**self.call(inside.counters, card))

    def take_log(self):
        """What the kernel logged since the last call, as (level, text)."""
        return self.call(inside.take_log)

    def take_warnings(self):
        return warnings_in(self.take_log())

    def times_on_console(self, text):
        return self.console.read_text(errors="replace").count(text)

    def await_console(self, text, times=1):
        """Returns the whole console, once it has the text."""
        wait_until(lambda: self.times_on_console(text) >= times)
        return self.console.read_text(errors="replace")

    def monitor(self, command, descriptors=(), **arguments):
        request = json.dumps({"execute": command, "arguments": arguments}).encode()
        socket.send_fds(self._qmp, [request], descriptors)
        for reply in map(json.loads, self._qmp_lines):
            assert "error" not in reply, reply
            if "return" in reply:
                return reply["return"]
        raise RuntimeError("QEMU has ended")

    def await_event(self, name):
        assert any(json.loads(line).get("event") == name for line in self._qmp_lines)

    def plug(self, slot, *options):
        """Hot-plugs a new card. The options are eccp-sim's."""
        with self._start_card(slot, options) as proxy:
            self.monitor("getfd", [proxy.fileno()], fdname="proxy")
        self.monitor(
            "device_add", driver="x-pci-proxy-dev", id=f"card{slot}", bus=f"slot{slot}", fd="proxy"
        )

    def unplug(self, slot):
        """Presses the slot's button, and waits until the guest has let the card go."""
        self.monitor("device_del", id=f"card{slot}")
        self.await_event("DEVICE_DELETED")
        self.cards.pop(slot).kill()
