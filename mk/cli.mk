# The eccp command, the alerts for its metrics, and its tests' tools and linter.

ECCP := $(BUILD)/bin/eccp
ECCP_SOURCES := $(wildcard userspace/cli/*.c userspace/cli/*/*.c)
# It knows a card on the bus by the PCI ids in the registers' header.
ECCP_HEADERS := $(wildcard userspace/cli/*.h userspace/cli/*/*.h) $(ECCP_H) \
	$(GENERATED)/eccp_registers.h
ECCP_CFLAGS := $(HOST_CFLAGS) -Iuserspace/cli -I$(GENERATED)
ALERTS := $(BUILD)/share/eccp/alerts.yml

all: $(ECCP) $(ALERTS)

%/bin/eccp: $(ECCP_SOURCES) $(ECCP_HEADERS) %/lib/$(LIBECCP_SONAME)
	@mkdir -p $(@D)
	$(CC) $(ECCP_CFLAGS) $(CPPFLAGS) $(CFLAGS) $(SANITIZE) -o $@ $(filter-out %.h,$^) \
		$(HOST_LDFLAGS) $(LDFLAGS) -lcrypto -ljson-c -Wl,-rpath,'$$ORIGIN/../lib'

$(ALERTS): userspace/cli/status/alerts.yml
	install -D -m 644 $< $@

PROMETHEUS := $(BUILD)/stamps/prometheus
test-programs: $(BUILD)/tests/asan/bin/eccp $(PROMETHEUS)

# Unpacked, for promtool: installing the package would start a service.
$(PROMETHEUS): | $(CHECK_TOOLS)
	scripts/unpack-packages $(BUILD)/prometheus prometheus
	@touch $@

ECCP_LINTS := $(addprefix lint-cli/,$(ECCP_SOURCES))

.PHONY: lint-cli $(ECCP_LINTS)
lint: lint-cli
lint-cli: $(ECCP_LINTS)
$(ECCP_LINTS): lint-cli/%: $(ECCP_HEADERS) | $(CHECK_TOOLS)
	@clang-tidy --quiet --config-file=userspace/clang-tidy.yaml $* -- \
		$(ECCP_CFLAGS) -fno-caret-diagnostics
