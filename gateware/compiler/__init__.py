"""Compiles traced Python formulas into the processor's instructions."""
