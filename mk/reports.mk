# The demonstration, and the card's own benchmark.

DOCUMENT := README.md
PYTHON_SOURCE += userspace/reports
.PHONY: demo bench-card

demo: sim-small $(BUILD)/bin/eccp
	@$(BUILD)/bin/eccp-sim -- $(PYTHON) -u -m userspace.reports.demo "$$DOCUMENT"
export DOCUMENT

BENCHMARKS += bench-card

bench-card: sim-acorn $(BUILD)/bin/eccp
	@$(BUILD)/bin/eccp-sim --profile acorn -- $(PYTHON) -m userspace.reports.bench $(BUILD)/bench.json
