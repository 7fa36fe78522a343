"""The curves and RSA, as the Python formulas that the compiler turns into microcode."""
