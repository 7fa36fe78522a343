"""The registers in BAR0. Each block has a page, and new registers go at the end of a block."""

from collections.abc import Iterator, Sequence
from typing import Any

from litex.soc.interconnect.csr import CSRField, CSRStatus, CSRStorage
from migen import log2_int

from gateware.contract import ORDINARY_OPS, Op
from gateware.contract.rings import (
    ADMIN_TOKEN_BITS,
    POSITION_BITS,
    REQUEST_COUNT_BITS,
    RING_BYTES,
    STATUS_BLOCK_BYTES,
)
from gateware.processor.activity import STALLS
from gateware.shell.fpga import READING_BITS, SUPPLIES, SUPPLY_SPAN_MILLIVOLTS
from gateware.streams.records import DWORD_BYTES

BAR_BYTES = 1 << 16
PAGE_BYTES = 0x100
# Change it with the layout of registers or rings, so that other releases' drivers refuse the card.
MAGIC = int.from_bytes(b"ECC3", "little")
PCI_VENDOR_ID = 0x10EE  # Xilinx's, as in every LitePCIe design
PCI_DEVICE_ID = 0xECC0  # LitePCIe's own are 0x70xx to 0x90xx

ERRORS = {
    "read_failed": "the host refused a DMA read",
    "read_poisoned": "a DMA read returned poisoned data",
    "read_malformed": "the answer to a DMA read did not fit it",
    "read_timeout": "a DMA read was never answered",
    "processor_fault": "a core caught a flipped bit",
    "key_unit_fault": "the key unit caught a flipped bit, so its wrapping key must be loaded again",
}


class Block:
    """Registers lie in the order of their declaration, the low half of a wide one first."""

    name: str
    page: int

    def __init__(self) -> None:
        self.csrs: list[Any] = []

    def addresses(self) -> Iterator[tuple[int, Any]]:
        address = self.page * PAGE_BYTES
        for csr in self.csrs:
            yield address, csr
            address += DWORD_BYTES * -(-csr.size // (8 * DWORD_BYTES))

    def declare(self, kind: Any, name: str, meaning: str, fields: Sequence[CSRField]) -> Any:
        self.csrs.append(kind(name=name, description=meaning, fields=list(fields)))
        return self.csrs[-1]

    def readable(self, name: str, bits: int, meaning: str) -> Any:
        """Declares a number that the card drives, and returns its signal."""
        field = CSRField("value", bits, description=meaning)
        return self.declare(CSRStatus, name, meaning, [field]).fields.value

    def writable(self, name: str, bits: int, meaning: str, **options: Any) -> Any:
        """Declares a number that the host sets, and returns its signal."""
        field = CSRField("value", bits, description=meaning, **options)
        return self.declare(CSRStorage, name, meaning, [field]).fields.value

    def bus_address(self, name: str, size: int) -> Any:
        """Declares where something lies in host memory, and returns the bits above its size."""
        meaning = f"Bus address of the {name.replace('_', ' ')}, aligned to its size."
        return self.writable(name, 64 - log2_int(size), meaning, offset=log2_int(size))


class IdentityRegisters(Block):
    name, page = "identity", 0

    def __init__(self) -> None:
        super().__init__()
        self.magic = self.readable("magic", 32, "ECC3: an eccp card with this layout.")
        self.contract_version = self.readable("contract_version", 32, "The contract version.")
        self.cores = self.readable("cores", 32, "Cores in the processor.")
        self.contexts = self.readable("contexts", 32, "Requests that one core works on at once.")
        self.queues = self.readable("queues", 32, "Queue pairs.")
        self.clock_hz = self.readable("clock_hz", 32, "The processor's clock.")
        self.link_hz = self.readable("link_hz", 32, "The clock that times reads and interrupts.")
        self.operations = self.readable("operations", 32, "Bit i: the card has operation i.")
        self.algorithms = self.readable("algorithms", 64, "Bit i: the card has algorithm i.")
        self.engines = self.readable("engines", 32, "Bit i: the card has engine i.")
        self.image = self.readable("image", 32, "The bitstream's USR_ACCESS: its kind and build.")
        self.idcode = self.readable("idcode", 32, "The FPGA's, or 0 if its flash is out of reach.")


class ControlRegisters(Block):
    name, page = "control", 1

    def __init__(self) -> None:
        super().__init__()
        self.reset = self.writable(
            "reset", 1, "Write 1 to reset the engines, the queues and the interrupt.", pulse=True
        )
        self.resetting = self.readable("resetting", 1, "1 until a reset has ended.")
        self.errors = self.declare(
            CSRStatus,
            "errors",
            "Why the card halted. Only a reset clears it.",
            [CSRField(name, description=meaning) for name, meaning in ERRORS.items()],
        ).fields
        self.read_timeout = self.writable(
            "read_timeout", 24, "Link cycles that DMA reads may stand still.", reset=1 << 21
        )


class InterruptRegisters(Block):
    name, page = "interrupt", 2

    def __init__(self) -> None:
        super().__init__()
        self.enable = self.writable("enable", 1, "1 lets the card send its status block and MSI.")
        self.batch = self.writable("batch", 8, "Interrupt once this many completions wait.")
        self.delay = self.writable(
            "delay",
            16,
            "Or once one has waited this many link cycles for each request left in its queue.",
        )
        self.status_block = self.bus_address("status_block", STATUS_BLOCK_BYTES)


class CounterRegisters(Block):
    """It grows by operations alone, so that their counters stay an array."""

    name, page = "counter", 3

    def __init__(self) -> None:
        super().__init__()
        self.latch = self.writable(
            "latch", 1, "Write 1 to copy every counter into this block and the next.", pulse=True
        )
        self.busy_cycles = self.readable(
            "busy_cycles",
            64,
            "Processor cycles with any request but KEY_STATUS in an engine.",
        )
        self.products = self.readable("products", 64, "Products that the multipliers started.")
        self.refused = self.readable(
            "refused", 64, "Completions whose status is neither OK nor BAD_SIGNATURE."
        )
        self.faults = self.readable("faults", 64, "Completions whose status is FAULT.")
        self.corrupted = self.readable("corrupted", 64, "Completions whose status is CORRUPTED.")
        self.unsolicited = self.readable(
            "unsolicited", 64, "PCIe completions that answered no read, and were dropped."
        )
        self.completed = {
            op: self.readable(
                f"completed_{op.name.lower()}",
                64,
                f"{op.name} requests that were not refused."
                if op.counted_as == op
                else f"0, since these requests count as {op.counted_as.name}.",
            )
            for op in sorted(Op)
            if op in ORDINARY_OPS
        }


class ActivityRegisters(Block):
    """Each busy cycle of each core is a product or one kind of stall."""

    name, page = "activity", 4

    def __init__(self) -> None:
        super().__init__()
        self.additions = self.readable("additions", 64, "Instructions that the add lanes started.")
        self.stalls = {
            cause: self.readable(
                f"stall_{cause.name.lower()}", 64, f"Core cycles without a product: {meaning}."
            )
            for cause, meaning in STALLS.items()
        }


class SensorRegisters(Block):
    """A reading is 0 until the sensor's first conversion."""

    name, page = "sensor", 5

    def __init__(self) -> None:
        super().__init__()
        steps = f"in steps of 1/{1 << READING_BITS} of"
        meanings = {
            "temperature": f"The junction's, {steps} its span.",
            **{
                supply: f"{supply.upper()}, {steps} {SUPPLY_SPAN_MILLIVOLTS} mV."
                for supply in SUPPLIES
            },
        }
        self.readings = {
            name: self.readable(name, READING_BITS, meaning) for name, meaning in meanings.items()
        }
        self.temperature_span = self.readable("temperature_span", 20, "In millidegrees.")
        self.temperature_offset = self.readable(
            "temperature_offset", 20, "How many millidegrees below 0 °C the span starts."
        )
        self.limit_celsius = self.readable("limit_celsius", 8, "The most that the FPGA allows.")
        self.shed_celsius = self.readable("shed_celsius", 8, "From here on, the card sheds load.")
        self.resume_celsius = self.readable("resume_celsius", 8, "Below this, it stops shedding.")
        self.shedding = self.readable("shedding", 1, "1 while it takes one request for each core.")
        self.sheddings = self.readable("sheddings", 31, "How often that began, since power-on.")


class FlashRegisters(Block):
    """An SPI master. Bits go out from the top of `send`, and enter `received` at the bottom."""

    name, page = "flash", 6

    def __init__(self) -> None:
        super().__init__()
        self.select = self.writable("select", 1, "1 selects the flash. A command ends with 0.")
        self.bits = self.writable("bits", 6, "The length of a transfer, from 1 to 32.", reset=32)
        self.send = self.writable("send", 32, "Each write starts a transfer.")
        self.sent = self.csrs[-1].re
        self.busy = self.readable("busy", 1, "1 until the transfer has ended.")
        self.received = self.readable("received", 32, "What the flash sent meanwhile.")


class QueueRegisters(Block):
    """Queue i is at page + i."""

    name, page = "queue", 16

    def __init__(self) -> None:
        super().__init__()
        self.request_ring = self.bus_address("request_ring", RING_BYTES)
        self.completion_ring = self.bus_address("completion_ring", RING_BYTES)
        self.enable = self.writable("enable", 1, "1 lets the card fetch requests.")
        doorbell = self.declare(
            CSRStorage,
            "doorbell",
            "What the host has written to the request ring.",
            [
                CSRField("tail", POSITION_BITS, description="Its 64-byte units."),
                CSRField("count", REQUEST_COUNT_BITS, description="Its requests, for coalescing."),
            ],
        ).fields
        self.request_tail, self.request_count = doorbell.tail, doorbell.count
        self.completion_tail = self.readable(
            "completion_tail", POSITION_BITS, "Slots that the card has filled with completions."
        )
        self.admin_token = self.writable(
            "admin_token",
            ADMIN_TOKEN_BITS,
            "A request whose tag has this upper half is an administrator's. 0 matches none.",
        )


BLOCKS = (
    IdentityRegisters,
    ControlRegisters,
    InterruptRegisters,
    CounterRegisters,
    ActivityRegisters,
    SensorRegisters,
    FlashRegisters,
    QueueRegisters,
)
