"""RSA's private operation. docs/rsa.md describes the method."""
