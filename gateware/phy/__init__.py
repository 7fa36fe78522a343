"""What stands between the card and an FPGA's PCIe block, and for that block in the simulator."""
