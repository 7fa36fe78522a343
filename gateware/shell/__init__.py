"""What surrounds the queues and the processor: registers, reset, interrupts and counters."""
