"""libeccp as a developer who builds against it meets it."""

import re
import subprocess

import pytest

from tests.support.card import BUILD, PATIENCE_SECONDS, ROOT

LIBRARY = BUILD / "lib/libeccp.so"
HEADER = BUILD / "include/eccp.h"


def output(*command, env=None):
    return subprocess.check_output(command, env=env, text=True, timeout=PATIENCE_SECONDS)


def test_exports_exactly_the_headers_functions_with_versions():
    declared = set(re.findall(r"^(?!typedef)\w.*?\b(eccp_\w+)\(", HEADER.read_text(), re.MULTILINE))
    symbols = output("nm", "--dynamic", "--defined-only", "--format=just-symbols", LIBRARY).split()
    functions = dict(symbol.split("@@") for symbol in symbols if symbol.startswith("eccp_"))
    assert functions.keys() == declared
    assert {symbol for symbol in symbols if "@" not in symbol} == set(functions.values())
    assert re.search(r"SONAME +libeccp\.so\.1\n", output("objdump", "--private-headers", LIBRARY))


@pytest.mark.parametrize(("language", "standard"), [("c", "c99"), ("c++", "c++11")])
def test_header_stands_alone(language, standard):
    flags = ("-x", language, f"-std={standard}", "-pedantic", "-Wall", "-Wextra", "-Werror")
    subprocess.run(["cc", *flags, "-fsyntax-only", HEADER], check=True)
    assert "openssl/" not in output("cc", *flags, "-M", HEADER)


def test_the_manuals_example_builds_with_pkg_config_and_runs(card, tmp_path):
    (example,) = re.findall(r"```c\n(#include.*?)```", (ROOT / "docs/library.md").read_text(), re.S)
    (tmp_path / "example.c").write_text(example)
    env = {**card.env, "PKG_CONFIG_PATH": BUILD / "lib/pkgconfig", "LD_LIBRARY_PATH": BUILD / "lib"}
    flags = output("pkg-config", "--cflags", "--libs", "eccp", env=env).split()
    output("cc", "-Wall", "-Werror", "-o", tmp_path / "example", tmp_path / "example.c", *flags)
    before = card.counts()
    assert output(tmp_path / "example", env=env) == "success\n"
    assert (card.counts() - before).total == 3
