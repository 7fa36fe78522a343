/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Makes an Ed25519 signature once for each bit that could flip in the host. It takes a seed, a
 * message, their public key and their signature. For each place it prints how many signatures were
 * withheld, right and wrong.
 *
 * The card's points are always the right ones, which is the hardest case: only S can show a flip.
 */
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/crypto.h>
#include <openssl/sha.h>

#include "algorithms/eddsa_software.h"
#include "algorithms/job.h"
#include "algorithms/scalar.h"
#include "eccp_checksum.h"

#define PLACES(X) \
	X(KEY) X(KEY_IN_JOB) X(REQUEST) X(COMPLETION) X(MESSAGE) X(HASH) X(FACTOR) X(SUM) X(PUBLIC_KEY)
#define ENUMERATOR(name) name,
#define TEXT(name) #name,

enum place { PLACES(ENUMERATOR) PLACE_COUNT };

static struct eccp_bytes seed, message, public_key, signature;
static uint8_t *message_copy;

/* Bits are numbered through all the moments at which a run passes their place. */
static enum place place;
static size_t bits_to_pass;
static bool has_flipped;

static void pass(enum place here, void *bytes, size_t size)
{
	if (here != place || has_flipped)
		return;
	has_flipped = bits_to_pass < 8 * size;
	if (has_flipped)
		((uint8_t *)bytes)[bits_to_pass / 8] ^= (uint8_t)(1 << bits_to_pass % 8);
	else
		bits_to_pass -= 8 * size;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names. */
__typeof__(SHA512_Final) __real_SHA512_Final, __wrap_SHA512_Final;
__typeof__(ed25519_multiply_add) __real_ed25519_multiply_add, __wrap_ed25519_multiply_add;
__typeof__(eddsa_software_sign) __real_eddsa_software_sign, __wrap_eddsa_software_sign;

int __wrap_SHA512_Final(uint8_t *digest, SHA512_CTX *context)
{
	int result = __real_SHA512_Final(digest, context);

	pass(HASH, digest, SHA512_DIGEST_LENGTH);
	if (message_copy)
		pass(MESSAGE, message_copy, message.size);
	return result;
}

void __wrap_ed25519_multiply_add(const struct curve *curve, uint8_t s[ED25519_BYTES],
				 const uint8_t r[ED25519_WIDE_BYTES], const uint8_t k[ED25519_WIDE_BYTES],
				 const uint8_t a[ED25519_WIDE_BYTES])
{
	pass(FACTOR, (void *)r, ED25519_WIDE_BYTES);
	pass(FACTOR, (void *)k, ED25519_WIDE_BYTES);
	pass(FACTOR, (void *)a, ED25519_WIDE_BYTES);
	__real_ed25519_multiply_add(curve, s, r, k, a);
	pass(SUM, s, ED25519_BYTES);
}

/* The flip lasts, since this is the public key that the thread remembers. */
int __wrap_eddsa_software_sign(const uint8_t own_seed[ED25519_BYTES], const uint8_t derived[ED25519_BYTES],
			       struct eccp_bytes own_message, uint8_t made[EDDSA_SIGNATURE_BYTES])
{
	pass(PUBLIC_KEY, (void *)derived, ED25519_BYTES);
	return __real_eddsa_software_sign(own_seed, derived, own_message, made);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static uint8_t *find_in_job(const struct job *job, const void *bytes, size_t size)
{
	uint8_t *found = memmem(job->procedure, malloc_usable_size(job->procedure), bytes, size);

	if (!found)
		abort();
	return found;
}

static int answer_and_conclude(struct job *job)
{
	const struct operation *operation = &job->operation;

	eccp_seal_request(operation->request, 1);
	copy_reversed(operation_result(operation, ECCP_OPERAND_POINT), public_key.data, ED25519_BYTES);
	copy_reversed(operation_result(operation, ECCP_OPERAND_R), signature.data, ED25519_BYTES);
	eccp_answer(operation->completion, operation->request, ECCP_RECORD_STATUS_OK,
		    operation->completion_size);
	pass(COMPLETION, operation->completion, operation->completion_size);
	return job_conclude(job);
}

enum outcome { WITHHELD, RIGHT, WRONG, OUTCOME_COUNT };

static enum outcome sign(int (*finish)(struct job *job))
{
	struct eccp_key key;
	struct job job = { 0 };
	uint8_t made[EDDSA_SIGNATURE_BYTES];

	message_copy = NULL;
	key_parse(&key, ECCP_CURVE_ED25519, seed, (struct eccp_bytes){ NULL, 0 });
	pass(KEY, key.eddsa, sizeof(key.eddsa));
	if (job_prepare(&job, ECCP_RECORD_OP_SIGN, &key, &message, 1) != ECCP_OK)
		abort();
	message_copy = find_in_job(&job, message.data, message.size);
	pass(MESSAGE, message_copy, message.size);
	pass(KEY_IN_JOB, find_in_job(&job, key.eddsa, sizeof(key.eddsa)), sizeof(key.eddsa));
	pass(REQUEST, job.operation.request + 1, job.operation.request_size - sizeof(struct eccp_header));

	int status = finish(&job);

	job_encode_result(&job, made);
	job_end(&job);
	if (status == ECCP_ERR_FAULT)
		return WITHHELD;
	return status == ECCP_OK && memcmp(made, signature.data, sizeof(made)) == 0 ? RIGHT : WRONG;
}

static void flip_each_bit(const char *name, int (*finish)(struct job *job))
{
	static const char *const places[] = { PLACES(TEXT) };

	for (place = 0; place < PLACE_COUNT; place++) {
		size_t counts[OUTCOME_COUNT] = { 0 };

		has_flipped = true;
		for (size_t bit = 0; has_flipped; bit++) {
			bits_to_pass = bit;
			has_flipped = false;
			counts[sign(finish)]++;
		}
		printf("%s %s %zu %zu %zu\n", name, places[place], counts[WITHHELD], counts[RIGHT],
		       counts[WRONG]);
	}
}

static struct eccp_bytes from_hex(const char *hex)
{
	long size = 0;
	const uint8_t *data = OPENSSL_hexstr2buf(hex, &size);

	return (struct eccp_bytes){ data, (size_t)size };
}

int main(int argc, char **argv)
{
	if (argc != 5)
		return EXIT_FAILURE;
	seed = from_hex(argv[1]);
	message = from_hex(argv[2]);
	public_key = from_hex(argv[3]);
	signature = from_hex(argv[4]);
	flip_each_bit("card", answer_and_conclude);
	flip_each_bit("software", job_fall_back);
	return EXIT_SUCCESS;
}
