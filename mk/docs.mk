# The parts of the manual that are generated.

# Man pages, from each program's --help. Those of eccp's commands come with eccp.1.

MAN1 := $(BUILD)/share/man/man1
MAN_PAGES := $(patsubst %,$(MAN1)/%.1,eccp eccp-sim eccp-sign-documents)
MAN_TOOLS := $(BUILD)/stamps/man-tools
PYTHON_SOURCE += userspace/man_pages.py

.PHONY: man
all: man
man: $(MAN_PAGES)

$(MAN_PAGES): $(MAN1)/%.1: $(BUILD)/bin/% userspace/man_pages.py | $(BUILD_TOOLS)
	JAVA_HOME=$(JDK) $(PYTHON) -m userspace.man_pages $< $(@D)

test-programs: $(MAN_TOOLS)

$(MAN_TOOLS): | $(CHECK_TOOLS)
	scripts/install-packages man-db
	@touch $@

# The record and register references are committed, and a test keeps them current.

.PHONY: references
references: | $(BUILD_TOOLS)
	$(PYTHON) -m gateware.references docs
