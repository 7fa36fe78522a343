# What a request costs in the driver, counted in a guest.

$(call require,driver userspace)

GUEST_LOAD := $(BUILD)/bench/guest-load
GUEST_LOAD_SOURCE := userspace/bench/guest/load.c

.PHONY: bench-guest
vm-programs: $(GUEST_LOAD)

bench-guest: vm-programs $(KERNELS)/$(KERNEL)/initramfs.cpio | $(CHECK_TOOLS)
	$(PYTHON) -u -m userspace.bench.guest.report $(KERNEL) $(BUILD)/bench-guest.json

$(call compile,$(GUEST_LOAD_SOURCE),HOST_CFLAGS,$(ECCP_H))
$(GUEST_LOAD): $(call objects,$(BUILD),$(GUEST_LOAD_SOURCE)) $(BUILD)/lib/$(LIBECCP_SONAME)
	$(LINK) -Wl,-rpath,'$$ORIGIN/../lib'

$(call clang-tidy,bench,$(GUEST_LOAD_SOURCE),$(C_CHECKS),HOST_CFLAGS,$(ECCP_H))
