from tests.vectors import wycheproof


def pytest_terminal_summary(terminalreporter):
    """Says how many vectors of each suite ran."""
    lines = [
        value
        for report in terminalreporter.getreports("passed") + terminalreporter.getreports("failed")
        for name, value in getattr(report, "user_properties", ())
        if name == "vectors"
    ]
    if lines and not wycheproof.FOLDER:
        lines.append("Wycheproof: not run; set WYCHEPROOF to a folder of its *_test.json files")
    if lines:
        terminalreporter.section("published vectors")
        terminalreporter.line("\n".join(lines))
