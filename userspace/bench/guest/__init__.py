"""What a request costs in the driver, counted in a guest whose card is the gateware."""
