# Every target installs what it needs. Everything generated goes under build/.

VERSION := $(patsubst (%),%,$(word 2,$(file <debian/changelog)))
BUILD := build

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.PHONY: all test test-programs lint clean FORCE

# The tools, and the functions that the parts write their rules with.
include mk/setup.mk $(wildcard mk/rules/*.mk)

# Each part adds to `all`, `test-programs` and `lint`. It first requires the parts whose variables
# it uses. Each is read once, so their order does not matter.
require = $(foreach part,$1,$(if $(filter mk/$(part).mk,$(MAKEFILE_LIST)),,$(eval include mk/$(part).mk)))
PARTS := $(patsubst mk/%.mk,%,$(wildcard mk/*.mk))
$(call require,$(PARTS))

clean:
	rm -rf $(BUILD)
