"""The counts of a process that runs another version of the library."""

import os
import struct
import subprocess

import pytest

from gateware.contract import Op

RELEASED_COUNTS = 32


@pytest.mark.parametrize(("extra", "checksum_errors"), [(0, 0), (40, 132)], ids=["older", "newer"])
def test_they_are_read_as_far_as_both_know_them(libeccp, extra, checksum_errors):
    counts = range(100, 100 + RELEASED_COUNTS + extra)
    with open(os.memfd_create("eccp-usage"), "wb", buffering=0) as file:
        file.write(struct.pack(f"={len(counts)}Q", *counts))
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE, pass_fds=[file.fileno()]) as other:
            usage = libeccp.usage(other.pid)
    assert (usage.on_card[Op.SIGN], usage.in_software[Op.ECDH]) == (101, 120)
    assert usage.checksum_errors == checksum_errors
