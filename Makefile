# Every target installs what it needs. Everything generated goes under build/.

VERSION := 0.1.0
BUILD := build

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.PHONY: all test lint bench clean

# Each part adds its products to `all` and `test-programs`, and its linters to `lint`.
FOUNDATIONS := mk/setup.mk mk/contract.mk mk/userspace.mk
include $(FOUNDATIONS)
include $(filter-out $(FOUNDATIONS),$(sort $(wildcard mk/*.mk)))

# One at a time, or they would measure each other.
bench:
	set -e; for part in $(sort $(BENCHMARKS)); do $(MAKE) $$part; done

clean:
	rm -rf $(BUILD)
