"""The RTL of the GF(p) processor, which runs a program in the instruction set of gateware.isa."""
