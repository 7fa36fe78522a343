/* SPDX-License-Identifier: BSD-2-Clause */
/* Fallback, and opening a blob, in a process that runs out of memory. */
#include <errno.h>
#include <stdlib.h>

#include <openssl/crypto.h>

#include "scenario.h"

#define NEVER SIZE_MAX

static size_t allocations_left = NEVER;
static bool only_one_fails, has_failed;

static bool may_allocate(void)
{
	if (allocations_left > 0) {
		allocations_left--;
		return true;
	}
	has_failed = true;
	errno = ENOMEM;
	if (only_one_fails)
		allocations_left = NEVER;
	return false;
}

static void *allocate(size_t size, const char *file, int line)
{
	return may_allocate() ? malloc(size) : NULL;
}

static void *reallocate(void *old, size_t size, const char *file, int line)
{
	return may_allocate() ? realloc(old, size) : NULL;
}

static void release(void *memory, const char *file, int line)
{
	free(memory);
}

static uint8_t point[1 + 2 * WIDTH], signature[2 * WIDTH];
static const uint8_t digest[WIDTH] = { 1 };

static int verify(void)
{
	return eccp_verify(CURVE, point, sizeof(point), digest, WIDTH, signature, sizeof(signature));
}

static int agree(void)
{
	uint8_t secret[WIDTH];

	return eccp_ecdh(CURVE, private_key, WIDTH, point, sizeof(point), secret,
			 &(size_t){ sizeof(secret) });
}

/* Fallback keeps the last point. After this one, the next is converted and checked again. */
static void use_a_bad_point(void)
{
	point[WIDTH] ^= 1;
	CHECK_STATUS(verify(), ECCP_ERR_BAD_POINT);
	CHECK_STATUS(verify(), ECCP_ERR_BAD_POINT);
	point[WIDTH] ^= 1;
}

/* Lets each allocation be the first to fail. No such failure may be blamed on the operands. */
static void starve(int (*operation)(void))
{
	size_t failures = 0;

	CHECK_OK(operation());
	has_failed = true;
	for (size_t granted = 0; has_failed; granted++) {
		use_a_bad_point();
		has_failed = false;
		allocations_left = granted;

		int status = operation();

		allocations_left = NEVER;
		if (status != ECCP_OK) {
			CHECK_STATUS(status, ECCP_ERR_SOFTWARE);
			failures++;
		}
	}
	CHECK(failures > 0);
}

static uint8_t blob[ECCP_MAX_BLOB_SIZE];
static size_t blob_size;

static int open_blob(void)
{
	struct eccp_key *key = NULL;
	int status = eccp_key_new_wrapped(&key, blob, blob_size);

	eccp_key_free(key);
	return status;
}

static void starve_all(int (*const *operations)(void))
{
	CHECK(CRYPTO_set_mem_functions(allocate, reallocate, release));
	eccp_set_fallback(1);
	CHECK_OK(eccp_public_key(CURVE, private_key, WIDTH, point, &(size_t){ sizeof(point) }));
	CHECK_OK(eccp_sign(CURVE, private_key, WIDTH, digest, WIDTH, signature,
			   &(size_t){ sizeof(signature) }));
	for (int round = 0; round < 2; round++) {
		only_one_fails = round;
		for (size_t i = 0; operations[i]; i++)
			starve(operations[i]);
	}
}

void out_of_memory(char **arguments)
{
	starve_all((int (*const[])(void)){ verify, agree, NULL });
}

/* Takes a blob. */
void blob_out_of_memory(char **arguments)
{
	blob_size = from_hex(blob, sizeof(blob), arguments[0]);
	starve_all((int (*const[])(void)){ open_blob, NULL });
}

static int sign_with_new_rsa_key(void)
{
	uint8_t block[256] = { 0, 1 };

	return eccp_sign(ECCP_CURVE_RSA2048, blob, blob_size, block, sizeof(block), block,
			 &(size_t){ sizeof(block) });
}

/* Takes a private key. */
void rsa_out_of_memory(char **arguments)
{
	blob_size = from_hex(blob, sizeof(blob), arguments[0]);
	starve_all((int (*const[])(void)){ sign_with_new_rsa_key, NULL });
}

static int sign_and_verify_ed25519(void)
{
	static const uint8_t seed[32];
	const enum eccp_curve curve = ECCP_CURVE_ED25519;
	uint8_t key[32];
	uint8_t pair[64];
	int status = eccp_public_key(curve, seed, sizeof(seed), key, &(size_t){ sizeof(key) });

	if (status == ECCP_OK)
		status = eccp_sign(curve, seed, sizeof(seed), NULL, 0, pair, &(size_t){ sizeof(pair) });
	return status == ECCP_OK ? eccp_verify(curve, key, sizeof(key), NULL, 0, pair, sizeof(pair)) : status;
}

void ed25519_out_of_memory(char **arguments)
{
	starve_all((int (*const[])(void)){ sign_and_verify_ed25519, NULL });
}
