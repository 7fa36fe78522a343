"""What a request costs the host, beside doing it in software."""
