/* SPDX-License-Identifier: BSD-2-Clause */
/* Key objects, and the one call that prepares any operation. */
#include "scenario.h"

static struct eccp_key *new_key(const uint8_t *private_half, const uint8_t *public_half)
{
	struct eccp_key *key = NULL;

	CHECK_OK(eccp_key_new(&key, CURVE, private_half, WIDTH, public_half, 1 + 2 * WIDTH));
	CHECK(eccp_key_curve(key) == CURVE);
	return key;
}

static int prepare_sign(struct eccp_request *request, const struct eccp_key *key)
{
	static const uint8_t digest[WIDTH] = "000000000000000000000000";

	return eccp_prepare(request, ECCP_OP_SIGN, key, &(struct eccp_bytes){ digest, WIDTH }, 1);
}

static void misuse_keys(struct eccp_request *request, const struct eccp_key *public_only)
{
	const uint8_t compressed[1 + 2 * WIDTH] = { 2 };
	const struct eccp_bytes inputs[2] = { 0 };
	struct eccp_key *key = NULL;

	CHECK_STATUS(eccp_key_new(&key, ECCP_CURVE_NONE, private_key, WIDTH, NULL, 0),
		     ECCP_ERR_UNKNOWN_CURVE);
	CHECK_STATUS(eccp_key_new(&key, CURVE, NULL, 0, compressed, sizeof(compressed)),
		     ECCP_ERR_POINT_FORMAT);
	CHECK(!key);
	CHECK_STATUS(prepare_sign(request, public_only), ECCP_ERR_INVALID);
	CHECK_STATUS(prepare_sign(request, NULL), ECCP_ERR_INVALID);

	CHECK_OK(eccp_key_new(&key, ECCP_CURVE_X25519, compressed, 32, NULL, 0));
	CHECK_STATUS(prepare_sign(request, key), ECCP_ERR_UNSUPPORTED);
	CHECK_STATUS(eccp_prepare(request, ECCP_OP_ECDH, key, NULL, 0), ECCP_ERR_INVALID);
	CHECK_STATUS(eccp_prepare(request, ECCP_OP_KEYGEN, key, inputs, 2), ECCP_ERR_INVALID);
	CHECK_STATUS(eccp_prepare(request, 0x101, key, NULL, 0), ECCP_ERR_INVALID);
	CHECK_OK(eccp_prepare(request, ECCP_OP_KEYGEN, key, NULL, 0));
	CHECK_STATUS(eccp_request_make_deterministic(request, ECCP_HASH_SHA256), ECCP_ERR_INVALID);
	CHECK_STATUS(eccp_run(request), ECCP_ERR_INVALID);
	eccp_key_free(key);
}

void key_objects(char **arguments)
{
	struct eccp_request *request = eccp_request_new();
	struct eccp_key *key = new_key(private_key, NULL);
	uint8_t point[1 + 2 * WIDTH];
	uint8_t signature[2 * WIDTH];
	const struct eccp_bytes inputs[] = { { signature, sizeof(signature) },
					     { (const uint8_t *)"000000000000000000000000", WIDTH } };

	CHECK_OK(eccp_prepare(request, ECCP_OP_KEYGEN, key, NULL, 0));
	CHECK_OK(eccp_run(request));
	CHECK_OK(eccp_request_result(request, point, &(size_t){ sizeof(point) }));

	CHECK_OK(prepare_sign(request, key));
	eccp_key_free(key);
	CHECK_OK(eccp_run(request));
	print_signature(request);
	CHECK_OK(eccp_request_result(request, signature, &(size_t){ sizeof(signature) }));

	key = new_key(NULL, point);
	CHECK_OK(eccp_prepare(request, ECCP_OP_VERIFY, key, inputs, 2));
	CHECK_OK(eccp_run(request));
	misuse_keys(request, key);
	eccp_key_free(key);
	eccp_request_free(request);
}

static int sign_with(const struct eccp_key *key)
{
	struct eccp_request *request = eccp_request_new();

	CHECK_OK(prepare_sign(request, key));

	int status = eccp_run(request);

	eccp_request_free(request);
	return status;
}

/* Card 0 is absent, and card 1 works. */
void key_placement(char **arguments)
{
	struct eccp_key *key = new_key(private_key, NULL);

	eccp_set_fallback(1);
	CHECK_STATUS(eccp_key_set_card(key, 2), ECCP_ERR_NO_CARD);
	CHECK_OK(eccp_key_set_card(key, 0));
	CHECK_STATUS(sign_with(key), ECCP_ERR_NO_CARD);
	CHECK_OK(eccp_key_set_card(key, 1));
	CHECK_OK(sign_with(key));

	struct eccp_request *request = eccp_request_new();

	CHECK_OK(prepare_sign(request, key));
	CHECK_STATUS(eccp_request_set_card(request, 0), ECCP_ERR_INVALID);
	eccp_request_free(request);
	eccp_key_free(key);
}

/* No card works. */
void key_without_fallback(char **arguments)
{
	struct eccp_key *key = new_key(private_key, NULL);

	eccp_set_fallback(1);
	CHECK_OK(sign_with(key));
	eccp_key_forbid_fallback(key);
	CHECK_STATUS(sign_with(key), ECCP_ERR_NO_CARD);
	eccp_key_free(key);
}
