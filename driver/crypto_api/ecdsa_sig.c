// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* ECDSA verification as a sig_alg, from Linux 6.13. It is synchronous, and may sleep. */

#include <linux/math.h>
#include <linux/slab.h>
#include <crypto/internal/ecc.h>
#include <crypto/internal/sig.h>
#include <crypto/sha2.h>

#include "crypto_api/crypto_api.h"

struct eccp_ecdsa_alg {
	const struct eccp_curve *curve;
	struct sig_alg alg;
};

struct eccp_verification {
	struct eccp_job job;
	struct crypto_wait wait;
	struct crypto_sig *tfm;
	const struct ecdsa_raw_sig *signature;
	const void *digest;
	unsigned int digest_size;
};

/* Converts from the kernel's 64-bit digits. Returns false if the number is too large. */
static bool eccp_put_digits(struct eccp_job *job, unsigned int index, const u64 *digits)
{
	size_t bytes = job->curve->bytes;
	u8 *number = eccp_job_operand(job, index);
	size_t i;

	for (i = 0; i < round_up(bytes, sizeof(u64)); i++) {
		u8 byte = digits[i / sizeof(u64)] >> (i % sizeof(u64) * BITS_PER_BYTE);

		if (i < bytes)
			number[bytes - 1 - i] = byte;
		else if (byte)
			return false;
	}
	return true;
}

static int eccp_ecdsa_in_software(struct eccp_job *job)
{
	struct eccp_verification *call = job->caller;
	struct eccp_public_key *key = crypto_sig_ctx(call->tfm);
	struct crypto_sig *tfm;
	int err;

	tfm = crypto_alloc_sig(crypto_sig_alg(call->tfm)->base.cra_name, 0, ECCP_SOFTWARE_MASK);
	if (IS_ERR(tfm))
		return eccp_software_error(tfm);
	err = crypto_sig_set_pubkey(tfm, key->point, key->size) ?:
	      crypto_sig_verify(tfm, call->signature, sizeof(*call->signature), call->digest,
				call->digest_size);
	crypto_free_sig(tfm);
	return err;
}

static void eccp_ecdsa_notify(struct eccp_job *job, int err)
{
	struct eccp_verification *call = job->caller;

	crypto_req_done(&call->wait, err);
}

static const struct eccp_job_ops eccp_ecdsa_ops = {
	.in_software = eccp_ecdsa_in_software,
	.notify = eccp_ecdsa_notify,
};

static int eccp_ecdsa_run(struct eccp_verification *call)
{
	struct eccp_public_key *key = crypto_sig_ctx(call->tfm);
	struct eccp_job *job = &call->job;
	int err;

	eccp_job_init(job, &eccp_ecdsa_ops, call, key->curve, ECCP_RECORD_OP_VERIFY);
	err = eccp_ecdsa_prepare(job, key, call->digest, call->digest_size);
	if (err)
		return err;
	if (!eccp_put_digits(job, ECCP_VERIFY_IN_R, call->signature->r) ||
	    !eccp_put_digits(job, ECCP_VERIFY_IN_S, call->signature->s))
		return -EBADMSG;
	crypto_init_wait(&call->wait);
	return crypto_wait_req(eccp_job_submit(job, CRYPTO_TFM_REQ_MAY_SLEEP), &call->wait);
}

static int eccp_ecdsa_verify(struct crypto_sig *tfm, const void *signature, unsigned int size,
			     const void *digest, unsigned int digest_size)
{
	struct eccp_verification *call;
	int err;

	if (size != sizeof(*call->signature))
		return -EINVAL;
	call = kmalloc(sizeof(*call), GFP_KERNEL);
	if (!call)
		return -ENOMEM;
	call->tfm = tfm;
	call->signature = signature;
	call->digest = digest;
	call->digest_size = digest_size;
	err = eccp_ecdsa_run(call);
	kfree(call);
	return err;
}

static int eccp_ecdsa_set_pub_key(struct crypto_sig *tfm, const void *point, unsigned int size)
{
	return eccp_ecdsa_set_key(crypto_sig_ctx(tfm), point, size);
}

static unsigned int eccp_ecdsa_key_size(struct crypto_sig *tfm)
{
	struct eccp_public_key *key = crypto_sig_ctx(tfm);

	if (IS_ENABLED(CONFIG_ECCP_KEY_SIZE_IN_BYTES))
		return key->curve->bytes;
	return key->curve->order_bits;
}

static unsigned int eccp_ecdsa_digest_size(struct crypto_sig *tfm)
{
	return SHA512_DIGEST_SIZE;
}

static int eccp_ecdsa_init(struct crypto_sig *tfm)
{
	struct eccp_public_key *key = crypto_sig_ctx(tfm);

	key->curve = container_of(crypto_sig_alg(tfm), struct eccp_ecdsa_alg, alg)->curve;
	return 0;
}

#define ECCP_ECDSA_ALG(index, name) { &eccp_curves[index], {		\
	.verify = eccp_ecdsa_verify,					\
	.set_pub_key = eccp_ecdsa_set_pub_key,				\
	.key_size = eccp_ecdsa_key_size,				\
	.digest_size = eccp_ecdsa_digest_size,				\
	.init = eccp_ecdsa_init,					\
	.base = ECCP_ALG_BASE(ecdsa, name, 0, struct eccp_public_key),	\
} }

static struct eccp_ecdsa_alg eccp_ecdsa_algs[] = {
	ECCP_ECDSA_ALG(ECCP_P192, p192),
	ECCP_ECDSA_ALG(ECCP_P256, p256),
	ECCP_ECDSA_ALG(ECCP_P384, p384),
	ECCP_ECDSA_ALG(ECCP_P521, p521),
};

static const struct eccp_curve *eccp_ecdsa_curve(size_t index)
{
	return eccp_ecdsa_algs[index].curve;
}

static int eccp_ecdsa_add(size_t index)
{
	return crypto_register_sig(&eccp_ecdsa_algs[index].alg);
}

static void eccp_ecdsa_remove(size_t index)
{
	crypto_unregister_sig(&eccp_ecdsa_algs[index].alg);
}

const struct eccp_alg_set eccp_ecdsa_set = {
	.count = ARRAY_SIZE(eccp_ecdsa_algs),
	.curve = eccp_ecdsa_curve,
	.add = eccp_ecdsa_add,
	.remove = eccp_ecdsa_remove,
};
