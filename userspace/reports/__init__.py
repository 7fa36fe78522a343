"""The demonstration and the benchmarks. Both run the built programs as a user would."""
