"""Prints eccp_registers.h, the C form of the card's registers and rings."""

from collections.abc import Iterator

from gateware.bindings.c import c_header, x_macro
from gateware.contract import rings
from gateware.shell import boot, fpga, registers
from gateware.shell.registers import BLOCKS, ERRORS, PAGE_BYTES, Block, QueueRegisters

CONSTANTS = {
    "PCI_VENDOR_ID": registers.PCI_VENDOR_ID,
    "PCI_DEVICE_ID": registers.PCI_DEVICE_ID,
    "MAGIC": registers.MAGIC,
    "BAR_BYTES": registers.BAR_BYTES,
    "RING_BYTES": rings.RING_BYTES,
    "POSITION_BITS": rings.POSITION_BITS,
    "STATUS_BLOCK_BYTES": rings.STATUS_BLOCK_BYTES,
    "COMPLETION_SLOTS": rings.COMPLETION_SLOTS,
    "COMPLETION_SLOT_BYTES": rings.COMPLETION_SLOT_BYTES,
    "SMALL_CARD_DEPTH": rings.SMALL_CARD_DEPTH,
    "QUEUE_DEPTH": rings.QUEUE_DEPTH,
    "ADMIN_TOKEN_BITS": rings.ADMIN_TOKEN_BITS,
    "MAX_QUEUES": rings.MAX_QUEUES,
    "READING_BITS": fpga.READING_BITS,
    "SUPPLY_SPAN_MV": fpga.SUPPLY_SPAN_MILLIVOLTS,
    "IDCODE_XC7A100T": fpga.XC7A100T,
    "IDCODE_XC7A200T": fpga.XC7A200T,
    "BOOT_SECTOR_BYTES": boot.SECTOR_BYTES,
    "BOOT_PAGE_BYTES": boot.PAGE_BYTES,
    "BOOT_LABEL_ADDRESS": boot.LABEL_ADDRESS,
    "BOOT_LABEL_MAGIC": boot.LABEL_MAGIC,
    "BOOT_TIMEOUT": boot.BOOT_TIMEOUT,
    "IMAGE_UPDATE": boot.IMAGE_UPDATE,
    "IMAGE_FALLBACK": boot.IMAGE_FALLBACK,
    "IMAGE_BUILD_MASK": boot.IMAGE_BUILD_MASK,
}


def block_defines(block: Block) -> Iterator[str]:
    for address, csr in block.addresses():
        name = f"{block.name}_{csr.name}".upper()
        yield f"/* {csr.description} */"
        if isinstance(block, QueueRegisters):
            yield f"#define ECCP_REG_{name}(i) ({address:#06x} + {PAGE_BYTES:#x} * (i))"
        else:
            yield f"#define ECCP_REG_{name} {address:#06x}"
        for field in csr.fields.fields:
            if field.name != "value":
                mask = ((1 << field.size) - 1) << field.offset
                yield f"#define ECCP_{name}_{field.name.upper()} {mask:#x}"


def parts() -> Iterator[str]:
    yield "\n".join(f"#define ECCP_{name} {value:#x}" for name, value in CONSTANTS.items())
    yield from ("\n".join(block_defines(block())) for block in BLOCKS)
    yield x_macro(
        "ECCP_FOR_EACH_ERROR",
        "bit, meaning",
        (f'ECCP_CONTROL_ERRORS_{name.upper()}, "{text}"' for name, text in ERRORS.items()),
    )


if __name__ == "__main__":
    print(c_header("eccp_registers.h", "gateware/shell/registers.py", parts()))
