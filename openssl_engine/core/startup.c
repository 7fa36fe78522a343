/* SPDX-License-Identifier: BSD-2-Clause */
#include "startup.h"

#include <link.h>
#include <string.h>

#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/provider.h>

#include "overwritten.h"

static bool holds(const struct dl_phdr_info *object, const void *address)
{
	for (size_t i = 0; i < object->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &object->dlpi_phdr[i];

		if (segment->p_type == PT_LOAD &&
		    (uintptr_t)address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz)
			return true;
	}
	return false;
}

/* A function's address may be that of a stub in the program; this table's is not. */
static int is_libcrypto_with(struct dl_phdr_info *object, size_t size, void *code)
{
	return holds(object, code) && holds(object, NCONF_default());
}

/* dladdr() would search all of libcrypto's symbols, in every program that starts. */
bool is_in_our_libcrypto(const void *code)
{
	return dl_iterate_phdr(is_libcrypto_with, (void *)code);
}

/* OpenSSL has no call that changes a line. True also if there is no such line. */
static bool rewrite(const CONF *file, const char *section, const char *key, const char *value)
{
	STACK_OF(CONF_VALUE) *lines = NCONF_get_section(file, section);

	for (int i = 0; i < sk_CONF_VALUE_num(lines); i++) {
		CONF_VALUE *line = sk_CONF_VALUE_value(lines, i);

		if (strcmp(line->name, key) == 0) {
			char *copy = OPENSSL_strdup(value);

			if (!copy)
				return false;
			OPENSSL_free(line->value);
			line->value = copy;
		}
	}
	return true;
}

/* `key` is a line of the default section, and names the section. */
static bool load_section(const CONF *file, const char *key)
{
	return CONF_modules_load(file, key, 0) > 0;
}

/* OpenSSL has just loaded `usual`. The system may have meant a section of another name. */
static bool load_systems_section(const CONF *file, const char *key, const char *usual)
{
	char *name = overwritten_value(key);
	bool is_done = !name || strcmp(name, usual) == 0 || !NCONF_get_section(file, name) ||
		       (rewrite(file, "default", "eccp_system_conf", name) &&
			load_section(file, "eccp_system_conf"));

	OPENSSL_free(name);
	return is_done;
}

/*
 * eccp stands in for the default provider, and for no other. On a system that activates no
 * provider, this fetch activates the default one, as the program's first would have.
 */
static bool system_uses_default_provider(OSSL_LIB_CTX *library)
{
	ERR_set_mark();

	EVP_SIGNATURE *ecdsa = EVP_SIGNATURE_fetch(library, "ECDSA", NULL);
	const char *name = ecdsa ? OSSL_PROVIDER_get0_name(EVP_SIGNATURE_get0_provider(ecdsa)) : "";
	bool is_default = strcmp(name, "default") == 0 || strcmp(name, "eccp") == 0;

	EVP_SIGNATURE_free(ecdsa);
	ERR_pop_to_mark();
	return is_default;
}

/* OpenSSL looks for this name, which its headers give to a function of another type. */
int startup(CONF_IMODULE *instance, const CONF *file) __asm__("OPENSSL_init");

int startup(CONF_IMODULE *instance, const CONF *file)
{
	if (!is_in_our_libcrypto(__builtin_return_address(0)))
		return 1;

	/* The line that called us is `eccp_provider.openssl_conf`, or the like. */
	const char *dot = strrchr(CONF_imodule_get_name(instance), '.');
	const char *usual = dot ? NCONF_get_string(file, NULL, dot + 1) : NULL;
	OSSL_LIB_CTX *library = NCONF_get0_libctx(file);

	/* The two lines that follow it are for the programs that have returned above. */
	if (!usual || !rewrite(file, usual, "providers.eccp", "eccp_nothing") ||
	    !rewrite(file, usual, "alg_section.eccp", "eccp_nothing") ||
	    !load_systems_section(file, dot + 1, usual))
		return 0;
	if (!system_uses_default_provider(library) || !startup_register(file, library))
		return 1;
	return load_section(file, "eccp_conf");
}
