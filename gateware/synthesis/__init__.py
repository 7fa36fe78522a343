"""Area and logic delay of a board's design, measured with Yosys."""
