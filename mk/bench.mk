# The benchmarks, and the programs that they measure with.

BENCHMARKS := bench-card bench-java bench-openssl bench-u250
STOPWATCH := $(BUILD)/bench/stopwatch
AWS_LC_RATES := $(BUILD)/bench/aws-lc-rates
EVP_LOOP := $(BUILD)/bench/evp-loop
BENCH_CLASSES := $(BUILD)/bench/classes
BENCH_CLASS_PATH := $(abspath $(BENCH_CLASSES)):$(abspath $(BUILD)/share/java/eccp.jar):$(abspath $(JAVA_TESTS))/jars/*
PYTHON_SOURCE += userspace/bench

.PHONY: bench $(BENCHMARKS) bench-docs lint-bench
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

# The host.

bench-openssl: sim-small $(ECCP) $(BUILD)/$(PROVIDER_FILE) $(BUILD)/$(ENGINE_FILE) $(EVP_LOOP)
	$(PYTHON) -u -m userspace.bench.host.openssl

# The simulated card is too slow to warm the JIT up at its usual thresholds.
bench-java: $(BENCH_CLASSES).stamp sim-small
	ECCP_FALLBACK=off $(SIM) -- $(JDK)/bin/java -XX:CompileThresholdScaling=0.1 \
		-XX:-UseDynamicNumberOfCompilerThreads -cp '$(BENCH_CLASS_PATH)' HostCpuBenchmark

$(EVP_LOOP): userspace/bench/host/evp_loop.c $(addprefix tests/openssl/client/,helpers.c jobs.c client.h) \
		| $(SERVER_TOOLS)
	@mkdir -p $(@D)
	$(CC) $(MODULE_CFLAGS) -Itests/openssl/client $(CPPFLAGS) $(CFLAGS) -o $@ $(filter %.c,$^) \
		$(HOST_LDFLAGS) $(LDFLAGS) -lcrypto

lint: lint-bench
lint-bench: $(BENCH_CLASSES).stamp $(RECORDS_H) $(REGISTERS_H) | $(SERVER_TOOLS)
	$(SIM_TIDY) $(STOPWATCH_SOURCE) -- -std=c++20 $(SIM_CPPFLAGS)
	clang-tidy --quiet --config-file=userspace/clang-tidy.yaml userspace/bench/host/evp_loop.c -- \
		$(MODULE_CFLAGS) -Itests/openssl/client
