/* SPDX-License-Identifier: BSD-2-Clause */
/* The blocking calls. Each is one request on the caller's stack. */
#include "request.h"

/* Runs a request whose preparation gave `status`, copies out its result, and wipes it. */
static int run(struct eccp_request *request, int status, uint8_t *result, size_t *result_size)
{
	if (status == ECCP_OK)
		status = eccp_run(request);
	if (status == ECCP_OK)
		status = eccp_request_result(request, result, result_size);
	request_clear(request);
	return status;
}

int eccp_sign(enum eccp_curve curve, const uint8_t *private_key, size_t private_key_size,
	      const uint8_t *digest, size_t digest_size, uint8_t *signature, size_t *signature_size)
{
	struct eccp_request request = { 0 };
	int status = eccp_prepare_sign(&request, curve, private_key, private_key_size, digest,
				       digest_size);

	return run(&request, status, signature, signature_size);
}

int eccp_sign_deterministic(enum eccp_curve curve, enum eccp_hash hash, const uint8_t *private_key,
			    size_t private_key_size, const uint8_t *digest, size_t digest_size,
			    uint8_t *signature, size_t *signature_size)
{
	struct eccp_request request = { 0 };
	int status = eccp_prepare_sign_deterministic(&request, curve, hash, private_key,
						     private_key_size, digest, digest_size);

	return run(&request, status, signature, signature_size);
}

int eccp_verify(enum eccp_curve curve, const uint8_t *public_key, size_t public_key_size,
		const uint8_t *digest, size_t digest_size, const uint8_t *signature,
		size_t signature_size)
{
	struct eccp_request request = { .task.job.inputs_outlive_it = true };
	int status = eccp_prepare_verify(&request, curve, public_key, public_key_size, digest,
					 digest_size, signature, signature_size);

	if (status == ECCP_OK)
		status = eccp_run(&request);
	request_clear(&request);
	return status;
}

int eccp_public_key(enum eccp_curve curve, const uint8_t *private_key, size_t private_key_size,
		    uint8_t *public_key, size_t *public_key_size)
{
	struct eccp_request request = { 0 };
	int status = eccp_prepare_public_key(&request, curve, private_key, private_key_size);

	return run(&request, status, public_key, public_key_size);
}

int eccp_generate_key(enum eccp_curve curve, uint8_t *private_key, size_t *private_key_size,
		      uint8_t *public_key, size_t *public_key_size)
{
	struct eccp_request request = { 0 };
	int status = eccp_prepare_generate_key(&request, curve);

	if (status == ECCP_OK)
		status = eccp_run(&request);
	/* The private key last, so that a failure leaves none in the caller's buffer. */
	if (status == ECCP_OK)
		status = eccp_request_result(&request, public_key, public_key_size);
	if (status == ECCP_OK)
		status = eccp_request_private_key(&request, private_key, private_key_size);
	request_clear(&request);
	return status;
}

int eccp_ecdh(enum eccp_curve curve, const uint8_t *private_key, size_t private_key_size,
	      const uint8_t *peer_key, size_t peer_key_size, uint8_t *secret, size_t *secret_size)
{
	struct eccp_request request = { 0 };
	int status = eccp_prepare_ecdh(&request, curve, private_key, private_key_size, peer_key,
				       peer_key_size);

	return run(&request, status, secret, secret_size);
}

int eccp_key_sign(const struct eccp_key *key, const uint8_t *digest, size_t digest_size,
		  uint8_t *signature, size_t *signature_size)
{
	struct eccp_request request = { 0 };
	const struct eccp_bytes input = { digest, digest_size };
	int status = eccp_prepare(&request, ECCP_OP_SIGN, key, &input, 1);

	return run(&request, status, signature, signature_size);
}

int eccp_key_ecdh(const struct eccp_key *key, const uint8_t *peer_key, size_t peer_key_size,
		  uint8_t *secret, size_t *secret_size)
{
	struct eccp_request request = { 0 };
	const struct eccp_bytes input = { peer_key, peer_key_size };
	int status = eccp_prepare(&request, ECCP_OP_ECDH, key, &input, 1);

	return run(&request, status, secret, secret_size);
}
