"""Bursts of the port lane: completions for the host, and jobs for the processor."""

from collections.abc import Mapping, Sequence

from gateware.contract import (
    RECORD_ALIGN,
    Field,
    Flag,
    Format,
    Op,
    Status,
    header_bits,
    record_format,
)
from gateware.key_unit.assembler import Assembler, Burst, Region, Source
from gateware.key_unit.instructions import (
    PAGE_BITS,
    PAGE_WORDS,
    REPLY_OFFSET,
    Destination,
    Entry,
    Station,
)
from gateware.key_unit.interfaces import WORD_BITS, WORD_BYTES
from gateware.key_unit.microcode.memory import HEADER, REPLY_HEADER, ZERO, region_of

Values = Mapping[str, Source]
LAST = 1 << 2


def header_word(**fields: int) -> bytes:
    """The word of a header that has these fields. -1 sets all bits of one."""
    number = 0
    for name, value in fields.items():
        place = header_bits(name)
        number |= value % (1 << place.stop - place.start) << place.start % WORD_BITS
    return number.to_bytes(WORD_BYTES, "little")


REPEATED = header_word(version=-1, op=-1, curve=-1)


def words_of(source: Source) -> int:
    return len(source) // WORD_BYTES if isinstance(source, bytes) else len(source)


def body_of(fields: Sequence[Field], values: Values, length: int) -> list[Source]:
    parts: list[Source] = []
    for field in fields:
        value = values[field.name]
        parts += [ZERO * (field.size // WORD_BYTES - words_of(value)), value]
    parts.append(ZERO * (length // WORD_BYTES - len(HEADER) - sum(map(words_of, parts))))
    merged: list[Source] = []
    for part in filter(None, parts):
        before = merged[-1] if merged else None
        if isinstance(part, Region) and isinstance(before, Region) and before.end == part.address:
            merged[-1] = Region(before.address, len(before) + len(part))
        else:
            merged.append(part)
    return merged


class PortBurst(Burst):
    lane = Station.PORT

    def send(
        self, to: Destination, body: Sequence[Source], status: Status | None, op_change: int = 0
    ) -> None:
        """Behind the request's own header. The status None is that of the processor's reply.

        Countermeasure SEPARATE_CHECKSUM: the record is read and put together twice, so a flip on
        its way out cannot also be in its checksum.
        """
        length = WORD_BYTES * (len(HEADER) + sum(map(words_of, body)))
        *parts, tail = (self.words(part) for part in body)
        for command in (Destination.CHECKSUM, to):
            if status is None:
                self.load(REPLY_HEADER[0])
                self.mask(header_word(status=-1))
                self.xor(HEADER[0])
            else:
                self.load(HEADER[0])
            self.mask(header_word(version=-1, op=-1, curve=-1, status=-(status is None)))
            self.xor(header_word(op=op_change, length=length, status=status or 0))
            self.feed_accumulator(command)
            self.feed(HEADER[1], command)
            self.load(HEADER[2])
            self.mask(header_word(flags=Flag.CHECKSUM))
            self.feed_accumulator(command)
            for part in (HEADER[3], *parts, tail[:-1]):
                self.feed(part, command)
            self.feed(tail[-1], command | LAST)


def ending(used: int = PAGE_WORDS) -> Entry:
    return Entry(used - 1, Station.JANITOR)


def refusal(a: Assembler, status: Status | None) -> Entry:
    b = PortBurst(a)
    b.send(Destination.HOST, body_of((), {}, RECORD_ALIGN), status)
    return b.then(ending())


def completion(a: Assembler, form: Format, results: Values) -> Entry:
    b = PortBurst(a)
    b.send(Destination.HOST, body_of(form.results, results, form.completion_bytes()), Status.OK)
    return b.then(ending())


def job(a: Assembler, form: Format, operands: Values, used: int) -> Entry:
    """The processor's completion is the request's. Only `used` words of the page need wiping."""
    b, inner = PortBurst(a), record_format(form.runs_as, form.algorithm)
    b.send(Destination.JOB, body_of(inner.operands, operands, inner.request_bytes()), Status.OK)
    return b.then(ending(used))


def subtask(
    a: Assembler, form: Format, operands: Values, then: Entry, op: Op | None = None
) -> Entry:
    """The request's job, or the operation `op`, whose reply leads to `then`."""
    b, inner = PortBurst(a), record_format(op or form.runs_as, form.algorithm)
    op_change = form.op ^ (op or form.op)
    a.on_arrival(op or form.op, form.algorithm, on_reply(a, op_change, then), is_reply=True)
    body = body_of(inner.operands, operands, inner.request_bytes())
    b.send(Destination.SUBTASK, body, Status.OK, op_change)
    return b.then(Entry(station=Station.PARKED))


def reply_of(form: Format, op: Op | None = None) -> dict[str, Region]:
    results = record_format(op or form.runs_as, form.algorithm).results
    return {field.name: region_of(field, REPLY_OFFSET) for field in results}


def on_reply(a: Assembler, op_change: int, then: Entry) -> Entry:
    """No checksum covers the tag that steered the reply, so see that it is this request's."""
    b = PortBurst(a)
    own = {0: REPEATED, 1: header_word(tag=-1 << PAGE_BITS), 3: header_word(sequence=-1)}
    for index, mask in own.items():
        b.load(HEADER[index])
        b.xor(REPLY_HEADER[index])
        b.mask(mask)
        b.check(header_word(op=op_change) if index == 0 else ZERO)
    b.require(otherwise=refusal(a, Status.FAULT))
    b.load(REPLY_HEADER[0])
    b.mask(header_word(status=-1))
    b.check(ZERO)
    return b.then(then, otherwise=refusal(a, None))
