"""Runs under cocotb: its root complex finds the card, and this is the driver."""

import logging
import os
import random
import subprocess
from logging.handlers import BufferingHandler

import cocotb
from cocotb.triggers import Timer
from cocotbext.axi import MemoryRegion
from cocotbext.pcie.core import Device, RootComplex
from cocotbext.pcie.core.tlp import TlpType

from gateware.contract import HEADER_BYTES, RECORD_ALIGN, Status
from gateware.contract.rings import COMPLETION_SLOT_BYTES, POSITION_BITS, RING_BYTES
from gateware.shell.registers import MAGIC
from tests.card.bus import ADDRESSES
from tests.card.foreign_host.block import Block
from tests.card.rig import ROOT, Completion, echo, keygen, public_key

REQUESTS, COMPLETIONS, STATUS_BLOCK = range(0, 3 * RING_BYTES, RING_BYTES)
ECHOES, LONGEST_ECHO = 40, 480


async def start_queue(bar, base):
    while await bar.read_dword(ADDRESSES["control_resetting"]):
        await Timer(1, "us")
    places = {
        "queue_request_ring": REQUESTS,
        "queue_completion_ring": COMPLETIONS,
        "interrupt_status_block": STATUS_BLOCK,
    }
    for name, offset in places.items():
        await bar.write_dword(ADDRESSES[name], (base + offset) % 2**32)
        await bar.write_dword(ADDRESSES[name] + 4, (base + offset) >> 32)
    for name in ("queue_enable", "interrupt_batch", "interrupt_enable"):
        await bar.write_dword(ADDRESSES[name], 1)


async def exchange(card, memory, requests):
    """Learns of the completions from interrupts and the status block alone."""
    data, interrupt = b"".join(requests), card.msi_vectors[0].event
    memory[REQUESTS : REQUESTS + len(data)] = data
    doorbell = len(requests) << POSITION_BITS | len(data) // RECORD_ALIGN
    await card.bar_window[0].write_dword(ADDRESSES["queue_doorbell"], doorbell)
    found, head = [], 0
    while len(found) < len(requests):
        await interrupt.wait()
        interrupt.clear()
        while head < int.from_bytes(memory[STATUS_BLOCK + 2 : STATUS_BLOCK + 4], "little"):
            found.append(Completion.parse(memory[COMPLETIONS + head * COMPLETION_SLOT_BYTES :]))
            head += -(-(HEADER_BYTES + len(found[-1].body)) // COMPLETION_SLOT_BYTES)
    return sorted(found, key=lambda each: each.tag)


@cocotb.test(timeout_time=1, timeout_unit="ms")
@cocotb.parametrize(
    (("base", "max_read_code", "splits"), [(0x9000_0000, 0, True), (0x45_6780_0000, 2, False)])
)
async def requests_are_served(_, base, max_read_code, splits):
    command = [ROOT / "build/tests/packet_bench", os.environ["PROFILE"]]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes) as bench:
        host, block, memory = RootComplex(), Block(bench), MemoryRegion(3 * RING_BYTES)
        host.split_on_all_rcb = splits
        host.mem_address_space.register_region(memory, base)
        host.make_port().connect(Device(block))
        await host.enumerate()
        card = host.find_device(block.pcie_id)
        await card.enable_device()
        await card.set_master()
        await card.set_readrq(max_read_code)
        await card.alloc_irq_vectors(1, 1)

        # Enumeration warns of each empty slot. From here on, a warning means a dropped packet.
        warnings = BufferingHandler(capacity=1000)
        warnings.setLevel(logging.WARNING)
        logging.getLogger("cocotb.pcie").addHandler(warnings)
        cocotb.start_soon(block.run())
        bar = card.bar_window[0]
        assert await bar.read_dword(ADDRESSES["identity_magic"]) == MAGIC
        await start_queue(bar, base)

        draw = random.Random(base)
        texts = [draw.randbytes(draw.randrange(LONGEST_ECHO)) for _ in range(ECHOES)]
        requests = [*map(echo, range(ECHOES), texts), keygen(ECHOES, 77)]
        completions = await exchange(card, memory, requests)
        assert {each.status for each in completions} == {Status.OK}
        for completion, expected in zip(completions, [*texts, public_key(77)], strict=True):
            assert completion.body.startswith(expected)

        await bar.write_dword(ADDRESSES["counter_latch"], 1)
        assert await bar.read_dword(ADDRESSES["counter_completed_keygen"]) == 1
        assert await bar.read_dword(ADDRESSES["counter_unsolicited"]) == 0
        assert await bar.read_dword(ADDRESSES["control_errors"]) == 0
        assert [each.getMessage() for each in warnings.buffer] == []
        wide = {TlpType.MEM_READ_64, TlpType.MEM_WRITE_64}
        dma = wide if base >> 32 else {TlpType.MEM_READ, TlpType.MEM_WRITE}
        assert {each.fmt_type for each in block.sent} == {TlpType.CPL_DATA, *dma}
