# The test bench of one core.

CORE_BENCH := $(BUILD)/tests/core
.PHONY: lint-core-bench

test-programs: $(CORE_BENCH)/Vbench

$(CORE_BENCH)/bench.v: tests/processor/bench_top.py $(wildcard gateware/processor/*.py gateware/isa/*.py) \
		| $(BUILD_TOOLS)
	$(PYTHON) -m tests.processor.bench_top $(@D)

$(CORE_BENCH)/Vbench.h: userspace/sim/eccp_card.vlt $(CORE_BENCH)/bench.v \
		tests/processor/core_bench.cpp
	verilator --cc --exe -O3 --x-initial 0 --output-split 30000 \
		-CFLAGS -std=c++20 --prefix Vbench --Mdir $(@D) $(abspath $(@D)/state.vlt $^)
	@touch $@

$(CORE_BENCH)/Vbench: $(CORE_BENCH)/Vbench.h
	$(MAKE) --silent -C $(@D) -f Vbench.mk OPT_FAST=-O1

lint: lint-core-bench

lint-core-bench: $(CORE_BENCH)/Vbench.h | $(CHECK_TOOLS)
	clang-tidy --quiet --config-file=userspace/sim/.clang-tidy tests/processor/core_bench.cpp -- \
		-std=c++20 -isystem $(CORE_BENCH) \
		$(patsubst %,-isystem $$(verilator --getenv VERILATOR_ROOT)/%,include include/vltstd)
