"""The folder soak/ takes many minutes, so it runs only with --soak."""


def pytest_ignore_collect(collection_path, config):
    return (collection_path.name == "soak" and not config.getoption("--soak")) or None
