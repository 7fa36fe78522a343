# Debian packages and the Python environment. Rules name these as order-only prerequisites.

BUILD_PACKAGES := g++ libjson-c-dev libp11-kit-dev libssl-dev openssl pkg-config python3-venv verilator
CHECK_PACKAGES := clang-tidy iverilog libpython3.11 shellcheck tcl yosys

VENV := $(BUILD)/venv
PYTHON := $(VENV)/bin/python
BUILD_TOOLS := $(BUILD)/stamps/build-tools
CHECK_TOOLS := $(BUILD)/stamps/check-tools

MAKEFLAGS += --jobs=$(shell nproc) --no-print-directory
export PYTHONPYCACHEPREFIX := $(abspath $(BUILD))/cache/python

$(BUILD_TOOLS): requirements.txt mk/setup.mk
	scripts/install-packages $(BUILD_PACKAGES)
	/usr/bin/python3 -m venv $(VENV)
	$(PYTHON) -m pip install --quiet --requirement $<
	@mkdir -p $(@D) && touch $@

$(CHECK_TOOLS): requirements-dev.txt $(BUILD_TOOLS)
	scripts/install-packages $(CHECK_PACKAGES)
	$(PYTHON) -m pip install --quiet --requirement $<
	@touch $@
