# Tests, and the linters that belong to no one part.

test: all test-programs | $(CHECK_TOOLS)
	$(PYTHON) -m pytest --numprocesses 2 --dist loadgroup $(PYTEST_FLAGS)

TYPED_PYTHON := gateware mk userspace
$(call lint-group,python,$(LINT)/ruff $(LINT)/mypy)

# With their folders, which show that a file was removed.
python-in = $(sort $(shell find $1 -name '*.py' -printf '%p %h '))

$(LINT)/ruff: $(call python-in,$(TYPED_PYTHON) tests) pyproject.toml
	$(PYTHON) -m ruff check .
	$(PYTHON) -m ruff format --check .
	$(PASSED)

$(LINT)/mypy: $(call python-in,$(TYPED_PYTHON)) pyproject.toml
	$(PYTHON) -m mypy $(TYPED_PYTHON)
	$(PASSED)

$(call shellcheck,shell,.ci/run $(wildcard scripts/*))
