# The long runs. Each part adds its own to `soak`.

$(call require,cli userspace)

.PHONY: soak soak-load
soak: all test-programs soak-load | $(CHECK_TOOLS)
	$(PYTHON) -m pytest --soak $(PYTEST_FLAGS)

soak-load: sim-small $(ECCP) $(BUILD)/tests/plain/lib/$(LIBECCP_SONAME) \
		$(BUILD)/tests/plain/bin/client | $(CHECK_TOOLS)
	$(PYTHON) -m tests.load $(LOAD_FLAGS)
