# C in user space: its flags, the builds that it comes in, and its objects.

CFLAGS ?= -O2 -g -D_FORTIFY_SOURCE=2 -fstack-protector-strong
HOST_CFLAGS := -std=c11 -D_GNU_SOURCE -pthread -I$(BUILD)/include \
	-Wall -Wextra -Wconversion -Wshadow -Wformat=2 -Wmissing-prototypes -Wvla
HOST_LDFLAGS := -pthread -Wl,-z,relro,-z,now

# A build is a folder with its own objects/, lib/ and bin/. Beside the product's, the tests have one
# for each sanitizer, and the soak two for each later release of OpenSSL.
OPENSSL_RELEASES := 3.5 4.0
TEST_BUILDS := $(addprefix $(BUILD)/tests/,plain asan tsan)
C_BUILDS := $(BUILD) $(TEST_BUILDS) \
	$(foreach build,plain asan,$(OPENSSL_RELEASES:%=$(BUILD)/openssl-%/$(build)))

ASAN_FLAGS := -O1 -U_FORTIFY_SOURCE -fsanitize=address,undefined -fno-sanitize-recover=all
$(addsuffix /%,$(filter %/asan,$(C_BUILDS))): private SANITIZE := $(ASAN_FLAGS)
$(BUILD)/tests/tsan/%: private SANITIZE := -O1 -U_FORTIFY_SOURCE -fsanitize=thread

# $(call objects,BUILD,SOURCES). In a pattern rule, BUILD may be %.
objects = $(addprefix $1/objects/,$(2:.c=.o))

# $(call compile,SOURCES,NAME_OF_FLAGS,FIRST): rules for their objects in every build. FIRST must
# exist before: packages and generated headers. The compiler reports the headers that it read.
compile = $(foreach build,$(C_BUILDS),$(eval $(call compile-in,$(build),$1,$2,$3)))

define compile-in
$(call objects,$1,$2): $1/objects/%.o: %.c | $4
	@mkdir -p $$(@D)
	$$(CC) $$($3) $$(CPPFLAGS) $$(CFLAGS) $$(SANITIZE) -fPIC -MMD -MP -c $$< -o $$@
include $(wildcard $(2:%.c=$1/objects/%.d))
endef

# In a recipe: links the prerequisites. Libraries and further flags follow it.
define LINK
@mkdir -p $(@D)
$(CC) $(CFLAGS) $(SANITIZE) -o $@ $(filter-out %.map,$^) $(HOST_LDFLAGS) $(LDFLAGS)
endef

# No rule makes a dependency file, and make need not search for one.
$(BUILD)/%.d: ;
