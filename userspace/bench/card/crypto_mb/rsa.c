/* SPDX-License-Identifier: BSD-2-Clause */
/* The private operation by the Chinese remainder theorem. The library neither blinds nor checks it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <crypto_mb/rsa.h>
#include <openssl/core_names.h>
#include <openssl/rsa.h>

#include "batch.h"
#include "families.h"

#define MAX_BYTES (4096 / 8)
#define PRIME_BYTES (MAX_BYTES / 2)

typedef int64u numbers[LANES][PRIME_BYTES / sizeof(int64u)];

/* Each lane has a copy of one key, and an input of its own. */
struct batch {
	int bits;
	const mbx_RSA_Method *method;
	int8u *scratch;
	numbers p, q, dp, dq, qinv;
	int8u input[LANES][MAX_BYTES], output[LANES][MAX_BYTES];
};

static void fill(struct batch *batch, size_t lane, const EVP_PKEY *pair)
{
	take_number(batch->p[lane], PRIME_BYTES, pair, OSSL_PKEY_PARAM_RSA_FACTOR1);
	take_number(batch->q[lane], PRIME_BYTES, pair, OSSL_PKEY_PARAM_RSA_FACTOR2);
	take_number(batch->dp[lane], PRIME_BYTES, pair, OSSL_PKEY_PARAM_RSA_EXPONENT1);
	take_number(batch->dq[lane], PRIME_BYTES, pair, OSSL_PKEY_PARAM_RSA_EXPONENT2);
	take_number(batch->qinv[lane], PRIME_BYTES, pair, OSSL_PKEY_PARAM_RSA_COEFFICIENT1);
	memset(batch->input[lane], (int)lane + 1, MAX_BYTES);
}

static mbx_status sign(void *batch)
{
	struct batch *b = batch;

	return mbx_rsa_private_crt_mb8(STRINGS(b->input), NEW_STRINGS(b->output), NUMBERS(b->p),
				       NUMBERS(b->q), NUMBERS(b->dp), NUMBERS(b->dq),
				       NUMBERS(b->qinv), b->bits, b->method, b->scratch);
}

static void check(const struct batch *batch, EVP_PKEY *pair)
{
	EVP_PKEY_CTX *context = EVP_PKEY_CTX_new(pair, NULL);
	size_t size = (size_t)batch->bits / 8;

	must(context && EVP_PKEY_verify_init(context) > 0 &&
		     EVP_PKEY_CTX_set_rsa_padding(context, RSA_NO_PADDING) > 0,
	     "OpenSSL cannot verify");
	FOR_EACH_LANE(lane)
		must(EVP_PKEY_verify(context, batch->output[lane], size, batch->input[lane], size) == 1,
		     "OpenSSL rejects a signature");
	EVP_PKEY_CTX_free(context);
}

static void measure(const char *name, int bits)
{
	struct batch batch = { .bits = bits, .method = mbx_RSA_private_crt_Method(bits) };
	EVP_PKEY *pair = EVP_RSA_gen(bits);

	batch.scratch = malloc((size_t)mbx_RSA_Method_BufSize(batch.method));
	must(pair && batch.scratch, "out of memory");
	FOR_EACH_LANE(lane)
		fill(&batch, lane, pair);
	begin_rates(name);
	printf("\"sign\": %.0f}", best_rate(sign, &batch));
	check(&batch, pair);
	free(batch.scratch);
	EVP_PKEY_free(pair);
}

void measure_rsa(void)
{
	measure("RSA-2048", 2048);
	measure("RSA-3072", 3072);
	measure("RSA-4096", 4096);
}
