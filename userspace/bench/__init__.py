"""The benchmarks. They run the built programs as a user would."""
