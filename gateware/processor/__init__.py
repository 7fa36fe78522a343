"""The GF(p) processor: its instruction set, a simulator of it, and its RTL."""
