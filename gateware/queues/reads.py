"""Tags for DMA reads, and the guard that every answer to one must pass.

This stands where LitePCIe's TLP controller would. That controller wedges on a lost or failed
completion, passes poisoned and unsolicited ones as data, and leaves copies of what it carried,
here private keys, in its reorder buffers.
"""

from typing import Any

from litepcie.common import request_layout
from litepcie.tlp.common import cpl_dict, fmt_dict
from litex.gen import LiteXModule
from litex.soc.interconnect import stream
from migen import Array, If, Record, Signal, bits_for, log2_int

from gateware.queues.geometry import (
    MAX_READ_BYTES,
    READS_IN_FLIGHT,
    UNIT_BYTES,
    WINDOW_POSITION_BITS,
    WINDOW_UNITS,
)
from gateware.streams.records import BEAT_BYTES, BEATS_PER_UNIT, DWORDS_PER_BEAT, DWORDS_PER_UNIT

TAG_BITS = 5  # all that a device may use without extended tags
SLOT_BITS = log2_int(READS_IN_FLIGHT)
WINDOW_BEAT_BITS = log2_int(WINDOW_UNITS * BEATS_PER_UNIT)


def read_layout(queues: int) -> list[tuple[str, int]]:
    """`units` from host `address`, which bring the queue's window up to position `end`."""
    return [
        ("address", 64),
        ("units", bits_for(MAX_READ_BYTES // UNIT_BYTES)),
        ("queue", bits_for(queues - 1)),
        ("end", WINDOW_POSITION_BITS),
    ]


def fill_layout(queues: int) -> list[tuple[str, int]]:
    return [("data", 8 * BEAT_BYTES), ("queue", bits_for(queues - 1)), ("beat", WINDOW_BEAT_BITS)]


class ReadTracker(LiteXModule):
    """Sends the reads from `sink` as `requests`, and their data straight to its place as `fill`.

    `answers` are the PCIe completions, in any order, and `header` is their decoded TLP header.
    `arrived[i]` is the position up to which the window of queue i is whole.
    """

    def __init__(self, queues: int, answers: Any, header: Any, own_id: Any, timeout: Any) -> None:
        self.sink = stream.Endpoint(read_layout(queues))
        self.requests = stream.Endpoint(request_layout(8 * BEAT_BYTES, 64))
        self.fill = stream.Endpoint(fill_layout(queues))
        self.arrived = Array(Signal(WINDOW_POSITION_BITS) for _ in range(queues))
        self.has_room = Signal()
        self.settled = Signal()  # no answer is expected any more
        self.failed = Signal()
        self.poisoned = Signal()
        self.malformed = Signal()
        self.timed_out = Signal()
        self.unsolicited = Signal()

        slot_layout = [
            ("tag", TAG_BITS),
            ("queue", len(self.sink.queue)),
            ("end", WINDOW_POSITION_BITS),
            ("beats_due", bits_for(MAX_READ_BYTES // BEAT_BYTES)),
        ]
        self._slots = Array(Record(slot_layout) for _ in range(READS_IN_FLIGHT))
        # Tags keep rotating through a reset, so that a very late answer finds no read of its tag.
        self._next_tag = Signal(TAG_BITS, reset_less=True)

        self._issue(own_id)
        self._guard(answers, header, own_id)
        self._retire(timeout)

    def _issue(self, own_id: Any) -> None:
        sink, requests = self.sink, self.requests
        self.comb += [
            sink.connect(requests, keep={"valid", "ready"}),
            requests.first.eq(1),
            requests.last.eq(1),
            requests.adr.eq(sink.address),
            requests.len.eq(sink.units * DWORDS_PER_UNIT),
            requests.req_id.eq(own_id),
            requests.tag.eq(self._next_tag),
        ]
        slot = self._slots[self._next_tag[:SLOT_BITS]]
        # The slot is free, and means nothing until beats are due.
        self.sync += If(
            sink.valid,
            slot.tag.eq(self._next_tag),
            slot.queue.eq(sink.queue),
            slot.end.eq(sink.end),
        )
        self.sync += If(
            sink.valid & sink.ready,
            slot.beats_due.eq(sink.units * BEATS_PER_UNIT),
            self._next_tag.eq(self._next_tag + 1),
        )

    def _guard(self, answers: Any, header: Any, own_id: Any) -> None:
        """An answer's first beat waits a cycle, in which its header is judged."""
        fill, slot = self.fill, self._slots[header.tag[:SLOT_BITS]]
        due, left = (Signal.like(self._slots[0].beats_due) for _ in range(2))
        expected, refused, fits, judged, accepted = (Signal() for _ in range(5))
        beat_address = header.lower_address[log2_int(BEAT_BYTES) :]
        end, claimed_end = Signal.like(fill.beat), Signal(len(beat_address))
        self.comb += [
            due.eq(slot.beats_due),
            end.eq(slot.end * BEATS_PER_UNIT),
            claimed_end.eq(beat_address + header.byte_count[log2_int(BEAT_BYTES) :]),
            expected.eq((header.requester_id == own_id) & (header.tag == slot.tag) & (due != 0)),
            refused.eq((header.status != cpl_dict["sc"]) | (header.fmt != fmt_dict["cpld"])),
            fits.eq(
                (header.byte_count == due * BEAT_BYTES)
                & (claimed_end == end[: len(claimed_end)])
                & (header.length != 0)
                & (header.length <= header.byte_count[2:])
                & (header.length[: log2_int(DWORDS_PER_BEAT)] == 0)
            ),
            answers.ready.eq(judged & fill.ready),
            fill.valid.eq(answers.valid & judged & accepted),
            fill.data.eq(answers.dat),
        ]
        starts = answers.valid & answers.first & ~judged
        awaited = starts & expected
        self.sync += [
            self.unsolicited.eq(starts & ~expected),
            self.failed.eq(awaited & refused),
            self.poisoned.eq(awaited & ~refused & header.ep),
            self.malformed.eq(awaited & ~refused & ~header.ep & ~fits),
            If(answers.valid, judged.eq(~(answers.ready & answers.last))),
            If(
                ~judged,
                accepted.eq(awaited & ~refused & ~header.ep & fits),
                fill.queue.eq(slot.queue),
                fill.beat.eq(end - due),
                left.eq(due),
            ),
            If(
                fill.valid & fill.ready,
                accepted.eq(left != 1),
                fill.beat.eq(fill.beat + 1),
                left.eq(left - 1),
                slot.beats_due.eq(left - 1),
            ),
        ]

    def _retire(self, timeout: Any) -> None:
        """Reads retire in order. A bad one never does, so nothing after it is ever used."""
        in_flight = Signal(max=READS_IN_FLIGHT + 1)
        oldest = Signal(SLOT_BITS)
        queue = Signal.like(self.sink.queue)  # Migen miscompiles nested Arrays as a target
        waited = Signal(len(timeout) + 1)
        issues, retires = Signal(), Signal()
        slot = self._slots[oldest]
        self.comb += [
            queue.eq(slot.queue),
            issues.eq(self.sink.valid & self.sink.ready),
            retires.eq((in_flight != 0) & (slot.beats_due == 0)),
            self.has_room.eq(in_flight != READS_IN_FLIGHT),
            self.timed_out.eq(waited > timeout),
            self.settled.eq(~self.sink.valid & ((in_flight == 0) | self.timed_out)),
        ]
        self.sync += [
            in_flight.eq(in_flight + issues - retires),
            If(in_flight == 0, oldest.eq(self._next_tag)).Elif(retires, oldest.eq(oldest + 1)),
            If(retires, self.arrived[queue].eq(slot.end)),
            If(issues | retires | (in_flight == 0), waited.eq(0)).Elif(
                ~self.timed_out, waited.eq(waited + 1)
            ),
        ]
