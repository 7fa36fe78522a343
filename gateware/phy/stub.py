"""The pins through which eccp-sim exchanges TLPs with the card."""

from typing import Any

from litepcie.common import get_bar_mask, msi_layout, phy_layout
from litex.gen import LiteXModule
from litex.soc.interconnect import stream
from migen import Signal

from gateware.phy.receiver import IS_EOF, IS_SOF, Receiver
from gateware.shell.registers import BAR_BYTES
from gateware.streams.records import BEAT_BYTES


class StubPHY(LiteXModule):
    """Stands for the 7-series hard block, with the same streams.

    Every pin but the receiver's ends in a register, so Verilator has little to evaluate between
    clock edges.
    """

    data_width = 8 * BEAT_BYTES
    endianness = "big"
    bar0_mask = get_bar_mask(BAR_BYTES)

    def __init__(self) -> None:
        self.sink = sink = stream.Endpoint(phy_layout(self.data_width))
        self.msi = stream.Endpoint(msi_layout())
        self.id = Signal(16)
        self.max_request_size = Signal(16)
        self.bus_master = Signal()
        self.pins: set[Any] = set()

        self.receiver = Receiver()
        self.source, rx = self.receiver.source, self.receiver.sink
        self.comb += [
            rx.valid.eq(self._pin("rx_valid")),
            rx.user[IS_SOF].eq(self._pin("rx_is_sof", len(rx.user[IS_SOF]))),
            rx.user[IS_EOF].eq(self._pin("rx_is_eof", len(rx.user[IS_EOF]))),
            rx.data.eq(self._pin("rx_data", self.data_width)),
            self._pin("rx_ready").eq(rx.ready),
            self.msi.ready.eq(1),
        ]
        self.sync += [
            sink.ready.eq(self._pin("tx_credit")),
            self._pin("tx_valid").eq(sink.valid & sink.ready),
            self._pin("tx_last").eq(sink.last),
            self._pin("tx_data", self.data_width).eq(sink.dat),
            self._pin("msi").eq(self.msi.valid),
            self.id.eq(self._pin("requester_id", 16)),
            self.max_request_size.eq(self._pin("max_read_bytes", 16)),
            self.bus_master.eq(self._pin("bus_master")),
        ]

    def _pin(self, name: str, bits: int = 1) -> Any:
        pin = Signal(bits, name_override=name)
        self.pins.add(pin)
        return pin
