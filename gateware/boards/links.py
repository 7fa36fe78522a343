"""Each family's PCIe block and its PHY: Gen2 x4, as 128 bits at 125 MHz, with one MSI vector.

A link drives the clock domain "pcie", and has the `phy` and `bus_master` that a Card takes.
"""

from typing import Any

from litepcie.phy.s7pciephy import S7PCIEPHY
from litex.gen import LiteXModule
from migen import ClockDomain, ClockDomainsRenamer, Instance

from gateware.phy.receiver import Receiver
from gateware.phy.ultrascale import UltraScalePHY
from gateware.phy.ultrascale_block import MODULE_NAME, UltraScaleBlock
from gateware.profiles import PCIE_HZ, Family
from gateware.shell.registers import BAR_BYTES, PCI_DEVICE_ID, PCI_VENDOR_ID
from gateware.streams.records import BEAT_BYTES

VENDOR, DEVICE = f"{PCI_VENDOR_ID:04X}", f"{PCI_DEVICE_ID:04X}"
CLASS, SUBCLASS = "10", "80"  # an encryption controller
REFERENCE_PERIOD_NS = 10
LANE_CLOCKS_HZ = {"I0": 125e6, "I1": 250e6}  # Gen1 and Gen2, by the pins of their multiplexer


class Series7Link(LiteXModule):
    def __init__(self, platform: Any, pads: Any) -> None:
        # On the block's own clock LitePCIe adds no FIFOs, which would keep copies of keys.
        self.phy = S7PCIEPHY(platform, pads, 8 * BEAT_BYTES, cd="pcie", bar0_size=BAR_BYTES)
        self.bus_master = self.phy._bus_master_enable.status
        self.phy.update_config(
            {
                "Vendor_ID": VENDOR,
                "Device_ID": DEVICE,
                "Subsystem_Vendor_ID": VENDOR,
                "Subsystem_ID": DEVICE,
                "Class_Code_Base": CLASS,
                "Class_Code_Sub": SUBCLASS,
                "Bar0_Scale": "Kilobytes",
                "Bar0_Size": BAR_BYTES // 1024,
                "MSI_64b": True,
            }
        )
        self._replace_receiver()
        self._feed_lane_clock_directly()
        platform.toolchain.constraints.append("time_faster_input BUFGCTRL")

    def _replace_receiver(self) -> None:
        """With the one that is simulated. The PHY's own has no load then, and goes."""
        self.receiver = receiver = ClockDomainsRenamer("pcie")(Receiver())
        self.phy.source = receiver.source
        self.phy.pcie_phy_params.update(
            o_m_axis_rx_tvalid=receiver.sink.valid,
            i_m_axis_rx_tready=receiver.sink.ready,
            o_m_axis_rx_tdata=receiver.sink.data,
            o_m_axis_rx_tuser=receiver.sink.user,
        )

    def _feed_lane_clock_directly(self) -> None:
        """LitePCIe 2024.12 puts buffers before this multiplexer, and can miss its limit on skew."""
        instances = (each for each in self.phy._fragment.specials if isinstance(each, Instance))
        (multiplexer,) = (each for each in instances if each.of == "BUFGCTRL")
        for pin in multiplexer.items:
            if pin.name in LANE_CLOCKS_HZ:
                output = ClockDomain(f"lane_{pin.name.lower()}", reset_less=True)
                hz = LANE_CLOCKS_HZ[pin.name]
                self.phy.mmcm.create_clkout(output, hz, margin=0, buf=None, with_reset=False)
                pin.expr = output.clk


class UltraScaleLink(LiteXModule):
    def __init__(self, platform: Any, pads: Any) -> None:
        self.block = UltraScaleBlock(pads)
        self.phy = UltraScalePHY(self.block)
        self.bus_master = self.phy.bus_master
        platform.add_period_constraint(pads.clk_p, REFERENCE_PERIOD_NS)
        platform.toolchain.add_ip(
            "pcie4_uscale_plus",
            MODULE_NAME,
            PL_LINK_CAP_MAX_LINK_SPEED="5.0_GT/s",
            PL_LINK_CAP_MAX_LINK_WIDTH=f"X{len(pads.tx_p)}",
            axisten_if_width=f"{8 * BEAT_BYTES}_bit",
            axisten_freq=PCIE_HZ // 1_000_000,
            axisten_if_enable_client_tag="true",
            aspm_support="No_ASPM",
            vendor_id=VENDOR,
            PF0_DEVICE_ID=DEVICE,
            PF0_SUBSYSTEM_VENDOR_ID=VENDOR,
            PF0_SUBSYSTEM_ID=DEVICE,
            pf0_class_code_base=CLASS,
            pf0_class_code_sub=SUBCLASS,
            pf0_bar0_scale="Kilobytes",
            pf0_bar0_size=BAR_BYTES // 1024,
            PF0_INTERRUPT_PIN="NONE",
        )


LINKS: dict[Family, Any] = {Family.SERIES_7: Series7Link, Family.ULTRASCALE_PLUS: UltraScaleLink}
