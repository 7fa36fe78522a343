# The benchmarks, and the programs that they measure with.

$(call require,cli contract java openssl sim)

BENCHMARKS := bench-card bench-host bench-u250
STOPWATCH := $(BUILD)/bench/stopwatch
AWS_LC_RATES := $(BUILD)/bench/aws-lc-rates
CRYPTO_MB_RATES := $(if $(filter x86_64,$(shell uname -m)),$(BUILD)/bench/crypto-mb-rates)
BENCH_CLASSES := $(BUILD)/bench/classes
BENCH_CLASS_PATH := $(abspath $(BENCH_CLASSES)):$(abspath $(BUILD)/share/java/eccp.jar):$(abspath $(JAVA_TESTS))/jars/*

.PHONY: bench $(BENCHMARKS) bench-java bench-docs
test-programs: $(STOPWATCH) $(AWS_LC_RATES) $(CRYPTO_MB_RATES)

# One at a time, or they would measure each other. A missed target does not stop the other parts.
bench:
	status=0; for part in $(BENCHMARKS); do $(MAKE) $$part || status=1; done; exit $$status

# The card.

# A starved simulator takes seconds to read its counters, and would pass for a card that hangs.
bench-card: export ECCP_WATCHDOG_SECONDS := 600
bench-card: sim-single sim-small sim-acorn $(ECCP) $(STOPWATCH) $(AWS_LC_RATES) $(CRYPTO_MB_RATES) \
		| $(CHECK_TOOLS)
	@$(PYTHON) -u -m userspace.bench.card.acorn $(BUILD)/bench.json $(BUILD)/bench.svg

# By the real clock so slow a card seems quiet, and libeccp would ask for its counters every second.
# The simulated host serves no queue while it reads them, so the card would run short of work.
bench-u250: sim-u250 $(ECCP)
	scripts/install-packages faketime
	@$(SIM) --profile u250 -- faketime -m -f '+0 x0.01' \
		$(PYTHON) -m userspace.bench.card.u250 $(BUILD)/bench-u250.json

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

CRYPTO_MB := $(BUILD)/stamps/crypto-mb
CRYPTO_MB_SOURCE := $(if $(CRYPTO_MB_RATES),$(wildcard userspace/bench/card/crypto_mb/*.c))
CRYPTO_MB_CFLAGS := $(HOST_CFLAGS) -isystem $(VENV)/include/aggregator

$(CRYPTO_MB): requirements-bench.txt $(CHECK_TOOLS)
	$(PYTHON) -m pip install --quiet --requirement $<
	@touch $@

$(call compile,$(CRYPTO_MB_SOURCE),CRYPTO_MB_CFLAGS,$(CRYPTO_MB))
$(BUILD)/bench/crypto-mb-rates: $(call objects,$(BUILD),$(CRYPTO_MB_SOURCE))
	$(LINK) $(VENV)/lib/libcrypto_mb.a -lcrypto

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
$(PACE): $(SIM_WORK)/acorn/roms.stamp | $(STOPWATCH)
	$(GENERATE) userspace.bench.paced.pace acorn $@

# The host. docs/host-cost.md says what the command line may set these to.

ROWS :=
TREE :=
BEFORE :=
ROUNDS :=
HOST_RESULTS := $(BUILD)/bench-host.json

LOOP_SOURCES := $(wildcard userspace/bench/host/*.c)
LOOP_CFLAGS := $(MODULE_CFLAGS) -Itests/openssl/client
LOOP_OBJECTS := $(call objects,$(BUILD),userspace/bench/host/%_loop.c tests/openssl/client/helpers.c)
LOOPS := $(LOOP_SOURCES:userspace/bench/host/%_loop.c=$(BUILD)/bench/%-loop)
HOST_PRODUCTS := sim-small $(ECCP) $(BUILD)/$(PROVIDER_FILE) $(BUILD)/$(ENGINE_FILE) $(CONFIGURATIONS)

test-programs: $(LOOPS)

bench-host: $(PACED_CARD) $(LOOPS) $(if $(TREE),,$(HOST_PRODUCTS)) \
		$(if $(filter jca%,$(or $(ROWS),jca)),$(BENCH_CLASSES).stamp) | $(CHECK_TOOLS)
	JAVA=$(JDK)/bin/java $(PYTHON) -m userspace.bench.host $(HOST_RESULTS) $(ROWS) \
		$(addprefix --tree=,$(TREE)) $(addprefix --before=,$(BEFORE)) $(addprefix --rounds=,$(ROUNDS))

bench-java:
	$(MAKE) bench-host ROWS=jca

$(call compile,$(LOOP_SOURCES),LOOP_CFLAGS,$(ECCP_H) $(SERVER_TOOLS))
$(BUILD)/bench/evp-loop: $(call objects,$(BUILD),tests/openssl/client/jobs.c)
$(BUILD)/bench/libeccp-loop: $(LIBECCP)
$(LOOPS): $(BUILD)/bench/%-loop: $(LOOP_OBJECTS)
	$(LINK) -Wl,--as-needed -lssl -lcrypto

# The manual's figures, from whichever results there are.

PUBLISH_CARD = $(PYTHON) -m userspace.bench.card.publish $(BUILD)/bench.json $(BUILD)/route.json \
	docs/performance.svg docs/performance.md README.md
PUBLISH_HOST = $(PYTHON) -m userspace.bench.host.publish $(HOST_RESULTS) docs/host-cost.md

bench-docs: | $(CHECK_TOOLS)
	$(if $(wildcard $(BUILD)/bench.json $(HOST_RESULTS)),,$(error No results; `make bench` writes them))
	$(if $(wildcard $(BUILD)/bench.json),$(PUBLISH_CARD))
	$(if $(wildcard $(HOST_RESULTS)),$(PUBLISH_HOST))

# Linters. Compiling is the Java code's.

lint-bench: $(BENCH_CLASSES).stamp
$(call clang-tidy,bench,$(STOPWATCH_SOURCE),$(SIM_CHECKS),SIM_CXXFLAGS,$(SIM_GENERATED))
$(call clang-tidy,bench,$(LOOP_SOURCES),$(C_CHECKS),LOOP_CFLAGS,$(ECCP_H) $(SERVER_TOOLS))
$(call clang-tidy,bench,$(CRYPTO_MB_SOURCE),$(C_CHECKS),CRYPTO_MB_CFLAGS,$(CRYPTO_MB))
$(call clang-tidy,bench,$(PACED_SOURCES),$(SIM_CHECKS),PACED_CXXFLAGS,$(SIM_GENERATED))
