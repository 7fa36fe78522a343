"""A card of its own for each group of rows, and the tree that is measured against it."""

import json
import signal
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from userspace.bench.command import BUILD
from userspace.bench.host.processes import CARD_CPU, Command, Program, running
from userspace.bench.host.tree import PLAIN, Environment, Tree

PACE = BUILD / "bench/pace.json"
PACED_CARD: Command = [BUILD / "bench/paced-card"]


@dataclass(frozen=True)
class Stage:
    tree: Tree
    folder: Path
    card: Program

    @property
    def socket(self) -> Path:
        return self.folder / "card"

    def environment(self, module: str | None = None) -> Environment:
        return self.tree.environment(self.socket, module)

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.folder))

    def stats(self) -> dict[str, Any]:
        """The card's own counters."""
        (stats,) = self.tree.eccp(self.socket, "stats")
        return stats

    def completed(self) -> Counter[str]:
        return Counter(self.stats()["completed"])

    def punctuality(self) -> Counter[str]:
        """The paced card's report."""
        self.card.process.send_signal(signal.SIGUSR1)
        return Counter(json.loads(self.card.answer()))


@contextmanager
def staged(tree: Tree, card: Command) -> Iterator[Stage]:
    with (
        tempfile.TemporaryDirectory(prefix="eccp-") as folder,
        running([*card, "--socket", Path(folder) / "card"], PLAIN, CARD_CPU) as program,
    ):
        stage = Stage(tree, Path(folder), program)
        while not stage.socket.exists():
            if program.process.poll() is not None:
                raise SystemExit(f"{program.name} did not start")
            time.sleep(0.01)
        yield stage
