# The OpenSSL engine and provider, and their tests.

ENGINE_FILE := lib/engines-3/eccp.so
PROVIDER_FILE := lib/ossl-modules/eccp.so
MODULE_CORE := $(wildcard openssl_engine/core/*.[ch]) openssl_engine/exports.map
COMPANION := $(wildcard $(addprefix openssl_engine/provider/,description.c provider.h stock.? x25519*))
MODULE_CFLAGS := $(HOST_CFLAGS) -Iopenssl_engine -Wno-unused-parameter -DOPENSSL_SUPPRESS_DEPRECATED
CONFIGURATIONS := $(patsubst openssl_engine/conf/%,$(BUILD)/share/eccp/%,$(wildcard openssl_engine/conf/*))

all: $(BUILD)/$(ENGINE_FILE) $(BUILD)/$(PROVIDER_FILE) $(CONFIGURATIONS)

$(CONFIGURATIONS): $(BUILD)/share/eccp/%: openssl_engine/conf/%
	install -D -m 644 $< $@

# Never unloaded: keys, wait contexts and error texts may outlive the engine or provider.
define link-module
@mkdir -p $(@D)
$(CC) $(MODULE_CFLAGS) $(CPPFLAGS) $(CFLAGS) $(SANITIZE) -shared -fPIC -o $@ \
	$(filter %.c %/$(LIBECCP_SONAME),$^) $(HOST_LDFLAGS) $(LDFLAGS) -lcrypto \
	-Wl,-z,defs,-z,nodelete,-rpath,'$$ORIGIN/..',--version-script=openssl_engine/exports.map
endef

%/$(ENGINE_FILE): $(wildcard openssl_engine/engine/*.[ch]) $(COMPANION) $(MODULE_CORE) \
		%/lib/$(LIBECCP_SONAME)
	$(link-module)

%/$(PROVIDER_FILE): $(wildcard openssl_engine/provider/*.[ch]) $(MODULE_CORE) %/lib/$(LIBECCP_SONAME)
	$(link-module)

# Debian's servers, unpacked: installing them would also enable their services.

SERVERS := $(BUILD)/servers
SERVER_TOOLS := $(BUILD)/stamps/server-tools

$(SERVER_TOOLS): | $(CHECK_TOOLS)
	scripts/install-packages curl liblua5.3-0 libopentracing-c-wrapper0 libpcre2-8-0 \
		libwrap0 openssh-client valgrind
	scripts/unpack-packages $(SERVERS) haproxy nginx nginx-common openssh-server
	@touch $@

# Test programs. They know OpenSSL alone, and meet eccp through openssl.cnf.

CLIENT_SOURCES := $(wildcard tests/openssl/client/*.c)

%/bin/openssl-client: $(CLIENT_SOURCES) tests/openssl/client/client.h | $(SERVER_TOOLS)
	@mkdir -p $(@D)
	$(CC) $(MODULE_CFLAGS) $(CPPFLAGS) $(CFLAGS) $(SANITIZE) -o $@ $(CLIENT_SOURCES) \
		$(HOST_LDFLAGS) $(LDFLAGS) -lcrypto

OPENSSL_TEST_FILES := lib/$(LIBECCP_SONAME) $(PROVIDER_FILE) bin/openssl-client
OPENSSL_TEST_PROGRAMS := $(SERVER_TOOLS) $(foreach build,plain asan, \
	$(addprefix $(BUILD)/tests/$(build)/,$(OPENSSL_TEST_FILES) $(ENGINE_FILE)))

test-programs: $(OPENSSL_TEST_PROGRAMS)
vm-programs: $(BUILD)/$(PROVIDER_FILE)

.PHONY: soak-openssl

# The same tests on later releases of OpenSSL, from conda-forge. Each gets its own build.

OPENSSL_RELEASES := 3.5 4.0

define openssl-release
$(BUILD)/openssl-$1/conda/bin/openssl:
	@command -v micromamba >/dev/null || { echo "OpenSSL $1 needs micromamba on PATH" >&2; exit 1; }
	micromamba create --quiet --yes --prefix $(abspath $(BUILD))/openssl-$1/conda \
		--override-channels --channel conda-forge openssl=$1

OPENSSL_$1_FILES := $(foreach build,plain asan,$(addprefix $(BUILD)/openssl-$1/$(build)/, \
	$(OPENSSL_TEST_FILES) $(if $(filter 3.%,$1),$(ENGINE_FILE))))
$$(OPENSSL_$1_FILES): | $(BUILD)/openssl-$1/conda/bin/openssl
$$(OPENSSL_$1_FILES): private CPPFLAGS += -isystem $(BUILD)/openssl-$1/conda/include
$$(OPENSSL_$1_FILES): private LDFLAGS += -L$(BUILD)/openssl-$1/conda/lib \
	-Wl,-rpath,$(abspath $(BUILD))/openssl-$1/conda/lib
$(BUILD)/openssl-$1/asan/%: SANITIZE := $(ASAN_FLAGS)

.PHONY: soak-openssl-$1
soak-openssl: soak-openssl-$1
soak-openssl-$1: sim-small $(ECCP) $$(OPENSSL_$1_FILES) | $(CHECK_TOOLS)
	OPENSSL_RELEASE=$1 $(PYTHON) -m pytest tests/openssl --ignore tests/openssl/servers $$(PYTEST_FLAGS)
endef

$(foreach release,$(OPENSSL_RELEASES),$(eval $(call openssl-release,$(release))))
soak: soak-openssl

# Linters.

OPENSSL_LINTS := $(addprefix lint-openssl/,$(wildcard openssl_engine/*/*.c) $(CLIENT_SOURCES))

.PHONY: lint-openssl $(OPENSSL_LINTS)
lint: lint-openssl
lint-openssl: $(OPENSSL_LINTS)
$(OPENSSL_LINTS): lint-openssl/%: $(ECCP_H) | $(SERVER_TOOLS)
	@clang-tidy --quiet --config-file=userspace/clang-tidy.yaml \
		--header-filter='(openssl_engine|tests)/' $* -- $(MODULE_CFLAGS) -fno-caret-diagnostics
