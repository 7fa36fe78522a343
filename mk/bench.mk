# The benchmarks, and the programs that they measure with.

$(call require,cli contract java openssl sim)

BENCHMARKS := bench-card bench-java bench-openssl bench-u250
STOPWATCH := $(BUILD)/bench/stopwatch
AWS_LC_RATES := $(BUILD)/bench/aws-lc-rates
EVP_LOOP := $(BUILD)/bench/evp-loop
BENCH_CLASSES := $(BUILD)/bench/classes
BENCH_CLASS_PATH := $(abspath $(BENCH_CLASSES)):$(abspath $(BUILD)/share/java/eccp.jar):$(abspath $(JAVA_TESTS))/jars/*

.PHONY: bench $(BENCHMARKS) bench-docs
test-programs: $(STOPWATCH) $(AWS_LC_RATES) $(EVP_LOOP)

# One at a time, or they would measure each other.
bench:
	set -e; for part in $(BENCHMARKS); do $(MAKE) $$part; done

# The card.

bench-card: sim-single sim-small sim-acorn $(ECCP) $(STOPWATCH) $(AWS_LC_RATES) | $(CHECK_TOOLS)
	@$(PYTHON) -u -m userspace.bench.card.acorn $(BUILD)/bench.json $(BUILD)/bench.svg

bench-u250: sim-u250 $(ECCP)
	@$(SIM) --profile u250 -- $(PYTHON) -m userspace.bench.card.u250 $(BUILD)/bench-u250.json

bench-docs: | $(CHECK_TOOLS)
	$(PYTHON) -m userspace.bench.card.publish $(BUILD)/bench.json docs/performance.svg \
		docs/performance.md README.md

STOPWATCH_SOURCE := userspace/bench/card/stopwatch.cpp

$(STOPWATCH): $(SIM_WORK)/$(STOPWATCH_SOURCE).o $(filter-out %/main.cpp.o,$(SIM_OBJECTS))
	@mkdir -p $(@D)
	$(CXX) $(LDFLAGS) $^ -ldl -o $@

-include $(SIM_WORK)/$(STOPWATCH_SOURCE).d

$(AWS_LC_RATES): $(BENCH_CLASSES).stamp
	printf '#!/bin/sh\nexec "%s" -cp "%s" AwsLcRates "$$@"\n' \
		'$(JDK)/bin/java' '$(BENCH_CLASS_PATH)' > $@
	chmod +x $@

# AWS-LC comes with the Java tests' jars.
$(BENCH_CLASSES).stamp: $(wildcard userspace/bench/*/*.java) $(JAVA_TESTS)/jars.stamp $(JARS)
	$(JAVAC) -cp '$(BENCH_CLASS_PATH)' -d $(BENCH_CLASSES) $(filter %.java,$^)
	@touch $@

# The paced card. Its tests bring a pace of their own, so their copy needs none measured.

PACED_CARD := $(BUILD)/bench/paced-card
PACED_CARD_FOR_TESTS := $(BUILD)/tests/paced-card
PACE := $(BUILD)/bench/pace.json
PACED_SOURCES := $(wildcard userspace/bench/paced/*.cpp)
PACED_BORROWED := driver/core/curve.c $(addprefix userspace/sim/,listener.cpp message.cpp process.cpp)
PACED_CXXFLAGS := $(SIM_CXXFLAGS) -DOPENSSL_SUPPRESS_DEPRECATED

test-programs: $(PACED_CARD_FOR_TESTS)

$(PACED_SOURCES:%=$(SIM_WORK)/%.o): private SIM_CXXFLAGS := $(PACED_CXXFLAGS)
$(PACED_CARD): | $(PACE)
$(PACED_CARD) $(PACED_CARD_FOR_TESTS): $(patsubst %,$(SIM_WORK)/%.o,$(PACED_SOURCES) $(PACED_BORROWED))
	@mkdir -p $(@D)
	$(CXX) $(LDFLAGS) $^ -lcrypto -ljson-c -o $@

-include $(PACED_SOURCES:%=$(SIM_WORK)/%.d)

# It takes a minute, so only new gateware has it measured again.
$(PACE): $(SIM_WORK)/acorn/roms.stamp userspace/bench/paced/pace.py | $(STOPWATCH)
	$(PYTHON) -m userspace.bench.paced.pace acorn $@

# The host.

bench-openssl: sim-small $(ECCP) $(BUILD)/$(PROVIDER_FILE) $(BUILD)/$(ENGINE_FILE) $(EVP_LOOP)
	$(PYTHON) -u -m userspace.bench.host.openssl

# The simulated card is too slow to warm the JIT up at its usual thresholds.
bench-java: $(BENCH_CLASSES).stamp sim-small
	ECCP_FALLBACK=off $(SIM) -- $(JDK)/bin/java -XX:CompileThresholdScaling=0.1 \
		-XX:-UseDynamicNumberOfCompilerThreads -cp '$(BENCH_CLASS_PATH)' HostCpuBenchmark

EVP_LOOP_SOURCE := userspace/bench/host/evp_loop.c
EVP_LOOP_CFLAGS := $(MODULE_CFLAGS) -Itests/openssl/client

$(call compile,$(EVP_LOOP_SOURCE),EVP_LOOP_CFLAGS,$(SERVER_TOOLS))
$(EVP_LOOP): $(call objects,$(BUILD),$(EVP_LOOP_SOURCE) $(addprefix tests/openssl/client/,helpers.c jobs.c))
	$(LINK) -lcrypto

# Linters. Compiling is the Java code's.

lint-bench: $(BENCH_CLASSES).stamp
$(call clang-tidy,bench,$(STOPWATCH_SOURCE),$(SIM_CHECKS),SIM_CXXFLAGS,$(SIM_GENERATED))
$(call clang-tidy,bench,$(EVP_LOOP_SOURCE),$(C_CHECKS),EVP_LOOP_CFLAGS,$(SERVER_TOOLS))
$(call clang-tidy,bench,$(PACED_SOURCES),$(SIM_CHECKS),PACED_CXXFLAGS,$(SIM_GENERATED))
