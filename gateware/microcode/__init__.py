"""ECDSA and ECDH, as the Python formulas that the compiler turns into microcode."""
