"""The UltraScale+ PCIe block: the ports that the card uses, and the IP that Vivado makes."""

from typing import Any

from litex.gen import LiteXModule
from litex.soc.interconnect import stream
from migen import Cat, ClockDomain, Constant, Instance, Signal

from gateware.streams.records import BEAT_BYTES, DWORDS_PER_BEAT

MODULE_NAME = "pcie_usp"
BEAT = [("data", 8 * BEAT_BYTES), ("keep", DWORDS_PER_BEAT)]
SEQUENCE_BITS = 4
BUS_MASTER_BIT = 2  # of the function's status
DISCONTINUE_BIT = 41  # of m_axis_cq_tuser

# The inputs that are tied low, and their widths.
UNUSED_INPUTS = {
    "s_axis_cc_tuser": 33,
    "cfg_mgmt_addr": 10,
    "cfg_mgmt_function_number": 8,
    "cfg_mgmt_write": 1,
    "cfg_mgmt_write_data": 32,
    "cfg_mgmt_byte_enable": 4,
    "cfg_mgmt_read": 1,
    "cfg_mgmt_debug_access": 1,
    "cfg_msg_transmit": 1,
    "cfg_msg_transmit_type": 3,
    "cfg_msg_transmit_data": 32,
    "cfg_fc_sel": 3,
    "cfg_dsn": 64,
    "cfg_err_cor_in": 1,
    "cfg_err_uncor_in": 1,
    "cfg_flr_done": 4,
    "cfg_vf_flr_func_num": 8,
    "cfg_vf_flr_done": 1,
    "cfg_interrupt_int": 4,
    "cfg_interrupt_pending": 4,
    "cfg_interrupt_msi_select": 2,
    "cfg_interrupt_msi_pending_status": 32,
    "cfg_interrupt_msi_pending_status_data_enable": 1,
    "cfg_interrupt_msi_pending_status_function_num": 2,
    "cfg_interrupt_msi_attr": 3,
    "cfg_interrupt_msi_tph_present": 1,
    "cfg_interrupt_msi_tph_type": 2,
    "cfg_interrupt_msi_tph_st_tag": 8,
    "cfg_interrupt_msi_function_number": 8,
    "cfg_pm_aspm_l1_entry_reject": 1,
    "cfg_pm_aspm_tx_l0s_entry_disable": 1,
    "cfg_req_pm_transition_l23_ready": 1,
    "cfg_hot_reset_in": 1,
    "cfg_ds_port_number": 8,
    "cfg_ds_bus_number": 8,
    "cfg_ds_device_number": 5,
}


class BlockPorts(LiteXModule):
    """`rq` has the card's requests and `rc` their completions; `cq` and `cc` are the host's."""

    def __init__(self) -> None:
        self.rq = stream.Endpoint([*BEAT, ("byte_enables", 8), ("sequence", SEQUENCE_BITS)])
        self.rc = stream.Endpoint(BEAT)
        self.cq = stream.Endpoint([*BEAT, ("discontinue", 1)])
        self.cc = stream.Endpoint(BEAT)
        # A request's sequence number comes back once no completion or MSI can overtake it.
        self.sequence, self.sequence_valid = Signal(SEQUENCE_BITS), Signal()
        self.bus_master = Signal()
        self.max_read_code = Signal(3)  # 128 bytes, shifted by this
        self.msi_enable, self.msi_request = Signal(), Signal()
        self.msi_sent, self.msi_failed = Signal(), Signal()


class UltraScaleBlock(BlockPorts):
    """Drives the clock and the reset of "pcie"."""

    def __init__(self, pads: Any) -> None:
        super().__init__()
        self.cd_pcie = ClockDomain("pcie")
        reference, transceiver_reference = Signal(), Signal()
        self.specials += Instance(
            "IBUFDS_GTE4",
            p_REFCLK_HROW_CK_SEL=Constant(0, 2),
            i_CEB=0,
            i_I=pads.clk_p,
            i_IB=pads.clk_n,
            o_O=transceiver_reference,
            o_ODIV2=reference,
        )

        rq, cq_user, sequence = self.rq, Signal(88), Signal(6)
        function_status, msi_enables = Signal(16), Signal(4)
        self.comb += [
            self.cq.discontinue.eq(cq_user[DISCONTINUE_BIT]),
            self.sequence.eq(sequence),
            self.bus_master.eq(function_status[BUS_MASTER_BIT]),
            self.msi_enable.eq(msi_enables[0]),
        ]
        self.specials += Instance(
            MODULE_NAME,
            i_sys_clk=reference,
            i_sys_clk_gt=transceiver_reference,
            i_sys_reset=pads.rst_n,
            i_pci_exp_rxp=pads.rx_p,
            i_pci_exp_rxn=pads.rx_n,
            o_pci_exp_txp=pads.tx_p,
            o_pci_exp_txn=pads.tx_n,
            o_user_clk=self.cd_pcie.clk,
            o_user_reset=self.cd_pcie.rst,
            **self._to_block("s_axis_rq", rq),
            **self._to_block("s_axis_cc", self.cc),
            **self._from_block("m_axis_rc", self.rc),
            **self._from_block("m_axis_cq", self.cq),
            i_s_axis_rq_tuser=Cat(rq.byte_enables, Constant(0, 16), rq.sequence, Constant(0, 34)),
            o_m_axis_cq_tuser=cq_user,
            o_pcie_rq_seq_num0=sequence,
            o_pcie_rq_seq_num_vld0=self.sequence_valid,
            i_pcie_cq_np_req=Constant(1, 2),
            o_cfg_function_status=function_status,
            o_cfg_max_read_req=self.max_read_code,
            o_cfg_interrupt_msi_enable=msi_enables,
            i_cfg_interrupt_msi_int=Cat(self.msi_request, Constant(0, 31)),
            o_cfg_interrupt_msi_sent=self.msi_sent,
            o_cfg_interrupt_msi_fail=self.msi_failed,
            i_cfg_power_state_change_ack=1,
            i_cfg_link_training_enable=1,
            i_cfg_config_space_enable=1,
            **{f"i_{name}": Constant(0, bits) for name, bits in UNUSED_INPUTS.items()},
        )

    def _to_block(self, name: str, sink: Any) -> dict[str, Any]:
        ready = Signal(4)  # four copies of one bit
        self.comb += sink.ready.eq(ready[0])
        return {f"o_{name}_tready": ready, **forward_ports(f"i_{name}", sink)}

    def _from_block(self, name: str, source: Any) -> dict[str, Any]:
        return {f"i_{name}_tready": source.ready, **forward_ports(f"o_{name}", source)}


def forward_ports(prefix: str, endpoint: Any) -> dict[str, Any]:
    names = "valid", "last", "data", "keep"
    return {f"{prefix}_t{name}": getattr(endpoint, name) for name in names}
