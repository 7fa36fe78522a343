// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* ECDSA verification as an akcipher, up to Linux 6.12. */

#include <crypto/ecdh.h>
#include <crypto/internal/akcipher.h>
#include <linux/asn1.h>
#include <linux/scatterlist.h>

#include "crypto_api/crypto_api.h"

#define ECCP_DER_SEQUENCE (ASN1_CONS_BIT | ASN1_SEQ)
#define ECCP_DER_LONG_LENGTH 0x81
/* A header of up to three bytes, and two integers, each with a header and a sign byte. */
#define ECCP_MAX_DER_BYTES (3 + 2 * (3 + ECCP_MAX_CURVE_BYTES))

struct eccp_ecdsa_alg {
	const struct eccp_curve *curve;
	struct akcipher_alg alg;
};

struct eccp_der {
	const u8 *bytes;
	size_t size;
};

/* Takes the next element from @der. The kernel exports no parser for a signature. */
static bool eccp_der_take(struct eccp_der *der, u8 tag, struct eccp_der *content)
{
	size_t header = 2;

	if (der->size <= header || der->bytes[0] != tag)
		return false;
	if (der->bytes[1] == ECCP_DER_LONG_LENGTH)
		header++;
	else if (der->bytes[1] >= ASN1_INDEFINITE_LENGTH)
		return false;
	content->bytes = der->bytes + header;
	content->size = der->bytes[header - 1];
	if (!content->size || content->size > der->size - header)
		return false;
	der->bytes += header + content->size;
	der->size -= header + content->size;
	return true;
}

/* As the generic code does, this takes an integer that lacks its sign byte as positive. */
static bool eccp_der_take_operand(struct eccp_der *der, struct eccp_job *job, unsigned int index)
{
	size_t bytes = job->curve->bytes;
	struct eccp_der number;

	if (!eccp_der_take(der, ASN1_INT, &number))
		return false;
	if (!number.bytes[0]) {
		number.bytes++;
		number.size--;
	}
	if (number.size > bytes)
		return false;
	memcpy(eccp_job_operand(job, index) + bytes - number.size, number.bytes, number.size);
	return true;
}

static bool eccp_parse_signature(struct eccp_job *job, const u8 *bytes, size_t size)
{
	struct eccp_der der = { bytes, size }, pair;

	return eccp_der_take(&der, ECCP_DER_SEQUENCE, &pair) && !der.size &&
	       eccp_der_take_operand(&pair, job, ECCP_VERIFY_IN_R) &&
	       eccp_der_take_operand(&pair, job, ECCP_VERIFY_IN_S) && !pair.size;
}

static int eccp_ecdsa_in_software(struct eccp_job *job)
{
	struct akcipher_request *req = job->caller, *subreq;
	struct eccp_public_key *key = akcipher_tfm_ctx(crypto_akcipher_reqtfm(req));
	struct crypto_akcipher *tfm;
	int err;

	tfm = crypto_alloc_akcipher(crypto_tfm_alg_name(req->base.tfm), 0, ECCP_SOFTWARE_MASK);
	if (IS_ERR(tfm))
		return eccp_software_error(tfm);
	subreq = akcipher_request_alloc(tfm, GFP_KERNEL);
	err = subreq ? crypto_akcipher_set_pub_key(tfm, key->point, key->size) : -ENOMEM;
	if (!err) {
		akcipher_request_set_callback(subreq, CRYPTO_TFM_REQ_MAY_SLEEP, NULL, NULL);
		akcipher_request_set_crypt(subreq, req->src, NULL, req->src_len, req->dst_len);
		err = crypto_akcipher_verify(subreq);
	}
	akcipher_request_free(subreq);
	crypto_free_akcipher(tfm);
	return err;
}

static void eccp_ecdsa_notify(struct eccp_job *job, int err)
{
	akcipher_request_complete(job->caller, err);
}

static const struct eccp_job_ops eccp_ecdsa_ops = {
	.in_software = eccp_ecdsa_in_software,
	.notify = eccp_ecdsa_notify,
};

/* req->src holds src_len bytes of signature, and then dst_len bytes of digest. */
static int eccp_ecdsa_verify(struct akcipher_request *req)
{
	struct eccp_public_key *key = akcipher_tfm_ctx(crypto_akcipher_reqtfm(req));
	size_t digest_size = min_t(size_t, req->dst_len, key->curve->bytes);
	u8 input[ECCP_MAX_DER_BYTES + ECCP_MAX_CURVE_BYTES];
	struct eccp_job *job = akcipher_request_ctx(req);
	size_t size = req->src_len + digest_size;
	int err;

	if (req->src_len > ECCP_MAX_DER_BYTES)
		return -EBADMSG;
	if (sg_copy_to_buffer(req->src, sg_nents(req->src), input, size) != size)
		return -EINVAL;

	eccp_job_init(job, &eccp_ecdsa_ops, req, key->curve, ECCP_RECORD_OP_VERIFY);
	err = eccp_ecdsa_prepare(job, key, input + req->src_len, digest_size);
	if (err)
		return err;
	if (!eccp_parse_signature(job, input, req->src_len))
		return -EBADMSG;
	return eccp_job_submit(job, req->base.flags);
}

static int eccp_ecdsa_set_pub_key(struct crypto_akcipher *tfm, const void *point, unsigned int size)
{
	return eccp_ecdsa_set_key(akcipher_tfm_ctx(tfm), point, size);
}

static unsigned int eccp_ecdsa_max_size(struct crypto_akcipher *tfm)
{
	struct eccp_public_key *key = akcipher_tfm_ctx(tfm);

	return key->curve->bytes;
}

static int eccp_ecdsa_init(struct crypto_akcipher *tfm)
{
	struct eccp_public_key *key = akcipher_tfm_ctx(tfm);

	key->curve = container_of(crypto_akcipher_alg(tfm), struct eccp_ecdsa_alg, alg)->curve;
	akcipher_set_reqsize(tfm, sizeof(struct eccp_job));
	return 0;
}

#define ECCP_ECDSA_ALG(index, name) { &eccp_curves[index], {				\
	.verify = eccp_ecdsa_verify,							\
	.set_pub_key = eccp_ecdsa_set_pub_key,						\
	.max_size = eccp_ecdsa_max_size,						\
	.init = eccp_ecdsa_init,							\
	.base = ECCP_ALG_BASE(ecdsa, name, CRYPTO_ALG_ASYNC, struct eccp_public_key),	\
} }

static struct eccp_ecdsa_alg eccp_ecdsa_algs[] = {
	ECCP_ECDSA_ALG(ECCP_P192, p192),
	ECCP_ECDSA_ALG(ECCP_P256, p256),
	ECCP_ECDSA_ALG(ECCP_P384, p384),
#ifdef ECC_CURVE_NIST_P521
	ECCP_ECDSA_ALG(ECCP_P521, p521),
#endif
};

static const struct eccp_curve *eccp_ecdsa_curve(size_t index)
{
	return eccp_ecdsa_algs[index].curve;
}

static int eccp_ecdsa_add(size_t index)
{
	return crypto_register_akcipher(&eccp_ecdsa_algs[index].alg);
}

static void eccp_ecdsa_remove(size_t index)
{
	crypto_unregister_akcipher(&eccp_ecdsa_algs[index].alg);
}

const struct eccp_alg_set eccp_ecdsa_set = {
	.count = ARRAY_SIZE(eccp_ecdsa_algs),
	.curve = eccp_ecdsa_curve,
	.add = eccp_ecdsa_add,
	.remove = eccp_ecdsa_remove,
};
