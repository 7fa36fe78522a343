"""Generators of the contract and the registers for other languages."""
