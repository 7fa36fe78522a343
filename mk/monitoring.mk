# What `eccp doctor` and `eccp stats --prometheus` need besides the command's own rules.

# They know a card on the bus by the PCI ids in the registers' header.
$(ECCP) $(BUILD)/tests/asan/bin/eccp lint-userspace/userspace/cli/host.c: $(GENERATED)/eccp_registers.h
%/bin/eccp: private HOST_CFLAGS += -I$(GENERATED)

ALERTS := $(BUILD)/share/eccp/alerts.yml
all: $(ALERTS)

$(ALERTS): userspace/cli/alerts.yml
	install -D -m 644 $< $@

# Unpacked, for promtool: installing the package would start a service.
PROMETHEUS := $(BUILD)/stamps/prometheus
test-programs: $(PROMETHEUS)

$(PROMETHEUS): | $(CHECK_TOOLS)
	scripts/unpack-packages $(BUILD)/prometheus prometheus
	@touch $@
