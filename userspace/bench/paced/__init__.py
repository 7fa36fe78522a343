"""The paced card: software that answers at a board's pace, for benchmarks of the host alone."""
