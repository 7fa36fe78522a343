"""Searches the whole writable memory of a process that the test started."""

import re
from pathlib import Path

PAGE_BYTES = 4096
EMPTY_PAGE = bytes(PAGE_BYTES)


def read_memory(process):
    """Every page that holds anything, end to end: heap, stacks and static data alike."""
    pages = []
    with open(f"/proc/{process.pid}/mem", "rb", buffering=0) as memory:
        for line in Path(f"/proc/{process.pid}/maps").read_text().splitlines():
            span, permissions, *_ = line.split()
            if permissions.startswith("rw"):
                start, end = (int(address, 16) for address in span.split("-"))
                memory.seek(start)
                pages += (memory.read(PAGE_BYTES) for _ in range(start, end, PAGE_BYTES))
    return b"".join(page for page in pages if page != EMPTY_PAGE)


def read_unused_stack(process):
    """What lies below the frames of a process that sleeps in a system call."""
    stack_pointer = int(Path(f"/proc/{process.pid}/syscall").read_text().split()[-2], 16)
    maps = Path(f"/proc/{process.pid}/maps").read_text()
    start = int(re.search(r"^(\w+)-.*\[stack\]$", maps, re.MULTILINE)[1], 16)
    with open(f"/proc/{process.pid}/mem", "rb", buffering=0) as memory:
        memory.seek(start)
        # The calls that it made on its way to sleep have used the first page.
        return memory.read(stack_pointer - PAGE_BYTES - start)


def swap_dwords(data):
    data = data.rjust(-(-len(data) // 4) * 4, b"\0")
    return b"".join(data[start : start + 4][::-1] for start in range(0, len(data), 4))


def layouts(secret):
    """Verilator keeps a wide signal as a little-endian number, in which a field starts anywhere."""
    for name, form in {
        "big-endian": secret,
        "little-endian": secret[::-1],
        "inverted": bytes(byte ^ 0xFF for byte in secret[::-1]),  # as in a shadow register
        "swapped dwords": swap_dwords(secret),
        "reversed dwords": swap_dwords(secret)[::-1],
    }.items():
        yield name, form
        for shift in range(1, 8):
            shifted = int.from_bytes(form, "little") >> shift
            yield f"{name}, shifted", shifted.to_bytes(len(form), "little")[:-1]


def words(data, code):
    """Those that are aligned, by their `struct` code."""
    size = {"I": 4, "Q": 8}[code]
    return memoryview(data)[: len(data) // size * size].cast(code)


def eight_byte_pieces(data):
    return {word for offset in range(8) for word in words(data[offset:], "Q")}


def is_distinctive(piece):
    """Padding is no secret, and memory is full of small numbers of either sign."""
    return sum(byte in (0, 0xFF) for byte in piece.to_bytes(8)) <= 2


def search(memory, secrets):
    """The (name, layout) of each of the named secrets of which any 8 bytes are in the memory."""
    present = eight_byte_pieces(memory)
    return {
        (name, layout)
        for name, secret in secrets.items()
        for layout, form in layouts(secret)
        if any(map(is_distinctive, eight_byte_pieces(form) & present))
    }


def search_dwords(memory, before, secrets):
    """The same for 32-bit registers and FIFOs. Only new values count, or chance would hit."""
    new = set(words(memory, "I")) - set(words(before, "I"))
    return {
        (name, "dword")
        for name, secret in secrets.items()
        for form in (secret[::-1], swap_dwords(secret)[::-1])
        if any(dword.to_bytes(4).count(0) < 2 for dword in new.intersection(words(form, "I")))
    }
