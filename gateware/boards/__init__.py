"""The card on real boards, with the FPGA's PCIe block and a PLL, as a Vivado project."""
