/* SPDX-License-Identifier: BSD-2-Clause */
/* Requests with a key that is given as bytes, for one use. */
#include "process/wipe.h"
#include "request.h"

#define BYTES(data, size) ((struct eccp_bytes){ data, size })
#define ABSENT BYTES(NULL, 0)

static int prepare(struct eccp_request *request, enum eccp_op op, enum eccp_curve curve,
		   struct eccp_bytes private_key, struct eccp_bytes public_key,
		   const struct eccp_bytes *inputs, size_t count)
{
	struct eccp_key key;
	bool is_unsupported = eccp_curve_name(curve) && !eccp_curve_has_op(curve, op);
	int key_status = is_unsupported ? ECCP_ERR_UNSUPPORTED :
					  key_parse(&key, curve, private_key, public_key);
	/* Without a key, this still empties the request. */
	int status = eccp_prepare(request, op, key_status == ECCP_OK ? &key : NULL, inputs, count);

	if (!is_unsupported)
		key_end(&key);
	if (key_status != ECCP_OK)
		wipe_scratch();
	return key_status != ECCP_OK && request && request->state == REQUEST_EMPTY ? key_status : status;
}

int eccp_prepare_sign(struct eccp_request *request, enum eccp_curve curve,
		      const uint8_t *private_key, size_t private_key_size, const uint8_t *digest,
		      size_t digest_size)
{
	return prepare(request, ECCP_OP_SIGN, curve, BYTES(private_key, private_key_size), ABSENT,
		       &BYTES(digest, digest_size), 1);
}

int eccp_prepare_sign_deterministic(struct eccp_request *request, enum eccp_curve curve,
				    enum eccp_hash hash, const uint8_t *private_key,
				    size_t private_key_size, const uint8_t *digest,
				    size_t digest_size)
{
	int status = eccp_prepare_sign(request, curve, private_key, private_key_size, digest,
				       digest_size);

	return status == ECCP_OK ? eccp_request_make_deterministic(request, hash) : status;
}

int eccp_prepare_verify(struct eccp_request *request, enum eccp_curve curve,
			const uint8_t *public_key, size_t public_key_size, const uint8_t *digest,
			size_t digest_size, const uint8_t *signature, size_t signature_size)
{
	const struct eccp_bytes inputs[] = { { signature, signature_size }, { digest, digest_size } };
	/* An empty key is of the wrong size, and not absent. */
	const uint8_t *key = public_key_size ? public_key : (const uint8_t *)"";

	return prepare(request, ECCP_OP_VERIFY, curve, ABSENT, BYTES(key, public_key_size), inputs, 2);
}

int eccp_prepare_public_key(struct eccp_request *request, enum eccp_curve curve,
			    const uint8_t *private_key, size_t private_key_size)
{
	return prepare(request, ECCP_OP_KEYGEN, curve, BYTES(private_key, private_key_size), ABSENT,
		       NULL, 0);
}

int eccp_prepare_generate_key(struct eccp_request *request, enum eccp_curve curve)
{
	static const uint8_t placeholder[MAX_NUMBER_BYTES];
	int status = eccp_prepare_public_key(request, curve, placeholder, eccp_private_key_size(curve));

	if (status == ECCP_OK)
		request->task.job.generates_key = true;
	return status;
}

int eccp_prepare_ecdh(struct eccp_request *request, enum eccp_curve curve,
		      const uint8_t *private_key, size_t private_key_size, const uint8_t *peer_key,
		      size_t peer_key_size)
{
	return prepare(request, ECCP_OP_ECDH, curve, BYTES(private_key, private_key_size), ABSENT,
		       &BYTES(peer_key, peer_key_size), 1);
}
