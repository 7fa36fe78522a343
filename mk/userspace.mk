# libeccp, its test programs and its linters, and the flags of all C in user space.

CFLAGS ?= -O2 -g -D_FORTIFY_SOURCE=2 -fstack-protector-strong
HOST_CFLAGS := -std=c11 -D_GNU_SOURCE -pthread -I$(BUILD)/include \
	-Wall -Wextra -Wconversion -Wshadow -Wformat=2 -Wmissing-prototypes -Wvla
HOST_LDFLAGS := -pthread -Wl,-z,relro,-z,now
CONTRACT_CFLAGS := -I$(GENERATED) -Idriver/uapi

ECCP_H := $(BUILD)/include/eccp.h
LIBECCP := $(BUILD)/lib/libeccp.so
LIBECCP_SONAME := libeccp.so.1
LIBECCP_SOURCES := $(wildcard userspace/libeccp/*.c)
LIBECCP_HEADERS := $(wildcard userspace/libeccp/*.h) $(wildcard driver/uapi/*.h) \
	$(ECCP_H) $(RECORDS_H) $(GENERATED)/eccp_messages.inc
LIBECCP_CFLAGS := $(HOST_CFLAGS) $(CONTRACT_CFLAGS) -DECCP_VERSION='"$(VERSION)"'
LIBECCP_GENERATOR := userspace/libeccp/headers.py $(CONTRACT_SOURCE)

lint-python: PYTHON_SOURCE += userspace/libeccp/headers.py

all: $(LIBECCP) $(BUILD)/lib/pkgconfig/eccp.pc

$(ECCP_H): userspace/libeccp/eccp.h.in $(LIBECCP_GENERATOR) | $(BUILD_TOOLS)
	@mkdir -p $(@D)
	$(PYTHON) -m userspace.libeccp.headers public > $@

$(GENERATED)/eccp_messages.inc: $(LIBECCP_GENERATOR) | $(BUILD_TOOLS)
	@mkdir -p $(@D)
	$(PYTHON) -m userspace.libeccp.headers messages > $@

# The library's threads outlive a dlclose(), so it is never unloaded.
%/$(LIBECCP_SONAME): $(LIBECCP_SOURCES) $(LIBECCP_HEADERS) userspace/libeccp/libeccp.map
	@mkdir -p $(@D)
	$(CC) $(LIBECCP_CFLAGS) $(CPPFLAGS) $(CFLAGS) $(SANITIZE) -shared -fPIC -o $@ \
		$(LIBECCP_SOURCES) $(HOST_LDFLAGS) $(LDFLAGS) -lcrypto \
		-Wl,-soname,$(LIBECCP_SONAME),-z,defs,-z,nodelete,-Bsymbolic-functions \
		-Wl,--version-script=userspace/libeccp/libeccp.map

$(LIBECCP): $(BUILD)/lib/$(LIBECCP_SONAME)
	ln -sf $(<F) $@

$(BUILD)/lib/pkgconfig/eccp.pc: userspace/libeccp/eccp.pc.in Makefile
	@mkdir -p $(@D)
	sed 's/@VERSION@/$(VERSION)/' $< > $@

# The library and its test programs, plain and under each sanitizer.

TEST_BUILDS := $(addprefix $(BUILD)/tests/,plain asan tsan)
SCENARIO_SOURCES := $(wildcard tests/library/*.c)
CLIENT_SOURCE := tests/support/client.c
SCENARIO_CFLAGS := $(HOST_CFLAGS) -Wno-unused-parameter

ASAN_FLAGS := -O1 -U_FORTIFY_SOURCE -fsanitize=address,undefined -fno-sanitize-recover=all
$(BUILD)/tests/asan/%: SANITIZE := $(ASAN_FLAGS)
$(BUILD)/tests/tsan/%: SANITIZE := -O1 -U_FORTIFY_SOURCE -fsanitize=thread

test-programs: $(TEST_BUILDS:=/lib/$(LIBECCP_SONAME)) $(TEST_BUILDS:=/bin/scenarios) \
	$(TEST_BUILDS:=/bin/client)

%/bin/scenarios: $(SCENARIO_SOURCES) tests/library/scenario.h %/lib/$(LIBECCP_SONAME)
	@mkdir -p $(@D)
	$(CC) $(SCENARIO_CFLAGS) $(CFLAGS) $(SANITIZE) -o $@ $(filter-out %.h,$^) \
		$(HOST_LDFLAGS) -lcrypto -Wl,-rpath,'$$ORIGIN/../lib'

%/bin/client: $(CLIENT_SOURCE) %/lib/$(LIBECCP_SONAME)
	@mkdir -p $(@D)
	$(CC) $(SCENARIO_CFLAGS) $(CFLAGS) $(SANITIZE) -o $@ $^ \
		$(HOST_LDFLAGS) -Wl,-rpath,'$$ORIGIN/../lib'

USERSPACE_LINTS := $(addprefix lint-userspace/,$(LIBECCP_SOURCES) $(SCENARIO_SOURCES) $(CLIENT_SOURCE))

.PHONY: lint-userspace $(USERSPACE_LINTS)
lint: lint-userspace
lint-userspace: $(USERSPACE_LINTS)
$(USERSPACE_LINTS): lint-userspace/%: $(LIBECCP_HEADERS) | $(CHECK_TOOLS)
	@clang-tidy --quiet --config-file=userspace/clang-tidy.yaml $* -- \
		$(if $(filter tests/%,$*),$(SCENARIO_CFLAGS),$(LIBECCP_CFLAGS)) -fno-caret-diagnostics
