# The parts of the manual that are generated.

$(call require,java)

# Man pages, from each program's --help. Those of eccp's commands come with eccp.1.

MAN1 := $(BUILD)/share/man/man1
MAN_PAGES := $(patsubst %,$(MAN1)/%.1,eccp eccp-sim eccp-sign-documents eccp-verify-documents)
MAN_TOOLS := $(BUILD)/stamps/man-tools

.PHONY: man
all: man
man: $(MAN_PAGES)

$(MAN_PAGES): $(MAN1)/%.1: $(BUILD)/bin/% | $(BUILD_TOOLS)
	JAVA_HOME=$(JDK) $(GENERATE) userspace.man_pages $< $(@D)

test-programs: $(MAN_TOOLS)

$(MAN_TOOLS): | $(CHECK_TOOLS)
	scripts/install-packages man-db
	@touch $@

# The record and register references are committed, and a test keeps them current.

.PHONY: references
references: | $(BUILD_TOOLS)
	$(PYTHON) -m gateware.references docs
