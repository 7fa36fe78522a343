/* SPDX-License-Identifier: BSD-2-Clause */
/* ECDSA and EdDSA. The card signs and verifies. */
#include "base/card.h"
#include "objects/ec.h"
#include "objects/key.h"
#include "scheme.h"

#define MAX_VERIFIED_SIZE (1UL << 30) /* a BUF_MEM holds little more */

static CK_RV open_key(struct operation *operation, const struct attributes *key)
{
	CK_RV rv = is_private_key(key) ? key_open(key, &operation->key) :
					 ec_open_public(key, &operation->key);

	if (rv == CKR_OK)
		operation->output_size = eccp_signature_size(eccp_key_curve(operation->key));
	return rv;
}

static CK_RV start_ecdsa(struct operation *operation, const struct attributes *key,
			 const void *parameter)
{
	(void)parameter;
	operation->min_input_size = 1;
	operation->max_input_size = PTRDIFF_MAX;
	return open_key(operation, key);
}

/* The hash starts with the signature's R, which is known last, so the parts are kept. */
static CK_RV start_eddsa(struct operation *operation, const struct attributes *key,
			 const void *parameter)
{
	(void)parameter;
	operation->max_input_size = is_private_key(key) ? ECCP_MAX_WRAPPED_MESSAGE_SIZE : MAX_VERIFIED_SIZE;
	operation->message = BUF_MEM_new();
	return operation->message ? open_key(operation, key) : CKR_HOST_MEMORY;
}

static CK_RV sign(const struct operation *operation, struct eccp_bytes input, uint8_t *signature)
{
	size_t size = operation->output_size;

	return card_result(eccp_key_sign(operation->key, input.data, input.size, signature, &size));
}

static CK_RV verify(const struct operation *operation, struct eccp_bytes input,
		    struct eccp_bytes signature)
{
	const struct eccp_bytes inputs[] = { signature, input };
	struct eccp_request *request = eccp_request_new();
	int status = ECCP_ERR_NO_MEMORY;

	if (request)
		status = eccp_prepare(request, ECCP_OP_VERIFY, operation->key, inputs, ARRAY_SIZE(inputs));
	if (status == ECCP_OK)
		status = eccp_run(request);
	eccp_request_free(request);
	/* As in OpenSSL, any 32 bytes are an Ed25519 key, and one that is no point verifies nothing. */
	if (status == ECCP_ERR_BAD_SIGNATURE || status == ECCP_ERR_BAD_POINT)
		return CKR_SIGNATURE_INVALID;
	return card_result(status);
}

const struct scheme SCHEME_ECDSA = { .start = start_ecdsa, .produce = sign, .verify = verify };
const struct scheme SCHEME_EDDSA = { .start = start_eddsa, .produce = sign, .verify = verify };
