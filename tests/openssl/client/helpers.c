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

void show(const char *call, int result)
{
	printf("%s: %d, error %lx\n", call, result, ERR_peek_error());
	ERR_clear_error();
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

void show_texts(const EVP_PKEY *key)
{
	SHOW(EVP_PKEY_print_params_fp(stdout, key, 0, NULL));
	SHOW(EVP_PKEY_print_public_fp(stdout, key, 0, NULL));
	SHOW(EVP_PKEY_print_private_fp(stdout, key, 0, NULL));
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
	const EVP_MD *hash = EVP_PKEY_is_a(key, "ED25519") ? NULL : EVP_sha512();
	unsigned char signature[MAX_SIGNATURE_SIZE];
	size_t size = sizeof(signature);
	char text[32];

	snprintf(text, sizeof(text), "%zu", message);
	CHECK(EVP_DigestSignInit(context, NULL, hash, NULL, key) == 1);
	CHECK(EVP_DigestSign(context, signature, &size, (unsigned char *)text, strlen(text)) == 1);
	EVP_MD_CTX_free(context);
	printf("%s ", text);
	print_hex(signature, size);
}
