"""Runs a Python module for make, and records which of the project's files it read.

If the target is a *.stamp, this writes it too. It then stands for all the files that the module
writes: one that comes out as it was keeps its time, and one that is no longer written is removed.
"""

import argparse
import hashlib
import json
import os
import runpy
import sys
from collections.abc import Iterable
from contextlib import ExitStack, redirect_stdout
from importlib.util import find_spec
from inspect import getattr_static
from pathlib import Path
from typing import Any

ROOT = Path.cwd()
PINNED_LIBRARIES = ROOT / "requirements.txt"

# For each file, its digest and the time in ns since which it has had that.
Manifest = dict[str, tuple[str, int]]


def run(module: str, arguments: list[str], stdout: Path | None) -> tuple[set[Path], set[Path]]:
    """Returns the files that the module read or imported, and those that it wrote."""
    read: set[Path] = set()
    written: set[Path] = set()

    def audit(event: str, details: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(details[0], int):
            name, _, flags = details
            opened = read if flags & os.O_ACCMODE == os.O_RDONLY else written
            opened.add(Path(os.path.abspath(os.fsdecode(name))))

    sys.addaudithook(audit)
    sys.argv[1:] = arguments
    with ExitStack() as stack:
        if stdout:
            stdout.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(redirect_stdout(stack.enter_context(stdout.open("w"))))
        runpy.run_module(module, run_name="__main__", alter_sys=True)

    # Python does not open the source of a module that it has compiled before.
    specs = [getattr_static(each, "__spec__", None) for each in sys.modules.values()]
    specs.append(find_spec(module))
    imported = {Path(spec.origin) for spec in specs if spec and spec.has_location and spec.origin}
    return without_pythons_own(read | imported), without_pythons_own(written)


def without_pythons_own(paths: Iterable[Path]) -> set[Path]:
    return {
        path
        for path in paths
        if path.is_file() and path.suffix != ".pyc" and not path.is_relative_to(sys.prefix)
    }


def names(paths: Iterable[Path]) -> list[str]:
    """As make knows them."""
    return sorted(str(p.relative_to(ROOT) if p.is_relative_to(ROOT) else p) for p in paths)


def rules(target: Path, inputs: list[str], outputs: list[str]) -> str:
    """An input that is removed and an output that is missing each have the target made again."""
    lines = [f"{target}: {name}\n{name}:\n" for name in inputs]
    lines += [f"{target}: $(if $(wildcard {name}),,FORCE)\n" for name in outputs]
    return "".join(lines)


def restore_times(outputs: list[str], earlier: Manifest) -> Manifest:
    manifest = {}
    for name in outputs:
        digest = hashlib.sha256(Path(name).read_bytes()).hexdigest()
        if name in earlier and earlier[name][0] == digest:
            os.utime(name, ns=(earlier[name][1],) * 2)
        manifest[name] = digest, os.stat(name).st_mtime_ns
    return manifest


def replace(path: Path, text: str) -> None:
    """In one step, for another make may be reading it."""
    draft = Path(f"{path}.new")
    draft.write_text(text)
    draft.replace(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", type=Path)
    parser.add_argument("records", type=Path, help="the folder for dependency files and manifests")
    parser.add_argument("--stdout", type=Path, help="the file for what the module prints")
    parser.add_argument("module")
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    target: Path = options.target
    is_stamp = target.suffix == ".stamp"
    record = options.records / str(target).replace("/", "+")
    depfile, manifest, started = (Path(f"{record}.{end}") for end in ("d", "json", "started"))
    for folder in (options.records, target.parent):
        folder.mkdir(parents=True, exist_ok=True)

    earlier: Manifest = json.loads(manifest.read_text()) if manifest.exists() else {}
    if is_stamp:
        for name in (str(target), *earlier):
            Path(name).unlink(missing_ok=True)
        started.touch()  # becomes the stamp, so that an edit during the run counts as newer

    read, written = run(options.module, options.arguments, options.stdout)

    inputs = names({PINNED_LIBRARIES} | {p for p in read - written if p.is_relative_to(ROOT)})
    outputs = names(written) if is_stamp else []
    replace(depfile, rules(target, inputs, outputs))
    if is_stamp:
        replace(manifest, json.dumps(restore_times(outputs, earlier)))
        started.replace(target)


if __name__ == "__main__":
    main()
