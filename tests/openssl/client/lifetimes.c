/* SPDX-License-Identifier: BSD-2-Clause */
/* Processes, keys and contexts that come and go. */
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <openssl/decoder.h>

#include "client.h"

/* KEY: a parent, its child and its grandchild each sign before and after they fork. */
void forks(char **arguments)
{
	EVP_PKEY *key = read_key(arguments[0]);
	size_t depth = 0;
	pid_t child = 0;
	int status = 0;

	do
		sign_and_print(key, 0);
	while (depth++ < 2 && (child = fork()) == 0);
	sign_and_print(key, depth);
	CHECK(child >= 0 && (child == 0 || waitpid(child, &status, 0) == child) && status == 0);
	EVP_PKEY_free(key);
}

static void generate_and_print(size_t count)
{
	for (size_t i = 0; i < count; i++) {
		EVP_PKEY *key = EVP_PKEY_Q_keygen(NULL, NULL, "EC", "P-192");
		unsigned char *encoded = NULL;
		int size = i2d_PrivateKey(key, &encoded);

		CHECK(size > 0);
		print_hex(encoded, (size_t)size);
		OPENSSL_free(encoded);
		EVP_PKEY_free(key);
	}
}

/* BEFORE AFTER: generates keys without a pause, forks, and goes on in both processes. */
void key_stream(char **arguments)
{
	int status = 0;

	generate_and_print(number(arguments[0]));

	pid_t child = fork();

	CHECK(child >= 0 && (child == 0 || waitpid(child, &status, 0) == child) && status == 0);
	generate_and_print(number(arguments[1]));
}

/* Prints how many threads the configuration alone has left the process with. */
void threads(char **arguments)
{
	printf("%zu\n", count_entries("/proc/self/task"));
}

/* KEYS COUNT STRIDE: holds COUNT keys, each ready to sign, and signs with every STRIDEth. */
void many_keys(char **arguments)
{
	BIO *file = BIO_new_file(arguments[0], "r");
	size_t count = number(arguments[1]);
	size_t descriptors = count_descriptors();
	EVP_PKEY_CTX **signers = OPENSSL_zalloc(count * sizeof(void *));
	EVP_PKEY *key = NULL;
	OSSL_DECODER_CTX *decoder = OSSL_DECODER_CTX_new_for_pkey(&key, "DER", "PrivateKeyInfo", "EC",
								  EVP_PKEY_KEYPAIR, NULL, NULL);

	CHECK(file && signers && decoder);
	for (size_t i = 0; i < count; i++) {
		CHECK(OSSL_DECODER_from_bio(decoder, file));
		signers[i] = EVP_PKEY_CTX_new(key, NULL);
		CHECK(signers[i] && EVP_PKEY_sign_init(signers[i]) == 1);
		EVP_PKEY_free(key);
		key = NULL;
	}
	CHECK(count_descriptors() == descriptors);
	for (size_t i = 0; i < count; i++) {
		if (i % number(arguments[2]) == 0)
			sign_and_print(EVP_PKEY_CTX_get0_pkey(signers[i]), i);
		EVP_PKEY_CTX_free(signers[i]);
	}
	OSSL_DECODER_CTX_free(decoder);
	OPENSSL_free(signers);
	BIO_free(file);
}

static void finish_and_print(EVP_MD_CTX *context, const char *ending, const char *whole)
{
	unsigned char signature[256];
	size_t size;

	CHECK(EVP_DigestSignFinal(context, NULL, &size) == 1 && size <= sizeof(signature));
	CHECK(EVP_DigestSignUpdate(context, ending, strlen(ending)) == 1);
	CHECK(EVP_DigestSignFinal(context, signature, &size) == 1);
	printf("%s ", whole);
	print_hex(signature, size);
}

/* KEY: signs with a context, with a copy that outlives it, and with that copy restarted. */
void contexts(char **arguments)
{
	EVP_PKEY *key = read_key(arguments[0]);
	EVP_MD_CTX *original = EVP_MD_CTX_new();
	EVP_MD_CTX *copy = EVP_MD_CTX_new();

	CHECK(EVP_DigestSignInit(original, NULL, EVP_sha512(), NULL, key) == 1);
	EVP_PKEY_free(key);
	CHECK(EVP_DigestSignUpdate(original, "1", 1) == 1);
	CHECK(EVP_MD_CTX_copy_ex(copy, original) == 1);
	finish_and_print(original, "0", "10");
	EVP_MD_CTX_free(original);
	finish_and_print(copy, "1", "11");
	CHECK(EVP_DigestSignInit(copy, NULL, NULL, NULL, NULL) == 1);
	finish_and_print(copy, "2", "2");
	EVP_MD_CTX_free(copy);
}
