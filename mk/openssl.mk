# The OpenSSL engine and provider, their tests, demonstration and benchmark.

ENGINE_FILE := lib/engines-3/eccp.so
PROVIDER_FILE := lib/ossl-modules/eccp.so
MODULE_CORE := $(wildcard openssl_engine/core/*.[ch]) openssl_engine/exports.map
MODULE_CFLAGS := $(HOST_CFLAGS) -Iopenssl_engine -Wno-unused-parameter -DOPENSSL_SUPPRESS_DEPRECATED

all: $(BUILD)/$(ENGINE_FILE) $(BUILD)/$(PROVIDER_FILE)

# Never unloaded: keys, wait contexts and error texts may outlive the engine or provider.
define link-module
@mkdir -p $(@D)
$(CC) $(MODULE_CFLAGS) $(CPPFLAGS) $(CFLAGS) $(SANITIZE) -shared -fPIC -o $@ \
	$(filter %.c %/$(LIBECCP_SONAME),$^) $(HOST_LDFLAGS) $(LDFLAGS) -lcrypto \
	-Wl,-z,defs,-z,nodelete,-rpath,'$$ORIGIN/..',--version-script=openssl_engine/exports.map
endef

%/$(ENGINE_FILE): $(wildcard openssl_engine/engine/*.[ch]) $(MODULE_CORE) %/lib/$(LIBECCP_SONAME)
	$(link-module)

%/$(PROVIDER_FILE): $(wildcard openssl_engine/provider/*.[ch]) $(MODULE_CORE) %/lib/$(LIBECCP_SONAME)
	$(link-module)
