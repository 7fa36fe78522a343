# libeccp, its test programs and its linters.

$(call require,contract)

ECCP_H := $(BUILD)/include/eccp.h
ECCP_MESSAGES := $(GENERATED)/eccp_messages.inc
LIBECCP := $(BUILD)/lib/libeccp.so
LIBECCP_SONAME := libeccp.so.1
LIBECCP_SOURCES := $(wildcard userspace/libeccp/*.c userspace/libeccp/*/*.c)
LIBECCP_GENERATED := $(ECCP_H) $(ECCP_MESSAGES) $(RECORDS_H)
LIBECCP_CFLAGS := $(HOST_CFLAGS) $(CONTRACT_CFLAGS) -iquote userspace/libeccp \
	-DECCP_VERSION='"$(VERSION)"'

all: $(LIBECCP) $(BUILD)/lib/pkgconfig/eccp.pc

$(foreach build,$(C_BUILDS),$(call objects,$(build),userspace/libeccp/process/names.c)): debian/changelog

$(call generated,$(ECCP_H),$(STAMPS)/eccp-h.stamp)
$(STAMPS)/eccp-h.stamp: | $(BUILD_TOOLS)
	$(GENERATE) --stdout $(ECCP_H) userspace.libeccp.headers public

$(call generated,$(ECCP_MESSAGES),$(STAMPS)/eccp-messages.stamp)
$(STAMPS)/eccp-messages.stamp: | $(BUILD_TOOLS)
	$(GENERATE) --stdout $(ECCP_MESSAGES) userspace.libeccp.headers messages

$(call compile,$(LIBECCP_SOURCES),LIBECCP_CFLAGS,$(LIBECCP_GENERATED))

# The library's threads outlive a dlclose(), so it is never unloaded.
$(C_BUILDS:=/lib/$(LIBECCP_SONAME)): %/lib/$(LIBECCP_SONAME): $(call objects,%,$(LIBECCP_SOURCES)) \
		userspace/libeccp/libeccp.map
	$(LINK) -shared -lcrypto -Wl,--version-script=userspace/libeccp/libeccp.map \
		-Wl,-soname,$(LIBECCP_SONAME),-z,defs,-z,nodelete,-Bsymbolic-functions

$(LIBECCP): $(BUILD)/lib/$(LIBECCP_SONAME)
	ln -sf $(<F) $@

$(BUILD)/lib/pkgconfig/eccp.pc: userspace/libeccp/eccp.pc.in debian/changelog
	@mkdir -p $(@D)
	sed 's/@VERSION@/$(VERSION)/' $< > $@

# Its test programs, plain and under each sanitizer.

SCENARIO_SOURCES := $(wildcard tests/library/*.c)
CLIENT_SOURCE := tests/support/client.c
SCENARIO_CFLAGS := $(HOST_CFLAGS) -Wno-unused-parameter

test-programs: $(TEST_BUILDS:=/bin/scenarios) $(TEST_BUILDS:=/bin/client)

$(call compile,$(SCENARIO_SOURCES) $(CLIENT_SOURCE),SCENARIO_CFLAGS,$(ECCP_H))

%/bin/scenarios: $(call objects,%,$(SCENARIO_SOURCES)) %/lib/$(LIBECCP_SONAME)
	$(LINK) -lcrypto -Wl,-rpath,'$$ORIGIN/../lib'

%/bin/client: $(call objects,%,$(CLIENT_SOURCE)) %/lib/$(LIBECCP_SONAME)
	$(LINK) -Wl,-rpath,'$$ORIGIN/../lib'

# The cache of key tables alone: its tests need more keys than a simulated card has time for.
test-programs: $(BUILD)/tests/key_tables.so
$(BUILD)/tests/key_tables.so: $(call objects,$(BUILD),userspace/libeccp/algorithms/key_tables.c)
	$(LINK) -shared

# The two lowest layers, for what no caller can choose: HPKE's ephemeral key, or a hash's value.
ALGORITHM_OBJECTS := $(call objects,$(BUILD),$(wildcard userspace/libeccp/algorithms/*.c \
	userspace/libeccp/process/*.c))
EDDSA_FLIPS_SOURCE := tests/library/flips/eddsa.c

test-programs: $(BUILD)/tests/algorithms.so $(BUILD)/tests/eddsa-flips
$(BUILD)/tests/algorithms.so: $(ALGORITHM_OBJECTS)
	$(LINK) -shared -lcrypto -Wl,-z,defs,-Bsymbolic-functions

$(call compile,$(EDDSA_FLIPS_SOURCE),LIBECCP_CFLAGS,$(LIBECCP_GENERATED))
$(BUILD)/tests/eddsa-flips: $(call objects,$(BUILD),$(EDDSA_FLIPS_SOURCE)) $(ALGORITHM_OBJECTS)
	$(LINK) -lcrypto -Wl,--wrap=SHA512_Final,--wrap=ed25519_multiply_add,--wrap=eddsa_software_sign

$(call clang-tidy,userspace,$(LIBECCP_SOURCES) $(EDDSA_FLIPS_SOURCE),$(C_CHECKS),LIBECCP_CFLAGS,$(LIBECCP_GENERATED))
$(call clang-tidy,userspace,$(SCENARIO_SOURCES) $(CLIENT_SOURCE),$(C_CHECKS),SCENARIO_CFLAGS,$(ECCP_H))
