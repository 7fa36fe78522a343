"""The DMA queue pairs: records travel from host memory to the router, and back."""
