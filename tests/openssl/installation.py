"""OpenSSL with and without eccp. OPENSSL_RELEASE picks a later release than the system's."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path

from tests.support.card import BUILD, PATIENCE_SECONDS, ROOT, environment

SHIPPED = ROOT / "openssl_engine/conf"
RELEASE = os.environ.get("OPENSSL_RELEASE")
BUILDS = BUILD / (f"openssl-{RELEASE}" if RELEASE else "tests")
STOCK_ROOT = BUILDS / "stock/root" if RELEASE else Path("/")
PROGRAM = STOCK_ROOT / "usr/bin/openssl"
(STOCK_MODULES,) = STOCK_ROOT.glob("usr/lib/*/ossl-modules")
PLAIN = BUILDS / "plain" if RELEASE else BUILD
IS_VERSION_3 = not RELEASE or RELEASE.startswith("3.")
MODULES = ["provider", "engine"] if IS_VERSION_3 else ["provider"]


@dataclass(frozen=True)
class OpenSSL:
    env: dict = field(repr=False)
    build: str = "plain"

    @property
    def own_variables(self):
        return {k: v for k, v in self.env.items() if k.startswith(("OPENSSL_", "ECCP_"))}

    def with_env(self, **changes):
        """A value of None removes the variable."""
        merged = {**self.env, **changes}
        return replace(self, env={key: value for key, value in merged.items() if value is not None})

    def with_settings(self, path, *lines, newline="\n"):
        """Writes the configuration to `path`, with these lines added to eccp's section."""
        section = "[eccp_section]\n"
        text = Path(self.env["OPENSSL_CONF"]).read_text()
        path.write_text(text.replace(section, section + "\n".join([*lines, ""])), newline=newline)
        return self.with_env(OPENSSL_CONF=path)

    def sanitized(self):
        runtime = subprocess.check_output(["cc", "-print-file-name=libasan.so"], text=True).strip()
        changed = self.with_env(LD_PRELOAD=runtime, **module_paths(BUILDS / "asan"))
        return replace(changed, build="asan")

    def attempt(self, *arguments, stdin=b""):
        return subprocess.run(
            [PROGRAM, *map(str, arguments)],
            env=self.env,
            input=stdin,
            capture_output=True,
            timeout=PATIENCE_SECONDS,
        )

    def __call__(self, *arguments, stdin=b""):
        """The output of a command that must succeed."""
        done = self.attempt(*arguments, stdin=stdin)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout

    def client_command(self, *arguments):
        return [BUILDS / self.build / "bin/openssl-client", *map(str, arguments)]

    def client(self, *arguments):
        """The lines that a scenario of the C program prints."""
        command = self.client_command(*arguments)
        output = subprocess.check_output(command, env=self.env, text=True, timeout=PATIENCE_SECONDS)
        return output.splitlines()


def including(openssl, path, before, after=""):
    """With a file of the user's own, which includes the shipped one between these texts."""
    path.write_text(f"{before}\n.include {openssl.env['OPENSSL_CONF']}\n{after}\n")
    return openssl.with_env(OPENSSL_CONF=path)


def assert_refused(done, cause):
    assert (done.returncode, done.stdout) == (1, b"")
    assert cause in done.stderr.decode()


def module_paths(build):
    return {
        "OPENSSL_MODULES": str(build / "lib/ossl-modules"),
        "OPENSSL_ENGINES": str(build / "lib/engines-3"),
    }


STOCK = OpenSSL({**os.environ, "OPENSSL_CONF": os.devnull, "OPENSSL_MODULES": str(STOCK_MODULES)})


def with_eccp(module, *card_paths):
    """With the shipped configuration, and fallback off."""
    configuration = str(SHIPPED / f"{module}.cnf")
    return OpenSSL(
        {**environment(*card_paths), **module_paths(PLAIN), "OPENSSL_CONF": configuration}
    )


def overlapped(function, items):
    """The results in order. The simulated card takes as long for a batch as for one request."""
    items = list(items)
    with ThreadPoolExecutor(len(items)) as pool:
        return list(pool.map(function, items))
