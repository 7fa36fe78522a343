/* SPDX-License-Identifier: BSD-2-Clause */
#include "key.h"

#include <stdlib.h>
#include <string.h>

#include "catalogue.h"
#include "process/sized.h"
#include "process/wipe.h"

int key_parse(struct eccp_key *key, enum eccp_curve curve, struct eccp_bytes private_key,
	      struct eccp_bytes public_key)
{
	const struct algorithm *algorithm = algorithm_find(curve);
	int status = ECCP_OK;

	key->rsa = NULL;
	if (!algorithm)
		return ECCP_ERR_UNKNOWN_CURVE;
	key->algorithm = algorithm;
	key->placement = PLACEMENT_ANYWHERE;
	key->has_private = private_key.data != NULL;
	key->has_public = public_key.data != NULL;
	key->is_wrapped = false;
	if (is_rsa(algorithm))
		return rsa_parse(key, private_key, public_key);
	if (key->has_private)
		status = algorithm->family->decode_private_key(key, private_key);
	if (key->has_public && status == ECCP_OK)
		status = algorithm->family->decode_public_key(algorithm->curve, &key->point,
							      public_key);
	return status;
}

void key_end(struct eccp_key *key)
{
	rsa_key_free(key->rsa);
	explicit_bzero(key, sizeof(*key));
}

struct placement key_placement(const struct eccp_key *key, const struct operation *operation)
{
	struct placement placement = key->placement;

	if (!operation->format->needs_key_unit) {
		placement.skips_cards = key->rsa && placement.software && !eccp_plain_rsa_on_card();
		return placement;
	}
	placement.software = false;
	placement.needs_key_unit = true;
	placement.wrapping_key = key->is_wrapped ? blob_wrapping_key(&key->blob) : 0;
	return placement;
}

int eccp_key_new(struct eccp_key **key, enum eccp_curve curve, const uint8_t *private_key,
		 size_t private_key_size, const uint8_t *public_key, size_t public_key_size)
{
	if (!key)
		return ECCP_ERR_INVALID;
	*key = malloc(sizeof(**key));
	if (!*key)
		return ECCP_ERR_NO_MEMORY;

	int status = key_parse(*key, curve, (struct eccp_bytes){ private_key, private_key_size },
			       (struct eccp_bytes){ public_key, public_key_size });

	if (status != ECCP_OK) {
		eccp_key_free(*key);
		*key = NULL;
	}
	if (private_key)
		wipe_scratch();
	return status;
}

void eccp_key_free(struct eccp_key *key)
{
	if (key)
		key_end(key);
	free(key);
}

enum eccp_curve eccp_key_curve(const struct eccp_key *key)
{
	return key ? key->algorithm->id : ECCP_CURVE_NONE;
}

int eccp_key_public(const struct eccp_key *key, uint8_t *public_key, size_t *public_key_size)
{
	if (!key || !key->has_public)
		return ECCP_ERR_INVALID;

	const struct algorithm *algorithm = key->algorithm;
	int status = check_room(public_key, public_key_size, eccp_public_key_size(algorithm->id));

	if (status == ECCP_OK && key->rsa)
		memcpy(public_key, key->rsa->modulus, algorithm->modulus_bytes);
	else if (status == ECCP_OK)
		algorithm->family->encode_public_key(algorithm->curve, public_key, key->point.x,
						     key->point.y);
	return status;
}

unsigned int eccp_key_wrapped_uses(const struct eccp_key *key)
{
	return key && key->is_wrapped ? blob_uses(&key->blob) : 0;
}

int eccp_key_wrapping_key_id(const struct eccp_key *key, uint8_t id[ECCP_WRAPPING_KEY_ID_SIZE])
{
	if (!key || !key->is_wrapped || !id)
		return ECCP_ERR_INVALID;
	memcpy(id, key->blob.label.id, ECCP_WRAPPING_KEY_ID_SIZE);
	return ECCP_OK;
}

void eccp_key_forbid_fallback(struct eccp_key *key)
{
	key->placement.software = false;
}
