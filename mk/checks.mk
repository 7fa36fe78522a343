# Tests, and the linters that belong to no one part.

PYTHON_SOURCE := gateware
.PHONY: test-programs lint-python lint-shell

test: all test-programs | $(CHECK_TOOLS)
	$(PYTHON) -m pytest --numprocesses 2 --dist loadgroup $(PYTEST_FLAGS)

lint: lint-python lint-shell

lint-python: | $(CHECK_TOOLS)
	$(PYTHON) -m ruff check .
	$(PYTHON) -m ruff format --check .
	$(PYTHON) -m mypy $(PYTHON_SOURCE)

lint-shell: | $(CHECK_TOOLS)
	shellcheck .ci/run scripts/*
