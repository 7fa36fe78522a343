# The eccp command, the alerts for its metrics, and its tests' tools and linter.

$(call require,contract userspace)

ECCP := $(BUILD)/bin/eccp
ECCP_SOURCES := $(wildcard userspace/cli/*.c userspace/cli/*/*.c)
# It knows a card on the bus by the PCI ids in the registers' header.
ECCP_GENERATED := $(ECCP_H) $(RECORDS_H) $(REGISTERS_H)
ECCP_CFLAGS := $(HOST_CFLAGS) -Iuserspace/cli -I$(GENERATED)
ALERTS := $(BUILD)/share/eccp/alerts.yml

all: $(ECCP) $(ALERTS)

$(call compile,$(ECCP_SOURCES),ECCP_CFLAGS,$(ECCP_GENERATED))
%/bin/eccp: $(call objects,%,$(ECCP_SOURCES)) %/lib/$(LIBECCP_SONAME)
	$(LINK) -lcrypto -ljson-c -Wl,-rpath,'$$ORIGIN/../lib'

$(ALERTS): userspace/cli/status/alerts.yml
	install -D -m 644 $< $@

PROMETHEUS := $(BUILD)/stamps/prometheus
SYSTEMD := $(BUILD)/stamps/systemd
VIVADO_SAMPLES := $(BUILD)/stamps/openfpgaloader
test-programs: $(BUILD)/tests/asan/bin/eccp $(PROMETHEUS) $(SYSTEMD) $(VIVADO_SAMPLES)

# Unpacked, for promtool: installing the package would start a service.
$(PROMETHEUS): | $(CHECK_TOOLS)
	scripts/unpack-packages $(BUILD)/prometheus prometheus
	@touch $@

# Unpacked, for the bitstreams that it ships, which Vivado made.
$(VIVADO_SAMPLES): | $(CHECK_TOOLS)
	scripts/unpack-packages $(BUILD)/openfpgaloader openfpgaloader
	@touch $@

# Its tools check the unit, and run the unit's command.
$(SYSTEMD): | $(CHECK_TOOLS)
	scripts/install-packages systemd udev
	@touch $@

$(call clang-tidy,cli,$(ECCP_SOURCES),$(C_CHECKS),ECCP_CFLAGS,$(ECCP_GENERATED))
