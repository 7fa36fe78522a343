"""The 7-series PCIe block's receive stream, with each packet moved to the start of a beat."""

from litepcie.common import phy_layout
from litepcie.phy.common import PHYRX128BAligner
from litex.gen import LiteXModule
from litex.soc.interconnect import stream
from migen import If, Signal

from gateware.phy.endpoint import own_registers
from gateware.streams.records import BEAT_BYTES

# Of the block's `m_axis_rx_tuser` (PG054). Each is the number of a byte, under a valid bit.
IS_SOF, IS_EOF = slice(10, 15), slice(17, 22)
MIDDLE_DWORD = 2


class Receiver(LiteXModule):
    """LitePCIe's aligner, and the two cases that it gets wrong.

    It takes a packet that starts in mid-beat only if another ends in that beat. So for a lone start
    it is told that one does, and that beat is dropped. It also loses the end of a moved packet if
    that lies in a beat's upper half, so such a packet is given one beat more.
    """

    def __init__(self) -> None:
        self.sink = sink = stream.Endpoint([("data", 8 * BEAT_BYTES), ("user", IS_EOF.stop)])
        self.aligner = aligner = PHYRX128BAligner()
        self.buffer = buffer = stream.Buffer(phy_layout(8 * BEAT_BYTES))
        self.source = buffer.source

        (starts_high, starts), (ends_high, ends) = (sink.user[f][-2:] for f in (IS_SOF, IS_EOF))
        moving = aligner.fsm.ongoing("UNALIGNED")
        lone, spills, flushing = Signal(), Signal(), Signal()
        self.comb += [
            lone.eq(starts & starts_high & ~ends & ~flushing),
            spills.eq(moving & ends & ends_high),
            aligner.sink.valid.eq(sink.valid | flushing),
            aligner.sink.dat.eq(sink.data),
            aligner.sink.first.eq(starts & ~flushing),
            aligner.sink.last.eq(ends & ~spills | lone | flushing),
            If(starts_high, aligner.first_dword.eq(MIDDLE_DWORD)),
            sink.ready.eq(buffer.sink.ready & ~flushing),
            aligner.source.connect(buffer.sink, omit={"valid", "be"}),
            buffer.sink.valid.eq(aligner.source.valid & ~lone),
        ]
        self.sync += If(buffer.sink.ready, flushing.eq(sink.valid & spills & ~flushing))

        # It keeps half of the last beat, with dwords of a key, and no other packet need follow.
        aligner.sync += If(~moving & ~sink.valid, [each.eq(0) for each in own_registers(aligner)])
