"""What surrounds the queues and the engines: registers, reset, clocks, interrupts and counters."""
