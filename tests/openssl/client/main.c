/* SPDX-License-Identifier: BSD-2-Clause */
#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include <openssl/err.h>
#include <openssl/pem.h>

#include "client.h"

void fail(const char *what, const char *file, int line)
{
	fprintf(stderr, "%s:%d: false: %s\n", file, line, what);
	ERR_print_errors_fp(stderr);
	_Exit(EXIT_FAILURE);
}

size_t number(const char *word)
{
	return strtoul(word, NULL, 10);
}

void print_hex(const unsigned char *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		printf("%02x", bytes[i]);
	putchar('\n');
}

size_t count_entries(const char *path)
{
	DIR *folder = opendir(path);
	const struct dirent *entry;
	size_t count = 0;

	CHECK(folder);
	while ((entry = readdir(folder)))
		count += entry->d_name[0] != '.';
	closedir(folder);
	return count;
}

size_t count_descriptors(void)
{
	return count_entries("/proc/self/fd");
}

EVP_PKEY *read_key(const char *path)
{
	BIO *file = BIO_new_file(path, "r");
	EVP_PKEY *key = PEM_read_bio_PrivateKey(file, NULL, NULL, NULL);

	CHECK(key);
	BIO_free(file);
	return key;
}

void sign_and_print(EVP_PKEY *key, size_t message)
{
	EVP_MD_CTX *context = EVP_MD_CTX_new();
	unsigned char signature[256];
	size_t size = sizeof(signature);
	char text[32];

	snprintf(text, sizeof(text), "%zu", message);
	CHECK(EVP_DigestSignInit(context, NULL, EVP_sha512(), NULL, key) == 1);
	CHECK(EVP_DigestSign(context, signature, &size, (unsigned char *)text, strlen(text)) == 1);
	EVP_MD_CTX_free(context);
	printf("%s ", text);
	print_hex(signature, size);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		scenario *run;
	} scenarios[] = {
		{ "crowd", crowd },	    { "abandon", abandon },	{ "unpausable", unpausable },
		{ "forks", forks },	    { "many_keys", many_keys }, { "contexts", contexts },
		{ "odd_calls", odd_calls }, { "measure", measure },	{ "x25519", x25519 },
		{ "threads", threads },	    { "inherited_context", inherited_context },
		{ "key_checks", key_checks }, { "own_library", own_library },
	};

	setvbuf(stdout, NULL, _IOLBF, 0);
	CHECK(OPENSSL_init_crypto(OPENSSL_INIT_LOAD_CONFIG, NULL));
	for (size_t i = 0; argc > 1 && i < sizeof(scenarios) / sizeof(scenarios[0]); i++) {
		if (strcmp(argv[1], scenarios[i].name) == 0) {
			scenarios[i].run(argv + 2);
			return EXIT_SUCCESS;
		}
	}
	fail("the scenario is known", __FILE__, __LINE__);
}
