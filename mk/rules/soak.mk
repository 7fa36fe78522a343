# The soak takes hours, so it runs in parts. One that has passed runs again only when the product,
# its own tests, or a test module or a page of the manual that they read, change.

SOAK_SOURCES := Makefile requirements*.txt debian driver gateware jce_provider mk openssl_engine \
	scripts userspace tests/conftest.py tests/support

# $(call soak-part,NAME,TESTS,FIRST,COMMAND): adds `make soak-NAME` to `make soak`. It makes FIRST,
# and runs COMMAND, which is a pytest of the files in TESTS.
soak-part = $(eval $(soak-part-rules))

# Wycheproof's folder is among the words, so that a run without it does not stand for one with it.
define soak-part-rules
.PHONY: soak-$1
soak: soak-$1
soak-$1: $3 | $(CHECK_TOOLS)
	@scripts/run-once $(BUILD)/soak/$1 $(SOAK_SOURCES) $2 -- \
		WYCHEPROOF="$$$${WYCHEPROOF-}" $(strip $4) $$(PYTEST_FLAGS)
endef
