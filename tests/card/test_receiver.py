"""Packets come out whole wherever the 7-series PCIe block starts and ends them (PG054)."""

import pytest
from migen import passive, run_simulation

from gateware.phy.receiver import IS_EOF, IS_SOF, Receiver

HERE = 0b10000


def beats_of(packets, draw):
    """Each starts at dword 0 or 2, and may share a beat with the end of the one before."""
    dwords, marks = [], {}
    for packet in packets:
        places = range(len(dwords) + len(dwords) % 2, -(-len(dwords) // 4) * 4 + 4, 2)
        dwords += [draw.getrandbits(32) for _ in range(len(dwords), draw.choice(places))]
        first, last = len(dwords), len(dwords) + len(packet) - 1
        marks[first // 4, "start"] = HERE | 4 * (first % 4)
        marks[last // 4, "end"] = HERE | 4 * (last % 4) + 3
        dwords += packet
    for beat in range(-(-len(dwords) // 4)):
        start, end = (marks.get((beat, each), 0) for each in ("start", "end"))
        data = sum(dword << 32 * i for i, dword in enumerate(dwords[4 * beat :][:4]))
        yield data, start << IS_SOF.start | end << IS_EOF.start


@pytest.mark.parametrize(("gaps", "stalls"), [(0, 0), (0.3, 0.3)])
def test_every_length_at_every_place(draw, gaps, stalls):
    packets = [[draw.getrandbits(32) for _ in range(draw.randrange(3, 12))] for _ in range(150)]
    receiver, received = Receiver(), [[]]
    sink, source = receiver.sink, receiver.source

    def send():
        for data, user in beats_of(packets, draw):
            while draw.random() < gaps:
                yield [sink.valid.eq(0), sink.user.eq(draw.getrandbits(len(sink.user)))]
                yield
            yield [sink.valid.eq(1), sink.data.eq(data), sink.user.eq(user)]
            yield
            while not (yield sink.ready):
                yield
        yield sink.valid.eq(0)
        yield from [None] * 30

    @passive
    def receive():
        while True:
            yield source.ready.eq(draw.random() >= stalls)
            yield
            if (yield source.valid) and (yield source.ready):
                data = yield source.dat
                received[-1] += [data >> 32 * i & 0xFFFFFFFF for i in range(4)]
                received.extend([[]] if (yield source.last) else [])

    run_simulation(receiver, [send(), receive()])
    assert received.pop() == []
    assert [len(each) for each in received] == [-(-len(each) // 4) * 4 for each in packets]
    assert [each[: len(sent)] for each, sent in zip(received, packets, strict=True)] == packets
