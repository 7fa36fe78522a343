"""The DMA queue pairs: records travel from host memory to the processor, and back."""
