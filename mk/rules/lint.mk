# A check that passes leaves a stamp in $(LINT). It runs again when something that it read changes.

LINT := $(BUILD)/lint
# Any of the makefiles may hold a linter's flags.
LINTERS := $(CHECK_TOOLS) Makefile $(wildcard mk/*.mk mk/rules/*.mk)
C_CHECKS := userspace/clang-tidy.yaml
PASSED = @mkdir -p $(@D) && touch $@

# $(call lint-group,NAME,STAMPS): adds them to `make lint`, and to `make lint-NAME`.
lint-group = $(eval $(call lint-group-rules,$1,$2))

define lint-group-rules
.PHONY: lint-$1
lint: lint-$1
lint-$1: $2
$2: $(LINTERS)
endef

# $(call clang-tidy,NAME,SOURCES,CONFIGURATION,NAME_OF_FLAGS,FIRST), with the last two as in `compile`.
clang-tidy = $(call lint-group,$1,$(2:%=$(LINT)/%.tidy))$(eval $(clang-tidy-rules))

define clang-tidy-rules
$(2:%=$(LINT)/%.tidy): $(LINT)/%.tidy: % $3 | $5
	@mkdir -p $$(@D) && $$(CC) $$($4) -MM -MP -MT $$@ -MF $$@.d $$<
	@echo clang-tidy $$<
	@clang-tidy --quiet --config-file=$(strip $3) $$< -- $$($4) -fno-caret-diagnostics
	@touch $$@
include $(wildcard $(2:%=$(LINT)/%.tidy.d))
endef

# $(call shellcheck,NAME,SCRIPTS)
shellcheck = $(call lint-group,$1,$(2:%=$(LINT)/%.shellcheck))

$(LINT)/%.shellcheck: %
	shellcheck $<
	$(PASSED)
