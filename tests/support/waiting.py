"""Waiting for what another process does."""

import time

from tests.support.card import PATIENCE_SECONDS


def wait_until(condition):
    """Gives up before whoever waits for the caller does, so that the failure shows here."""
    deadline = time.monotonic() + PATIENCE_SECONDS / 2
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
