"""Sends each request to the engine that serves it, and merges the engines' completions."""
