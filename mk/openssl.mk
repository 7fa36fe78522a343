# The OpenSSL engine and provider, and their tests.

$(call require,cli userspace)

ENGINE_FILE := lib/engines-3/eccp.so
PROVIDER_FILE := lib/ossl-modules/eccp.so
MODULE_SOURCES := $(wildcard openssl_engine/*/*.c)
MODULE_CORE := $(wildcard openssl_engine/core/*.c)
COMPANION := $(wildcard $(addprefix openssl_engine/provider/,curve.c description.c encoder.c hash.c \
	host.c key.c operation.c stock.c wrapped.c thin_*.c ecx_*.c x25519_*.c ed25519_*.c rsa_*.c))
ENGINE_SOURCES := $(wildcard openssl_engine/engine/*.c) $(COMPANION) $(MODULE_CORE)
PROVIDER_SOURCES := $(wildcard openssl_engine/provider/*.c) $(MODULE_CORE)
MODULE_CFLAGS := $(HOST_CFLAGS) -Iopenssl_engine -Wno-unused-parameter -DOPENSSL_SUPPRESS_DEPRECATED
CONFIGURATIONS := $(patsubst openssl_engine/conf/%,$(BUILD)/share/eccp/%,$(wildcard openssl_engine/conf/*))

all: $(BUILD)/$(ENGINE_FILE) $(BUILD)/$(PROVIDER_FILE) $(CONFIGURATIONS)

# In the build tree, a configuration finds its module even if OpenSSL's variables are not set.
$(CONFIGURATIONS): $(BUILD)/share/eccp/%: openssl_engine/conf/%
	@mkdir -p $(@D)
	sed -e '/^\[default]/a OPENSSL_MODULES = "$(abspath $(BUILD)/$(dir $(PROVIDER_FILE)))"' \
		-e '/^\[default]/a OPENSSL_ENGINES = "$(abspath $(BUILD)/$(dir $(ENGINE_FILE)))"' $< >$@

# Each of those variables names one folder only, so ours also lead to the system's modules.
$(BUILD)/$(PROVIDER_FILE) $(BUILD)/$(ENGINE_FILE): | $(BUILD)/stamps/system-modules
$(BUILD)/stamps/system-modules: | $(BUILD_TOOLS)
	set -e; for folder in $(dir $(PROVIDER_FILE) $(ENGINE_FILE)); do \
		mkdir -p $(BUILD)/$$folder; \
		find "$$(pkg-config --variable=libdir libcrypto)/$${folder#lib/}" -name '*.so' \
			! -name eccp.so -exec ln -sf -t $(BUILD)/$$folder {} +; \
	done
	@touch $@

$(call compile,$(MODULE_SOURCES),MODULE_CFLAGS,$(ECCP_H))

# Never unloaded: keys, wait contexts and error texts may outlive the engine or provider.
MODULE_LDFLAGS = -shared -lcrypto \
	-Wl,-z,defs,-z,nodelete,-rpath,'$$ORIGIN/..',--version-script=openssl_engine/exports.map

%/$(ENGINE_FILE): $(call objects,%,$(ENGINE_SOURCES)) %/lib/$(LIBECCP_SONAME) openssl_engine/exports.map
	$(LINK) $(MODULE_LDFLAGS)

%/$(PROVIDER_FILE): $(call objects,%,$(PROVIDER_SOURCES)) %/lib/$(LIBECCP_SONAME) openssl_engine/exports.map
	$(LINK) $(MODULE_LDFLAGS)

# Debian's servers, unpacked: installing them would also enable their services.

SERVERS := $(BUILD)/servers
SERVER_TOOLS := $(BUILD)/stamps/server-tools

$(SERVER_TOOLS): | $(CHECK_TOOLS)
	scripts/install-packages curl liblua5.3-0 libopentracing-c-wrapper0 libpcre2-8-0 \
		libwrap0 openssh-client
	scripts/unpack-packages $(SERVERS) haproxy nginx nginx-common openssh-server
	@touch $@

# The other programs of docs/programs.md.

PROGRAMS := $(BUILD)/stamps/openssl-programs

$(PROGRAMS): | $(CHECK_TOOLS)
	scripts/install-packages libsystemd0 libwrap0 nodejs openssh-client python3-cryptography
	scripts/unpack-packages $(BUILD)/stunnel stunnel4
	@touch $@

# Test programs. They know OpenSSL alone, and meet eccp through openssl.cnf.

CLIENT_SOURCES := $(wildcard tests/openssl/client/*.c)

$(call compile,$(CLIENT_SOURCES),MODULE_CFLAGS,$(SERVER_TOOLS))
%/bin/openssl-client: $(call objects,%,$(CLIENT_SOURCES))
	$(LINK) -lcrypto

OPENSSL_TEST_FILES := lib/$(LIBECCP_SONAME) $(PROVIDER_FILE) bin/openssl-client
OPENSSL_TEST_PROGRAMS := $(SERVER_TOOLS) $(foreach build,plain asan, \
	$(addprefix $(BUILD)/tests/$(build)/,$(OPENSSL_TEST_FILES) $(ENGINE_FILE)))

test-programs: $(OPENSSL_TEST_PROGRAMS) $(PROGRAMS)
vm-programs: $(BUILD)/$(PROVIDER_FILE)

.PHONY: soak-openssl

# The same tests on the later releases that Debian has. Each gets its own build.

OPENSSL_PACKAGES_3.5 := openssl libssl-dev
OPENSSL_PACKAGES_4.0 := $(addsuffix /experimental,openssl openssl-provider-legacy libssl-dev libssl4)
MULTIARCH = $(shell $(CC) -print-multiarch)

define openssl-release
OPENSSL_$1 := $(abspath $(BUILD))/openssl-$1/stock/root/usr

$(BUILD)/openssl-$1/stock.stamp: scripts/unpack-trixie | $(CHECK_TOOLS)
	scripts/install-packages debian-archive-keyring patchelf
	$$< $$(basename $$@) usr/bin/openssl $$(OPENSSL_PACKAGES_$1)
	mkdir -p $$(@D)/plain/$(dir $(PROVIDER_FILE))
	ln -sf $$(OPENSSL_$1)/lib/$$(MULTIARCH)/ossl-modules/legacy.so $$(@D)/plain/$(dir $(PROVIDER_FILE))
	@touch $$@

OPENSSL_$1_FILES := $(foreach build,plain asan,$(addprefix $(BUILD)/openssl-$1/$(build)/, \
	$(OPENSSL_TEST_FILES) $(if $(filter 3.%,$1),$(ENGINE_FILE))))
OPENSSL_$1_OBJECTS := $(foreach build,plain asan,$(call objects,$(BUILD)/openssl-$1/$(build), \
	$(LIBECCP_SOURCES) $(MODULE_SOURCES) $(CLIENT_SOURCES)))
$$(OPENSSL_$1_OBJECTS): | $(BUILD)/openssl-$1/stock.stamp
$$(OPENSSL_$1_OBJECTS): private CPPFLAGS += -isystem $$(OPENSSL_$1)/include \
	-isystem $$(OPENSSL_$1)/include/$$(MULTIARCH)
# They are linked with the system's C library, and run on the later one that came with OpenSSL.
$$(OPENSSL_$1_FILES): private LDFLAGS += -L$$(OPENSSL_$1)/lib/$$(MULTIARCH) \
	-Wl,--allow-shlib-undefined,--disable-new-dtags,-rpath,$$(OPENSSL_$1)/lib/$$(MULTIARCH) \
	-Wl,--dynamic-linker,$$$$(patchelf --print-interpreter $$(OPENSSL_$1)/bin/openssl)

soak-openssl: soak-openssl-$1
$$(call soak-part,openssl-$1,tests/openssl,sim-small $(ECCP) $$(OPENSSL_$1_FILES), \
	OPENSSL_RELEASE=$1 $(PYTHON) -m pytest tests/openssl --ignore tests/openssl/servers)
endef

$(foreach release,$(OPENSSL_RELEASES),$(eval $(call openssl-release,$(release))))

# OpenSSL's own test recipes, from Debian's source package, with each module and without.

RECIPES := $(BUILD)/openssl-recipes
RECIPE_PROGRAMS := cmsapitest ecdsatest endecode_test endecoder_legacy_test evp_extra_test \
	evp_extra_test2 evp_pkey_dparams_test evp_pkey_provided_test evp_test ssl_test sslapitest \
	verify_extra_test x509_check_cert_pkey_test

$(RECIPES)/built: scripts/build-openssl-tests | $(CHECK_TOOLS)
	scripts/install-packages dpkg-dev perl
	$< $(RECIPES) $(RECIPE_PROGRAMS)
	@touch $@

soak-openssl: soak-openssl-recipes
$(call soak-part,openssl-recipes,tests/openssl, \
	sim-small $(ECCP) $(BUILD)/$(PROVIDER_FILE) $(BUILD)/$(ENGINE_FILE) $(RECIPES)/built, \
	$(PYTHON) -m pytest tests/openssl/recipes.py)

$(call clang-tidy,openssl,$(MODULE_SOURCES) $(CLIENT_SOURCES),$(C_CHECKS),MODULE_CFLAGS, \
	$(ECCP_H) $(SERVER_TOOLS))
