# The demonstration, and the card's own benchmark.

DOCUMENT := README.md
PYTHON_SOURCE += userspace/reports
.PHONY: demo bench-card bench-docs

demo: sim-small $(BUILD)/bin/eccp
	@$(BUILD)/bin/eccp-sim -- $(PYTHON) -u -m userspace.reports.demo "$$DOCUMENT"
export DOCUMENT

STOPWATCH := $(BUILD)/tests/stopwatch
AWS_LC_RATES := $(BUILD)/tests/aws-lc-rates

BENCHMARKS += bench-card
bench-card: sim-single sim-small sim-acorn $(ECCP) $(STOPWATCH) $(AWS_LC_RATES) | $(CHECK_TOOLS)
	@$(PYTHON) -u -m userspace.reports.bench $(BUILD)/bench.json $(BUILD)/bench.svg

bench-docs: | $(CHECK_TOOLS)
	$(PYTHON) -m userspace.reports.publish $(BUILD)/bench.json docs/performance.svg \
		docs/performance.md README.md

# AWS-LC comes with the Java tests' jars. Compiling is this program's lint.

AWS_LC_CLASSES := $(abspath $(JAVA_WORK))/reports
AWS_LC_PATH := $(abspath $(JAVA_TESTS))/jars/*
test-programs lint: $(AWS_LC_RATES)

$(AWS_LC_RATES): userspace/reports/AwsLcRates.java $(JAVA_TESTS)/jars.stamp
	$(JAVAC) -cp '$(AWS_LC_PATH)' -d $(AWS_LC_CLASSES) $<
	@mkdir -p $(@D)
	printf '#!/bin/sh\nexec "%s" -cp "%s" AwsLcRates "$$@"\n' \
		'$(JDK)/bin/java' '$(AWS_LC_CLASSES):$(AWS_LC_PATH)' > $@
	chmod +x $@
