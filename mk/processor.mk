# The test bench of one core.

CORE_BENCH := $(BUILD)/tests/core
.PHONY: lint-core-bench

test-programs: $(CORE_BENCH)/Vbench

$(CORE_BENCH)/bench.v: tests/processor/bench.py $(wildcard gateware/processor/*.py) | $(BUILD_TOOLS)
	$(PYTHON) -m tests.processor.bench $(@D)

$(CORE_BENCH)/Vbench.h: $(CORE_BENCH)/bench.v tests/processor/core_bench.cpp
	verilator --cc --exe -O3 -Wno-WIDTH -Wno-COMBDLY -Wno-CASEINCOMPLETE -Wno-INITIALDLY --Mdir $(@D) $(abspath $^)
	@touch $@

$(CORE_BENCH)/Vbench: $(CORE_BENCH)/Vbench.h
	$(MAKE) --silent -C $(@D) -f Vbench.mk OPT_FAST=-O1
