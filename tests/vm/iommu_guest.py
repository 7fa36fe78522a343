"""A guest with an IOMMU. QEMU shows it to the kernel, and eccp-sim obeys its tables."""

import re
from pathlib import Path
from typing import NamedTuple

from tests.support.waiting import wait_until
from tests.vm.guest import Guest

BUS = 1  # of slot 0
CARD = Path(f"/sys/bus/pci/devices/0000:{BUS:02x}:00.0")

# The VT-d registers of QEMU's q35.
GLOBAL_STATUS, ROOT_TABLE = 0xFED9001C, 0xFED90020
TRANSLATION_ENABLED = 1 << 31


class Fault(NamedTuple):
    access: str
    address: int
    reason: str


class IommuGuest(Guest):
    def __init__(self, kernel, kernel_options=""):
        super().__init__(kernel)
        self.kernel_options += f" intel_iommu=on iommu.strict=1 {kernel_options}"

    def _first_card(self):
        """None: it comes when the kernel has made its root table."""
        return []

    def boot(self, task, arguments, **options):
        # The card's interrupts do not pass through QEMU's IOMMU, so that cannot remap them.
        iommu = ["-device", "intel-iommu,aw-bits=48,intremap=off"]
        super().boot(task, iommu + arguments, **options)

    def _register(self, address, size):
        return int.from_bytes(self.memory(address, size), "little")

    def plug_behind_iommu(self):
        assert self._register(GLOBAL_STATUS, 4) & TRANSLATION_ENABLED
        log = self._temporary_file()
        self._card_errors = self._resources.enter_context(log.open("a"))
        self._card_log = self._resources.enter_context(log.open())
        self.plug(0, "--iommu", f"{self._register(ROOT_TABLE, 8)},{BUS}")
        wait_until(lambda: self.call((CARD / "iommu_group").exists))

    def take_faults(self):
        """Those since the last call. The card may log nothing else."""
        faults = []
        for line in self._card_log.readlines():
            fault = re.fullmatch(r"eccp-sim: IOMMU fault: (\w+) at (\w+): (.+)\n", line)
            assert fault, line
            faults.append(Fault(fault[1], int(fault[2], 16), fault[3]))
        return faults
