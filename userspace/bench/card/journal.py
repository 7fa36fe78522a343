"""Keeps each finished measurement, so that an interrupted benchmark goes on where it stopped."""

import hashlib
import pickle
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")


class Journal:
    """A change to any of the `instruments`, or to the `machine`, begins an empty journal."""

    def __init__(self, root: Path, instruments: Iterable[Path], machine: str) -> None:
        digest = hashlib.sha256(machine.encode())
        for path in sorted(instruments):
            digest.update(hashlib.sha256(path.read_bytes()).digest())
        self._folder = root / digest.hexdigest()[:16]
        self._folder.mkdir(parents=True, exist_ok=True)

    def recall(self, name: str, measure: Callable[[], T]) -> T:
        path = self._folder / f"{name}.pickle"
        if not path.exists():
            unfinished = path.with_suffix(".part")
            unfinished.write_bytes(pickle.dumps(measure()))
            unfinished.replace(path)
        found: T = pickle.loads(path.read_bytes())
        return found
