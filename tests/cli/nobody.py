"""A card that everyone can reach, and eccp as a user who is no administrator."""

import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.openssl.processes import AS_ROOT
from tests.support.card import BUILD, SimulatedCard


@contextmanager
def card_and_nobody(*files, options=(), variables=()):
    """Yields the card, and a function that runs a line in a folder with copies of `files`."""
    with (
        tempfile.TemporaryDirectory() as name,
        SimulatedCard(Path(name, "card"), *options) as card,
    ):
        for file in ("bin/eccp", "lib/libeccp.so.1"):
            Path(name, file).parent.mkdir()
            shutil.copy(BUILD / file, Path(name, file))
        for file in files:
            shutil.copy(file, name)
        subprocess.run(["chmod", "-R", "a+rwX", name], check=True)

        def as_nobody(line):
            become = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
            env = ["env", f"ECCP_DEVICE={card.path}", *variables]
            command = [*AS_ROOT, *become, *env, "bin/eccp", *line.split()]
            return subprocess.run(command, cwd=name, capture_output=True, text=True)

        yield card, as_nobody
