/* SPDX-License-Identifier: BSD-2-Clause */
/* What becomes of keys and nonces. */
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <openssl/bn.h>

#include "scenario.h"

#define STUCK_BYTE 0x5a

static enum { WORKING, STUCK, FAILING } generator;

/* These two take the place of the C library's, for libeccp too. */
ssize_t getrandom(void *buffer, size_t length, unsigned int flags)
{
	if (generator == FAILING) {
		errno = ENOSYS;
		return -1;
	}
	memset(buffer, STUCK_BYTE, length);
	return generator == STUCK ? (ssize_t)length : syscall(SYS_getrandom, buffer, length, flags);
}

int getentropy(void *buffer, size_t length)
{
	return getrandom(buffer, length, 0) == (ssize_t)length ? 0 : -1;
}

void stuck_generator(char **arguments)
{
	struct eccp_queue *queue = new_queue();

	generator = STUCK;
	for (size_t i = 0; i < 8; i++)
		submit_sign(queue, i);
	finish_signs(queue, 8);
	eccp_queue_free(queue);
}

void stuck_on_each_curve(char **arguments)
{
	uint8_t signature[ECCP_MAX_VALUE_SIZE];
	enum eccp_curve curve;

	generator = STUCK;
	for (size_t i = 0; (curve = eccp_curve_at(i)); i++)
		if (eccp_curve_has_op(curve, ECCP_OP_SIGN) && curve != ECCP_CURVE_ED25519)
			CHECK_OK(eccp_sign(curve, private_key, WIDTH, (const uint8_t *)"digest", 6,
					   signature, &(size_t){ sizeof(signature) }));
}

/* Takes a blob. The card's own generator is all that is left. */
void stuck_with_key_unit(char **arguments)
{
	struct eccp_key *key = wrapped_key(arguments[0]);
	uint8_t blobs[2][ECCP_MAX_BLOB_SIZE] = { 0 };
	uint8_t bytes[2][32];

	generator = STUCK;
	for (size_t i = 0; i < 3; i++)
		CHECK_OK(try_sign_with(key, 0));
	for (size_t i = 0; i < 2; i++) {
		CHECK_OK(eccp_generate_wrapped_key(CURVE, 0, blobs[i], &(size_t){ sizeof(blobs[i]) }));
		CHECK_OK(eccp_random(bytes[i], sizeof(bytes[i])));
	}
	CHECK(memcmp(blobs[0], blobs[1], sizeof(blobs[0])) != 0);
	CHECK(memcmp(bytes[0], bytes[1], sizeof(bytes[0])) != 0);
	eccp_key_free(key);
}

void failing_generator(char **arguments)
{
	generator = FAILING;
	CHECK_STATUS(try_sign(0), ECCP_ERR_NO_RANDOMNESS);
}

static bool corrupt_next_number;

/* Takes the place of OpenSSL's, through which a signature's halves reach libeccp. */
int BN_bn2binpad(const BIGNUM *a, unsigned char *to, int tolen)
{
	__typeof__(BN_bn2binpad) *real = dlsym(RTLD_NEXT, "BN_bn2binpad");
	int size = real(a, to, tolen);

	if (corrupt_next_number) {
		corrupt_next_number = false;
		to[0] ^= 1;
	}
	return size;
}

static int sign_deterministic(void)
{
	uint8_t signature[2 * WIDTH];

	return eccp_sign_deterministic(CURVE, ECCP_HASH_SHA256, private_key, WIDTH, NULL, 0,
				       signature, &(size_t){ sizeof(signature) });
}

void faulty_software(char **arguments)
{
	eccp_set_fallback(1);
	CHECK_OK(sign_deterministic());
	corrupt_next_number = true;
	CHECK_STATUS(sign_deterministic(), ECCP_ERR_SOFTWARE);
}

/* The test holds each secret inverted, so that a search finds no copy of its own. */
struct hidden {
	uint8_t inverted[WIDTH];
};

static struct hidden hidden_from_hex(const char *hex)
{
	struct hidden secret;

	for (size_t i = 0; i < WIDTH; i++)
		secret.inverted[i] =
			(uint8_t)~strtoul((char[]){ hex[2 * i], hex[2 * i + 1], '\0' }, NULL, 16);
	return secret;
}

static bool is_at(const struct hidden *secret, const volatile uint8_t *place)
{
	for (size_t i = 0; i < WIDTH; i++)
		if ((place[i] ^ secret->inverted[i]) != UINT8_MAX)
			return false;
	return true;
}

static bool is_in_memory(const struct hidden *secret)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	bool found = false;
	uint8_t *start = NULL;
	uint8_t *end = NULL;
	char access[5];

	CHECK(maps);
	while (fscanf(maps, "%p-%p %4s%*[^\n]", (void **)&start, (void **)&end, access) == 3)
		for (; access[1] == 'w' && start + WIDTH <= end; start++)
			found |= is_at(secret, start);
	fclose(maps);
	return found;
}

static void reveal(const struct hidden *secret, volatile uint8_t *bytes)
{
	for (size_t i = 0; i < WIDTH; i++)
		bytes[i] = (uint8_t)~secret->inverted[i];
}

/* Takes a key, its RFC 6979 nonce for the SHA-256 digest of zeros, and its secret with itself. */
void wiping(char **arguments)
{
	static const uint8_t digest[32];
	const struct hidden key = hidden_from_hex(arguments[0]);
	const struct hidden nonce = hidden_from_hex(arguments[1]);
	const struct hidden secret = hidden_from_hex(arguments[2]);
	struct eccp_queue *queue = new_queue();
	struct eccp_request *request = eccp_request_new();
	uint8_t point[1 + 2 * WIDTH];
	uint8_t bytes[WIDTH];

	reveal(&key, bytes);
	CHECK_OK(eccp_public_key(CURVE, bytes, WIDTH, point, &(size_t){ sizeof(point) }));
	CHECK_OK(eccp_prepare_sign_deterministic(request, CURVE, ECCP_HASH_SHA256, bytes, WIDTH,
						 digest, sizeof(digest)));
	CHECK_OK(eccp_ecdh(CURVE, bytes, WIDTH, point, sizeof(point), bytes, &(size_t){ WIDTH }));
	CHECK(is_at(&secret, bytes));
	explicit_bzero(bytes, sizeof(bytes));
	CHECK(!is_in_memory(&secret)); /* now, before later completions overwrite it */

	/* The prepared request still needs the key, which shows that the search can find it. */
	CHECK(is_in_memory(&key));
	CHECK_OK(eccp_submit(queue, &request, 1));
	CHECK_OK(eccp_request_status(reap_one(queue)));
	CHECK(!is_in_memory(&key));
	CHECK(!is_in_memory(&nonce));
	eccp_request_free(request);
	eccp_queue_free(queue);
}

/* Wipes our copy, which shows that the search can find one, and then finds no other. */
static void check_only_copy(const struct hidden *secret, uint8_t *bytes)
{
	CHECK(is_in_memory(secret));
	explicit_bzero(bytes, WIDTH);
	CHECK(!is_in_memory(secret));
}

/* Takes a key, which also serves as the start of a wrapping key and as a message. */
void key_unit_wiping(char **arguments)
{
	struct hidden secret = hidden_from_hex(arguments[0]);
	uint8_t bytes[ECCP_WRAPPING_KEY_SIZE] = { 0 };
	uint8_t output[ECCP_MAX_BLOB_SIZE];
	struct eccp_hashing *hashing = NULL;

	reveal(&secret, bytes);
	CHECK_OK(eccp_wrap_key(CURVE, 0, bytes, WIDTH, output, &(size_t){ sizeof(output) }));
	check_only_copy(&secret, bytes);

	reveal(&secret, bytes);
	CHECK_OK(eccp_wrapping_key_id(bytes, output));
	CHECK_OK(eccp_seal_wrapping_key((uint8_t[ECCP_OFFER_SIZE]){ 9 }, bytes, NULL, output));
	check_only_copy(&secret, bytes);

	reveal(&secret, bytes);
	CHECK_OK(eccp_hashing_new(&hashing, ECCP_HASH_SHA256));
	CHECK_OK(eccp_hashing_update(hashing, bytes, WIDTH));
	CHECK_OK(eccp_hashing_finish(hashing, output, eccp_digest_size(ECCP_HASH_SHA256)));
	check_only_copy(&secret, bytes);
	eccp_hashing_free(hashing);

	CHECK_OK(eccp_random(bytes, WIDTH));
	for (size_t i = 0; i < WIDTH; i++)
		secret.inverted[i] = (uint8_t)~((volatile uint8_t *)bytes)[i];
	check_only_copy(&secret, bytes);
}
