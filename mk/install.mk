# Installing without a package manager.

$(call require,driver sim)

DESTDIR ?=
PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib

.PHONY: install uninstall install-driver uninstall-driver

install uninstall: private export DESTDIR := $(DESTDIR)
install uninstall: private export PREFIX := $(PREFIX)
install uninstall: private export LIBDIR := $(LIBDIR)
install uninstall: private export MANIFEST := $(PREFIX)/share/eccp/installed-files

REFRESH_LIBRARY_CACHE = $(if $(DESTDIR),,[ "$$(id -u)" != 0 ] || /sbin/ldconfig)

install: all
	scripts/install $(BUILD) $(SIM_PROFILES)
	$(REFRESH_LIBRARY_CACHE)

uninstall:
	scripts/uninstall
	$(REFRESH_LIBRARY_CACHE)

# The module for one kernel. Its places are the kernel's and udev's, whatever PREFIX says.

KDIR_RELEASE = $(shell cut -d '"' -f 2 $(KDIR)/include/generated/utsrelease.h)
UDEV_RULE := /etc/udev/rules.d/60-eccp.rules

install-driver: driver
	install -D -m 644 -t "$(DESTDIR)/lib/modules/$(KDIR_RELEASE)/updates" $(DRIVER_SOURCE)/eccp.ko
	install -D -m 644 driver/60-eccp.rules "$(DESTDIR)$(UDEV_RULE)"
ifeq ($(DESTDIR),)
	scripts/device-group add
	depmod $(KDIR_RELEASE)
endif

uninstall-driver:
	set -e; for module in "$(DESTDIR)"/lib/modules/*/updates/eccp.ko; do \
		[ -e "$$module" ] || continue; \
		rm "$$module"; \
		$(if $(DESTDIR),,depmod "$$(echo "$$module" | cut -d / -f 4)";) \
	done
	rm -f "$(DESTDIR)$(UDEV_RULE)"
ifeq ($(DESTDIR),)
	scripts/device-group remove
endif
