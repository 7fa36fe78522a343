/* SPDX-License-Identifier: BSD-2-Clause */
#include <stdio.h>
#include <string.h>

#include <crypto_mb/ed25519.h>

#include "batch.h"
#include "families.h"

#define MESSAGE_BYTES 130 /* as in `eccp speed` */

/* The library takes each key, and each half of a signature, as a pointer to its 32 bytes. */
typedef int8u string[32];

#define POINTERS(array) \
	{ (array), (array) + 1, (array) + 2, (array) + 3, (array) + 4, (array) + 5, (array) + 6, (array) + 7 }
#define INPUTS(array) ((const string *const[])POINTERS((const string *)(array)))
#define OUTPUTS(array) ((string *[])POINTERS(array))

struct batch {
	string key[LANES];
	int8u message[LANES][MESSAGE_BYTES];
	int32u message_size[LANES];
	/* Results. */
	string public_key[LANES], r[LANES], s[LANES];
};

static mbx_status keygen(void *batch)
{
	struct batch *b = batch;

	return mbx_ed25519_public_key_mb8(OUTPUTS(b->public_key), INPUTS(b->key));
}

static mbx_status sign(void *batch)
{
	struct batch *b = batch;

	return mbx_ed25519_sign_mb8(OUTPUTS(b->r), OUTPUTS(b->s), STRINGS(b->message),
				    b->message_size, INPUTS(b->key), INPUTS(b->public_key));
}

static mbx_status verify(void *batch)
{
	struct batch *b = batch;

	return mbx_ed25519_verify_mb8(INPUTS(b->r), INPUTS(b->s), STRINGS(b->message),
				      b->message_size, INPUTS(b->public_key));
}

/* The signature depends on the public key, so this checks both. */
static void check(const struct batch *batch, size_t lane)
{
	EVP_PKEY *pair =
		EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, NULL, batch->key[lane], sizeof(string));
	EVP_MD_CTX *context = EVP_MD_CTX_new();
	string halves[2];
	size_t size = sizeof(halves);

	must(pair && context && EVP_DigestSignInit(context, NULL, NULL, NULL, pair) > 0 &&
		     EVP_DigestSign(context, (int8u *)halves, &size, batch->message[lane],
				    MESSAGE_BYTES) > 0,
	     "OpenSSL made no signature");
	must(memcmp(halves[0], batch->r[lane], sizeof(string)) == 0 &&
		     memcmp(halves[1], batch->s[lane], sizeof(string)) == 0,
	     "a signature differs from OpenSSL's");
	EVP_MD_CTX_free(context);
	EVP_PKEY_free(pair);
}

void measure_ed25519(void)
{
	struct batch batch = { 0 };

	FOR_EACH_LANE(lane) {
		memset(batch.key[lane], (int)lane + 1, sizeof(string));
		batch.message_size[lane] = MESSAGE_BYTES;
	}
	begin_rates("Ed25519");
	/* Each of these takes the results of the one before. */
	printf("\"keygen\": %.0f, ", best_rate(keygen, &batch));
	printf("\"sign\": %.0f, ", best_rate(sign, &batch));
	printf("\"verify\": %.0f}", best_rate(verify, &batch));
	FOR_EACH_LANE(lane)
		check(&batch, lane);
}
