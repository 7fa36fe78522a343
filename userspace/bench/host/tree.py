"""The build tree whose products are measured. The instruments always come from this one's."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Environment = dict[str, str]

PLAIN: Environment = {
    name: value for name, value in os.environ.items() if not name.startswith(("OPENSSL_", "ECCP_"))
}
STOCK = PLAIN | {"OPENSSL_CONF": os.devnull}


@dataclass(frozen=True)
class Tree:
    path: Path

    def shipped(self, name: str) -> Path:
        return self.path / "share/eccp" / name

    def environment(self, card: Path, module: str | None = None) -> Environment:
        """With fallback off. A module is `provider` or `engine`, in its shipped configuration."""
        return STOCK | {
            "ECCP_DEVICE": str(card),
            "ECCP_FALLBACK": "off",
            **({"OPENSSL_CONF": str(self.shipped(f"{module}.cnf"))} if module else {}),
            "OPENSSL_MODULES": str(self.path / "lib/ossl-modules"),
            "OPENSSL_ENGINES": str(self.path / "lib/engines-3"),
        }

    def eccp(self, card: Path, command: str) -> Any:
        arguments = [str(self.path / "bin/eccp"), command, "--json"]
        return json.loads(subprocess.check_output(arguments, env=self.environment(card)))
