// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* ECDH as a kpp. A point is x and then y, with no format byte. */

#include <crypto/ecdh.h>
#include <crypto/internal/kpp.h>
#include <linux/random.h>
#include <linux/scatterlist.h>

#include "crypto_api/crypto_api.h"

/* Room for what crypto_ecdh_encode_key() puts before the key. */
#define ECCP_SECRET_HEADER_BYTES (sizeof(struct kpp_secret) + sizeof(unsigned short))
/* Behind the generic code, so that only a caller who names the driver gets it. */
#define ECCP_LAST_PRIORITY 50

struct eccp_ecdh_alg {
	const struct eccp_curve *curve;
	struct kpp_alg alg;
};

struct eccp_private_key {
	const struct eccp_curve *curve;
	u8 scalar[ECCP_MAX_CURVE_BYTES]; /* zero, which the card refuses, until it is set */
};

/* True from 1 up to just below the group order. It takes the same time for every key. */
static bool eccp_key_is_valid(const struct eccp_private_key *key)
{
	unsigned int borrow = 0, bits = 0;
	size_t i = key->curve->bytes;

	while (i--) {
		borrow = (key->scalar[i] - key->curve->order[i] - borrow) >> BITS_PER_BYTE & 1;
		bits |= key->scalar[i];
	}
	return borrow & (bits + U8_MAX) >> BITS_PER_BYTE;
}

static int eccp_key_generate(struct eccp_private_key *key)
{
	int err;

	do {
		err = get_random_bytes_wait(key->scalar, key->curve->bytes);
	} while (!err && !eccp_key_is_valid(key));
	return err;
}

static int eccp_key_load(struct eccp_private_key *key, const void *buffer, unsigned int size)
{
	struct ecdh secret;

	if (crypto_ecdh_decode_key(buffer, size, &secret))
		return -EINVAL;
	if (!secret.key_size)
		return eccp_key_generate(key);
	if (secret.key_size != key->curve->bytes)
		return -EINVAL;
	memcpy(key->scalar, secret.key, secret.key_size);
	return eccp_key_is_valid(key) ? 0 : -EINVAL;
}

static int eccp_ecdh_set_secret(struct crypto_kpp *tfm, const void *buffer, unsigned int size)
{
	struct eccp_private_key *key = kpp_tfm_ctx(tfm);
	int err = eccp_key_load(key, buffer, size);

	if (err)
		memzero_explicit(key->scalar, sizeof(key->scalar));
	return err;
}

static bool eccp_is_keygen(const struct eccp_job *job)
{
	return job->prepared.header.op == ECCP_RECORD_OP_KEYGEN;
}

static int eccp_set_software_secret(struct crypto_kpp *tfm, struct eccp_private_key *key)
{
	const struct ecdh secret = { .key = key->scalar, .key_size = key->curve->bytes };
	char buffer[ECCP_SECRET_HEADER_BYTES + ECCP_MAX_CURVE_BYTES];
	unsigned int size = crypto_ecdh_key_len(&secret);
	int err;

	if (WARN_ON_ONCE(size > sizeof(buffer)))
		return -EINVAL;
	err = crypto_ecdh_encode_key(buffer, size, &secret) ?:
	      crypto_kpp_set_secret(tfm, buffer, size);
	memzero_explicit(buffer, sizeof(buffer));
	return err;
}

static int eccp_ecdh_in_software(struct eccp_job *job)
{
	struct kpp_request *req = job->caller, *subreq;
	struct eccp_private_key *key = kpp_tfm_ctx(crypto_kpp_reqtfm(req));
	struct crypto_kpp *tfm;
	int err;

	tfm = crypto_alloc_kpp(crypto_tfm_alg_name(req->base.tfm), 0, ECCP_SOFTWARE_MASK);
	if (IS_ERR(tfm))
		return eccp_software_error(tfm);
	subreq = kpp_request_alloc(tfm, GFP_KERNEL);
	err = subreq ? eccp_set_software_secret(tfm, key) : -ENOMEM;
	if (!err) {
		kpp_request_set_callback(subreq, CRYPTO_TFM_REQ_MAY_SLEEP, NULL, NULL);
		kpp_request_set_input(subreq, eccp_is_keygen(job) ? NULL : req->src, req->src_len);
		kpp_request_set_output(subreq, req->dst, req->dst_len);
		err = eccp_is_keygen(job) ? crypto_kpp_generate_public_key(subreq) :
					    crypto_kpp_compute_shared_secret(subreq);
	}
	kpp_request_free(subreq);
	crypto_free_kpp(tfm);
	return err;
}

/* As with the generic code, a short buffer gets the first bytes of the result. */
static int eccp_ecdh_collect(struct eccp_job *job)
{
	size_t count = eccp_is_keygen(job) ? ECCP_KEYGEN_OUT_COUNT : ECCP_ECDH_OUT_COUNT;
	size_t bytes = job->curve->bytes;
	struct kpp_request *req = job->caller;
	size_t i;

	for (i = 0; i < count && i * bytes < req->dst_len; i++) {
		const u8 *result = eccp_result(&job->request.fixed, i);
		size_t size = min(bytes, req->dst_len - i * bytes);

		if (sg_pcopy_from_buffer(req->dst, sg_nents(req->dst), result, size,
					 i * bytes) != size)
			return -EINVAL;
	}
	return 0;
}

static void eccp_ecdh_notify(struct eccp_job *job, int err)
{
	kpp_request_complete(job->caller, err);
}

static const struct eccp_job_ops eccp_ecdh_ops = {
	.in_software = eccp_ecdh_in_software,
	.collect = eccp_ecdh_collect,
	.notify = eccp_ecdh_notify,
};

static int eccp_ecdh_generate_public_key(struct kpp_request *req)
{
	struct eccp_private_key *key = kpp_tfm_ctx(crypto_kpp_reqtfm(req));
	struct eccp_job *job = kpp_request_ctx(req);

	eccp_job_init(job, &eccp_ecdh_ops, req, key->curve, ECCP_RECORD_OP_KEYGEN);
	memcpy(eccp_job_operand(job, ECCP_KEYGEN_IN_KEY), key->scalar, key->curve->bytes);
	return eccp_job_submit(job, req->base.flags);
}

static int eccp_ecdh_compute_shared_secret(struct kpp_request *req)
{
	struct eccp_private_key *key = kpp_tfm_ctx(crypto_kpp_reqtfm(req));
	struct eccp_job *job = kpp_request_ctx(req);
	u8 point[2 * ECCP_MAX_CURVE_BYTES];
	size_t bytes = key->curve->bytes;

	if (req->src_len != 2 * bytes ||
	    sg_copy_to_buffer(req->src, sg_nents(req->src), point, 2 * bytes) != 2 * bytes)
		return -EINVAL;
	eccp_job_init(job, &eccp_ecdh_ops, req, key->curve, ECCP_RECORD_OP_ECDH);
	memcpy(eccp_job_operand(job, ECCP_ECDH_IN_KEY), key->scalar, bytes);
	memcpy(eccp_job_operand(job, ECCP_ECDH_IN_X), point, bytes);
	memcpy(eccp_job_operand(job, ECCP_ECDH_IN_Y), point + bytes, bytes);
	return eccp_job_submit(job, req->base.flags);
}

static unsigned int eccp_ecdh_max_size(struct crypto_kpp *tfm)
{
	struct eccp_private_key *key = kpp_tfm_ctx(tfm);

	return 2 * key->curve->bytes;
}

/* The crypto API wipes the key when it frees the transform. */
static int eccp_ecdh_init(struct crypto_kpp *tfm)
{
	struct eccp_private_key *key = kpp_tfm_ctx(tfm);

	key->curve = container_of(crypto_kpp_alg(tfm), struct eccp_ecdh_alg, alg)->curve;
	kpp_set_reqsize(tfm, sizeof(struct eccp_job));
	return 0;
}

#define ECCP_ECDH_ALG(index, name) { &eccp_curves[index], {				\
	.set_secret = eccp_ecdh_set_secret,						\
	.generate_public_key = eccp_ecdh_generate_public_key,				\
	.compute_shared_secret = eccp_ecdh_compute_shared_secret,			\
	.max_size = eccp_ecdh_max_size,							\
	.init = eccp_ecdh_init,								\
	.base = ECCP_ALG_BASE(ecdh, name, CRYPTO_ALG_ASYNC, struct eccp_private_key),	\
} }

static struct eccp_ecdh_alg eccp_ecdh_algs[] = {
	ECCP_ECDH_ALG(ECCP_P192, p192),
	ECCP_ECDH_ALG(ECCP_P256, p256),
	ECCP_ECDH_ALG(ECCP_P384, p384),
};

static const struct eccp_curve *eccp_ecdh_curve(size_t index)
{
	return eccp_ecdh_algs[index].curve;
}

static int eccp_ecdh_add(size_t index)
{
	struct kpp_alg *alg = &eccp_ecdh_algs[index].alg;

	/* tpm_buf_append_salt() takes any P-256 ECDH, and frees its request without waiting. */
	if (IS_ENABLED(CONFIG_TCG_TPM2_HMAC) && eccp_ecdh_curve(index) == &eccp_curves[ECCP_P256])
		alg->base.cra_priority = ECCP_LAST_PRIORITY;
	return crypto_register_kpp(alg);
}

static void eccp_ecdh_remove(size_t index)
{
	crypto_unregister_kpp(&eccp_ecdh_algs[index].alg);
}

const struct eccp_alg_set eccp_ecdh_set = {
	.count = ARRAY_SIZE(eccp_ecdh_algs),
	.curve = eccp_ecdh_curve,
	.add = eccp_ecdh_add,
	.remove = eccp_ecdh_remove,
};
