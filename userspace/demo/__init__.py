"""The demonstrations. They run the built programs as a user would."""
