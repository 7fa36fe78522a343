/* SPDX-License-Identifier: BSD-2-Clause */
/* The NIST curves and X25519. */
#include <stdio.h>
#include <string.h>

#include <crypto_mb/ec_nistp256.h>
#include <crypto_mb/ec_nistp384.h>
#include <crypto_mb/ec_nistp521.h>
#include <crypto_mb/x25519.h>
#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/sha.h>

#include "batch.h"
#include "families.h"

#define MAX_WORDS 9
#define MAX_BYTES (MAX_WORDS * sizeof(int64u))
#define X25519_BYTES 32

struct curve {
	const char *name;
	__typeof__(mbx_nistp256_ecdsa_sign_mb8) *sign; /* NULL on X25519, like the others */
	__typeof__(mbx_nistp256_ecdsa_verify_mb8) *verify;
	__typeof__(mbx_nistp256_ecpublic_key_mb8) *keygen;
	__typeof__(mbx_nistp256_ecdh_mb8) *ecdh;
};

#define NIST(bits)                                                                            \
	{ "P-" #bits, mbx_nistp##bits##_ecdsa_sign_mb8, mbx_nistp##bits##_ecdsa_verify_mb8, \
	  mbx_nistp##bits##_ecpublic_key_mb8, mbx_nistp##bits##_ecdh_mb8 }

static const struct curve curves[] = {
	NIST(256), NIST(384), NIST(521), { .name = "X25519" },
};

#define FOR_EACH_CURVE(curve) \
	for (const struct curve *(curve) = curves; (curve) < curves + sizeof(curves) / sizeof(*curves); (curve)++)

/* Each lane has a key of its own. Its peer, and its nonce, are the next lane's key. */
struct batch {
	const struct curve *curve;
	size_t size;
	EVP_PKEY *pair[LANES];
	int64u key[LANES][MAX_WORDS], x[LANES][MAX_WORDS], y[LANES][MAX_WORDS];
	int64u nonce[LANES][MAX_WORDS], peer_x[LANES][MAX_WORDS], peer_y[LANES][MAX_WORDS];
	int8u digest[LANES][MAX_BYTES];
	/* Results. */
	int8u r[LANES][MAX_BYTES], s[LANES][MAX_BYTES], secret[LANES][MAX_BYTES];
	int64u made_x[LANES][MAX_WORDS], made_y[LANES][MAX_WORDS];
};

static void draw_key(struct batch *batch, size_t lane)
{
	const char *name = batch->curve->name;
	EVP_PKEY *pair = batch->curve->sign ? EVP_EC_gen(name) : EVP_PKEY_Q_keygen(NULL, NULL, name);

	must(pair, "OpenSSL made no key");
	batch->pair[lane] = pair;
	if (batch->curve->sign) {
		batch->size = ((size_t)EVP_PKEY_get_bits(pair) + 7) / 8;
		take_number(batch->key[lane], MAX_BYTES, pair, OSSL_PKEY_PARAM_PRIV_KEY);
		take_number(batch->x[lane], MAX_BYTES, pair, OSSL_PKEY_PARAM_EC_PUB_X);
		take_number(batch->y[lane], MAX_BYTES, pair, OSSL_PKEY_PARAM_EC_PUB_Y);
		return;
	}
	batch->size = X25519_BYTES;
	must(EVP_PKEY_get_raw_private_key(pair, (int8u *)batch->key[lane], &batch->size) &&
		     EVP_PKEY_get_raw_public_key(pair, (int8u *)batch->x[lane], &batch->size),
	     "OpenSSL withholds a key");
}

static size_t next(size_t lane)
{
	return (lane + 1) % LANES;
}

static void draw(struct batch *batch)
{
	FOR_EACH_LANE(lane)
		draw_key(batch, lane);
	FOR_EACH_LANE(lane) {
		memcpy(batch->nonce[lane], batch->key[next(lane)], MAX_BYTES);
		memcpy(batch->peer_x[lane], batch->x[next(lane)], MAX_BYTES);
		memcpy(batch->peer_y[lane], batch->y[next(lane)], MAX_BYTES);
		memset(batch->digest[lane] + batch->size - SHA256_DIGEST_LENGTH, (int)lane + 1,
		       SHA256_DIGEST_LENGTH);
	}
}

static mbx_status sign(void *batch)
{
	struct batch *b = batch;

	return b->curve->sign(NEW_STRINGS(b->r), NEW_STRINGS(b->s), STRINGS(b->digest),
			      NUMBERS(b->nonce), NUMBERS(b->key), NULL);
}

static mbx_status verify(void *batch)
{
	struct batch *b = batch;

	return b->curve->verify(STRINGS(b->r), STRINGS(b->s), STRINGS(b->digest), NUMBERS(b->x),
				NUMBERS(b->y), NULL, NULL);
}

static mbx_status keygen(void *batch)
{
	struct batch *b = batch;

	if (b->curve->keygen)
		return b->curve->keygen(NEW_NUMBERS(b->made_x), NEW_NUMBERS(b->made_y), NULL,
					NUMBERS(b->key), NULL);
	return mbx_x25519_public_key_mb8(NEW_STRINGS((int8u(*)[MAX_BYTES])b->made_x),
					 STRINGS((int8u(*)[MAX_BYTES])b->key));
}

static mbx_status ecdh(void *batch)
{
	struct batch *b = batch;

	if (b->curve->ecdh)
		return b->curve->ecdh(NEW_STRINGS(b->secret), NUMBERS(b->key), NUMBERS(b->peer_x),
				      NUMBERS(b->peer_y), NULL, NULL);
	return mbx_x25519_mb8(NEW_STRINGS(b->secret), STRINGS((int8u(*)[MAX_BYTES])b->key),
			      STRINGS((int8u(*)[MAX_BYTES])b->peer_x));
}

static bool signature_is_right(const struct batch *batch, size_t lane, EVP_PKEY_CTX *context)
{
	ECDSA_SIG *signature = ECDSA_SIG_new();
	unsigned char *der = NULL;
	int size = (int)batch->size;

	must(signature && ECDSA_SIG_set0(signature, BN_bin2bn(batch->r[lane], size, NULL),
					 BN_bin2bn(batch->s[lane], size, NULL)),
	     "out of memory");

	int der_size = i2d_ECDSA_SIG(signature, &der);
	const int8u *digest = batch->digest[lane] + size - SHA256_DIGEST_LENGTH;
	bool right = der_size > 0 && EVP_PKEY_verify_init(context) > 0 &&
		     EVP_PKEY_verify(context, der, (size_t)der_size, digest, SHA256_DIGEST_LENGTH) == 1;

	OPENSSL_free(der);
	ECDSA_SIG_free(signature);
	return right;
}

static bool secret_is_right(const struct batch *batch, size_t lane, EVP_PKEY_CTX *context)
{
	unsigned char secret[MAX_BYTES];
	size_t size = sizeof(secret);

	return EVP_PKEY_derive_init(context) > 0 &&
	       EVP_PKEY_derive_set_peer(context, batch->pair[next(lane)]) > 0 &&
	       EVP_PKEY_derive(context, secret, &size) > 0 &&
	       memcmp(secret, batch->secret[lane], size) == 0;
}

static void check(const struct batch *batch)
{
	must(memcmp(batch->made_x, batch->x, sizeof(batch->x)) == 0 &&
		     memcmp(batch->made_y, batch->y, sizeof(batch->y)) == 0,
	     "a public key differs from OpenSSL's");
	FOR_EACH_LANE(lane) {
		EVP_PKEY_CTX *context = EVP_PKEY_CTX_new(batch->pair[lane], NULL);

		must(secret_is_right(batch, lane, context), "a secret differs from OpenSSL's");
		must(!batch->curve->sign || signature_is_right(batch, lane, context),
		     "OpenSSL rejects a signature");
		EVP_PKEY_CTX_free(context);
	}
}

static void measure(const struct curve *curve)
{
	struct batch batch = { .curve = curve };

	draw(&batch);
	begin_rates(curve->name);
	if (curve->sign) {
		printf("\"sign\": %.0f, ", best_rate(sign, &batch));
		printf("\"verify\": %.0f, ", best_rate(verify, &batch));
	}
	printf("\"keygen\": %.0f, ", best_rate(keygen, &batch));
	printf("\"ecdh\": %.0f}", best_rate(ecdh, &batch));
	check(&batch);
	FOR_EACH_LANE(lane)
		EVP_PKEY_free(batch.pair[lane]);
}

void measure_curves(void)
{
	FOR_EACH_CURVE(curve)
		measure(curve);
}
