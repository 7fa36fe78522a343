# Every target installs what it needs. Everything generated goes under build/.

VERSION := 0.1.0
BUILD := build

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.PHONY: all test lint clean

# Each part adds its products to `all` and `test-programs`, and its linters to `lint`.
FOUNDATIONS := mk/setup.mk mk/contract.mk mk/userspace.mk
include $(FOUNDATIONS)
LAST := mk/bench.mk mk/demo.mk
include $(filter-out $(FOUNDATIONS) $(LAST),$(sort $(wildcard mk/*.mk))) $(LAST)

clean:
	rm -rf $(BUILD)
