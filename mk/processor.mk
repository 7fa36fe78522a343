# The test bench of one core.

$(call require,sim)

CORE_BENCH := $(BUILD)/tests/core

test-programs: $(CORE_BENCH)/Vbench

$(call generated,$(CORE_BENCH)/bench.v $(CORE_BENCH)/state.vlt,$(CORE_BENCH)/verilog.stamp)
$(CORE_BENCH)/verilog.stamp: | $(BUILD_TOOLS)
	$(GENERATE) tests.processor.bench_top $(@D)

$(CORE_BENCH)/Vbench.h: $(CORE_BENCH)/state.vlt $(VERILATOR_CONFIG) $(CORE_BENCH)/bench.v \
		tests/processor/core_bench.cpp
	verilator --cc --exe -O3 --x-initial 0 --output-split 30000 \
		-CFLAGS -std=c++20 --prefix Vbench --Mdir $(@D) $(abspath $^)
	@touch $@

$(CORE_BENCH)/Vbench: $(CORE_BENCH)/Vbench.h
	$(MAKE) --silent -C $(@D) -f Vbench.mk OPT_FAST=-O1

CORE_BENCH_CXXFLAGS = -std=c++20 -isystem $(CORE_BENCH) $(VERILATOR_INCLUDES)
$(call clang-tidy,core-bench,tests/processor/core_bench.cpp,$(SIM_CHECKS),CORE_BENCH_CXXFLAGS, \
	$(CORE_BENCH)/Vbench.h)
