# eccp-sim, and a plug-in for each profile with the Verilated gateware.

SIM := $(BUILD)/bin/eccp-sim
SIM_PROFILES := small acorn
# These are only for tests and benchmarks, which ask for them by name.
SIM_ALL_PROFILES := $(SIM_PROFILES) single small-u250 u250
SIM_TARGETS := $(SIM_ALL_PROFILES:%=sim-%)
SIM_WORK := $(BUILD)/sim
SIM_MODELS := $(BUILD)/libexec/eccp-sim

.PHONY: $(SIM_TARGETS) lint-verilog lint-sim
all: $(SIM_PROFILES:%=sim-%)
test-programs: sim-small-u250
lint: lint-verilog lint-sim
$(SIM_TARGETS): sim-%: $(SIM) $(SIM_MODELS)/%/model.so

# The program.

CXXFLAGS ?= -D_FORTIFY_SOURCE=2 -fstack-protector-strong
SIM_PLUGIN_SOURCE := userspace/sim/model_plugin.cpp
SIM_C_SOURCES := $(wildcard driver/core/*.c)
SIM_CXX_SOURCES := $(filter-out $(SIM_PLUGIN_SOURCE),$(wildcard userspace/sim/*.cpp))
SIM_OBJECTS := $(patsubst %,$(SIM_WORK)/%.o,$(SIM_C_SOURCES) $(SIM_CXX_SOURCES))
SIM_CPPFLAGS := -Iuserspace/sim -Idriver -Idriver/uapi -I$(GENERATED) \
	-DECCP_VERSION='"$(VERSION)"' -Wall -Wextra -Wshadow

$(SIM_WORK)/%.c.o: %.c $(RECORDS_H) $(REGISTERS_H)
	@mkdir -p $(@D)
	$(CC) -std=gnu11 -O2 -fexceptions -MMD -MP $(SIM_CPPFLAGS) $(CPPFLAGS) $(CFLAGS) -c $< -o $@

$(SIM_WORK)/%.cpp.o: %.cpp $(RECORDS_H) $(REGISTERS_H)
	@mkdir -p $(@D)
	$(CXX) -std=c++20 -O2 -MMD -MP $(SIM_CPPFLAGS) $(CPPFLAGS) $(CXXFLAGS) -c $< -o $@

$(SIM): $(SIM_OBJECTS)
	@mkdir -p $(@D)
	$(CXX) $(HOST_LDFLAGS) $(LDFLAGS) $^ -ldl -o $@

-include $(SIM_OBJECTS:.o=.d)

# The plug-ins.

SIM_GATEWARE := $(shell find gateware -name '*.py' -not -path '*/synthesis/*' -not -path '*/boards/*')
SIM_VERILOG := $(SIM_ALL_PROFILES:%=$(SIM_WORK)/%/verilog/eccp_card.v)
VERILATOR_CONFIG := userspace/sim/eccp_card.vlt
VERILATOR := verilator --top-module eccp_card --timescale 1ns/1ps $(VERILATOR_CONFIG)

$(SIM_VERILOG): $(SIM_WORK)/%/verilog/eccp_card.v: $(SIM_GATEWARE) | $(BUILD_TOOLS)
	rm -rf $(@D)
	$(PYTHON) -m gateware.generate --profile $* --output $(@D)

# With -fno-table the cores' code is identical, so Verilator keeps one copy (see eccp_card.vlt).
$(SIM_MODELS)/%/model.so: $(SIM_WORK)/%/verilog/eccp_card.v $(VERILATOR_CONFIG) \
		$(SIM_PLUGIN_SOURCE) userspace/sim/model.h
	rm -rf $(SIM_WORK)/$*/model
	$(VERILATOR) --cc --exe -O3 -fno-table --x-assign fast --x-initial 0 --output-split 30000 \
		--Mdir $(SIM_WORK)/$*/model -o model.so -LDFLAGS -shared \
		-CFLAGS '-std=c++20 -fPIC -fvisibility=hidden -I$(abspath $(<D))' \
		$(<D)/*.v $(abspath $(SIM_PLUGIN_SOURCE))
	$(MAKE) --silent -C $(SIM_WORK)/$*/model -f Veccp_card.mk OPT_FAST=-O2 OPT_GLOBAL=-O1
	@mkdir -p $(@D)
	find $(<D) -name '*.init' -exec cp -t $(@D) {} +
	install $(SIM_WORK)/$*/model/model.so $@

# Test programs.

SIM_BUS_BENCH := $(BUILD)/tests/bus_bench
SIM_RING_TESTS := $(BUILD)/tests/lying_card $(BUILD)/tests/ring_fuzz
test-programs: $(SIM_BUS_BENCH) $(SIM_RING_TESTS)

$(SIM_BUS_BENCH): $(SIM_WORK)/tests/card/bus_bench.cpp.o \
		$(filter-out %/main.cpp.o,$(SIM_OBJECTS))
	@mkdir -p $(@D)
	$(CXX) $(LDFLAGS) $^ -ldl -o $@

-include $(SIM_WORK)/tests/card/bus_bench.cpp.d

$(SIM_RING_TESTS): $(BUILD)/tests/%: tests/card/%.c driver/core/ring.c $(wildcard driver/core/*.h) \
		$(RECORDS_H) $(REGISTERS_H)
	@mkdir -p $(@D)
	$(CC) -std=gnu11 -g $(ASAN_FLAGS) $(SIM_CPPFLAGS) $(filter %.c,$^) -o $@

# Linters.

lint-verilog: $(SIM_WORK)/small/verilog/eccp_card.v $(SIM_WORK)/small-u250/verilog/eccp_card.v
	set -e; for folder in $(^D); do $(VERILATOR) --lint-only $$folder/*.v; done

SIM_TIDY := clang-tidy --quiet --config-file=userspace/sim/.clang-tidy
SIM_LINTS := $(addprefix lint-sim/,$(SIM_C_SOURCES) $(SIM_CXX_SOURCES) tests/card/ring_fuzz.c)
.PHONY: $(SIM_LINTS)
lint-sim: $(SIM_LINTS)
$(SIM_LINTS): lint-sim/%: $(RECORDS_H) $(REGISTERS_H) | $(CHECK_TOOLS)
	$(SIM_TIDY) $* -- -std=$(if $(filter %.c,$*),gnu11,c++20) $(SIM_CPPFLAGS)
