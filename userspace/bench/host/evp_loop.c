/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Repeats one operation through EVP, with contexts that each job keeps, as `openssl speed` does.
 * The two keys change places each time, so that remembering the last point gains nothing.
 * Usage: evp-loop sign|verify|ecdh KEY PEER JOBS. One job means blocking calls.
 */
#include <stdlib.h>
#include <string.h>

#include "rounds.h"

struct value {
	unsigned char bytes[160];
	size_t size;
};

#define SIDES 2

/* One of the keys at work. */
struct side {
	EVP_PKEY_CTX **contexts;
	struct value known; /* a signature of the digest, or the shared secret */
};

struct loop {
	void (*operate)(const struct loop *loop, const struct side *side, EVP_PKEY_CTX *context);
	struct side sides[SIDES];
	size_t left;
	unsigned char digest[32];
};

static void sign(const struct loop *loop, const struct side *side, EVP_PKEY_CTX *context)
{
	struct value signature = { .size = sizeof(signature.bytes) };
	size_t digest[sizeof(loop->digest) / sizeof(size_t)] = { loop->left };

	CHECK(EVP_PKEY_sign(context, signature.bytes, &signature.size, (unsigned char *)digest,
			    sizeof(digest)) == 1);
}

static void verify(const struct loop *loop, const struct side *side, EVP_PKEY_CTX *context)
{
	CHECK(EVP_PKEY_verify(context, side->known.bytes, side->known.size, loop->digest,
			      sizeof(loop->digest)) == 1);
}

static void agree(const struct loop *loop, const struct side *side, EVP_PKEY_CTX *context)
{
	struct value secret = { .size = sizeof(secret.bytes) };

	CHECK(EVP_PKEY_derive(context, secret.bytes, &secret.size) == 1);
	CHECK(memcmp(secret.bytes, side->known.bytes, side->known.size) == 0);
}

static EVP_PKEY_CTX *new_context(int (*init)(EVP_PKEY_CTX *), EVP_PKEY *key, EVP_PKEY *peer)
{
	EVP_PKEY_CTX *context = EVP_PKEY_CTX_new(key, NULL);

	CHECK(context && init(context) == 1);
	CHECK(!peer || EVP_PKEY_derive_set_peer(context, peer) == 1);
	return context;
}

static void prepare(struct loop *loop, struct side *side, const char *name, EVP_PKEY *key,
		    EVP_PKEY *peer, size_t jobs)
{
	bool agrees = strcmp(name, "ecdh") == 0, signs = strcmp(name, "sign") == 0;
	int (*init)(EVP_PKEY_CTX *) = signs ? EVP_PKEY_sign_init : EVP_PKEY_verify_init;
	struct value *known = &side->known;
	EVP_PKEY_CTX *other;

	known->size = sizeof(known->bytes);
	if (agrees) {
		other = new_context(EVP_PKEY_derive_init, peer, key);
		CHECK(EVP_PKEY_derive(other, known->bytes, &known->size) == 1);
		loop->operate = agree;
		init = EVP_PKEY_derive_init;
	} else {
		CHECK(signs || strcmp(name, "verify") == 0);
		memset(loop->digest, 0x5a, sizeof(loop->digest));
		other = new_context(EVP_PKEY_sign_init, key, NULL);
		CHECK(EVP_PKEY_sign(other, known->bytes, &known->size, loop->digest,
				    sizeof(loop->digest)) == 1);
		loop->operate = signs ? sign : verify;
	}
	EVP_PKEY_CTX_free(other);
	side->contexts = calloc(jobs, sizeof(void *));
	CHECK(side->contexts);
	for (size_t i = 0; i < jobs; i++)
		side->contexts[i] = new_context(init, key, agrees ? peer : NULL);
}

static void work(struct job *job)
{
	struct loop *loop = job->data;

	while (loop->left) {
		const struct side *side = &loop->sides[--loop->left % SIDES];

		loop->operate(loop, side, side->contexts[job->index]);
	}
}

int main(int argc, char **argv)
{
	static struct loop loop;

	CHECK(argc == 5);
	CHECK(OPENSSL_init_crypto(OPENSSL_INIT_LOAD_CONFIG, NULL));

	size_t job_count = number(argv[4]);
	struct job *jobs = new_jobs(job_count, work, &loop);
	EVP_PKEY *keys[SIDES] = { read_key(argv[2]), read_key(argv[3]) };

	for (size_t i = 0; i < SIDES; i++)
		prepare(&loop, &loop.sides[i], argv[1], keys[i], keys[SIDES - 1 - i], job_count);
	while ((loop.left = next_round())) {
		double start = seconds_now();

		if (job_count == 1) {
			work(jobs);
		} else {
			for (size_t i = 0; i < job_count; i++)
				step(&jobs[i]);
			finish_jobs(jobs, job_count);
		}
		end_round(seconds_now() - start);
	}
	free_jobs(jobs, job_count);
}
