"""What the PCIe link can carry, which caps every projection. Every board has Gen2 x4."""

from statistics import fmean

from gateware.contract import RECORD_ALIGN, record_format
from userspace.bench.card.tasks import Task

BYTES_PER_SECOND = 2_000_000_000  # each way
PACKET_OVERHEAD_BYTES = 24  # the longer header, framing, sequence number and CRC


def limit_per_second(*tasks: Task) -> float:
    """As if the busier direction moved every 64 bytes in a packet of their own."""
    formats = [record_format(task.op, task.curve) for task in tasks]
    record = max(
        fmean(each.request_bytes() for each in formats),
        fmean(each.completion_bytes() for each in formats),
    )
    return BYTES_PER_SECOND / (record * (1 + PACKET_OVERHEAD_BYTES / RECORD_ALIGN))
