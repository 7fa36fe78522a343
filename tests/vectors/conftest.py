def pytest_terminal_summary(terminalreporter):
    """Says how many vectors of each suite ran."""
    lines = [
        value
        for report in terminalreporter.getreports("passed") + terminalreporter.getreports("failed")
        for name, value in getattr(report, "user_properties", ())
        if name == "vectors"
    ]
    if lines:
        terminalreporter.section("published vectors")
        terminalreporter.line("\n".join(lines))
