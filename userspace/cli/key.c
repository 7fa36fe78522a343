/* SPDX-License-Identifier: BSD-2-Clause */
#include "key.h"

#include <limits.h>
#include <string.h>

#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/param_build.h>
#include <openssl/rsa.h>

#include "failure.h"
#include "rsa_key.h"
#include "text.h"

enum family family_of(enum eccp_curve curve)
{
	bool verifies = eccp_curve_has_op(curve, ECCP_OP_VERIFY);

	if (eccp_curve_has_op(curve, ECCP_OP_ECDH))
		return verifies ? FAMILY_EC : FAMILY_X25519;
	return verifies ? FAMILY_ED25519 : FAMILY_RSA;
}

const char *key_kind(const struct key *key)
{
	if (key->rsa)
		return lasting_text("%s-%d", EVP_PKEY_get0_type_name(key->rsa),
				    EVP_PKEY_get_bits(key->rsa));
	return eccp_curve_name(key->curve);
}

static bool take_number(const EVP_PKEY *from, const char *name, uint8_t *bytes, size_t size)
{
	BIGNUM *number = NULL;
	bool taken = EVP_PKEY_get_bn_param(from, name, &number) &&
		     BN_bn2binpad(number, bytes, (int)size) >= 0;

	BN_clear_free(number);
	return taken;
}

bool key_take_private(struct key *key, const EVP_PKEY *from)
{
	struct value *scalar = &key->private_key;

	if (family_of(key->curve) != FAMILY_EC)
		return EVP_PKEY_get_raw_private_key(from, scalar->bytes, value_room(scalar));
	scalar->size = eccp_private_key_size(key->curve);
	return take_number(from, OSSL_PKEY_PARAM_PRIV_KEY, scalar->bytes, scalar->size);
}

/* By coordinates, because the key may prefer its compressed form. */
bool key_take_public(struct key *key, const EVP_PKEY *from)
{
	struct value *point = &key->public_key;
	size_t width = eccp_public_key_size(key->curve) / 2;

	if (family_of(key->curve) != FAMILY_EC)
		return EVP_PKEY_get_raw_public_key(from, point->bytes, value_room(point));
	point->size = 1 + 2 * width;
	point->bytes[0] = POINT_CONVERSION_UNCOMPRESSED;
	return take_number(from, OSSL_PKEY_PARAM_EC_PUB_X, point->bytes + 1, width) &&
	       take_number(from, OSSL_PKEY_PARAM_EC_PUB_Y, point->bytes + 1 + width, width);
}

EVP_PKEY *generate_with_openssl(enum eccp_curve curve)
{
	switch (family_of(curve)) {
	case FAMILY_EC:
		return EVP_EC_gen(eccp_curve_openssl_name(curve));
	case FAMILY_RSA:
		return EVP_RSA_gen(CHAR_BIT * eccp_public_key_size(curve));
	default:
		return EVP_PKEY_Q_keygen(NULL, NULL, eccp_curve_openssl_name(curve));
	}
}

struct key key_from_wrapped(const struct eccp_key *wrapped)
{
	struct key key = { .curve = eccp_key_curve(wrapped), .wrapped = wrapped };

	if (family_of(key.curve) == FAMILY_RSA)
		key.rsa = rsa_public_key_of(wrapped);
	else
		must_succeed(eccp_key_public(wrapped, key.public_key.bytes,
					     value_room(&key.public_key)));
	return key;
}

static OSSL_PARAM *key_parameters(const struct key *key)
{
	OSSL_PARAM_BLD *builder = must_have(OSSL_PARAM_BLD_new());
	BIGNUM *scalar = must_have(BN_secure_new()); /* so that its copy is wiped too */

	if (family_of(key->curve) == FAMILY_EC)
		must(OSSL_PARAM_BLD_push_utf8_string(builder, OSSL_PKEY_PARAM_GROUP_NAME,
						     eccp_curve_openssl_name(key->curve), 0));
	must(OSSL_PARAM_BLD_push_octet_string(builder, OSSL_PKEY_PARAM_PUB_KEY,
					      key->public_key.bytes, key->public_key.size));
	if (key->private_key.size && family_of(key->curve) != FAMILY_EC) {
		must(OSSL_PARAM_BLD_push_octet_string(builder, OSSL_PKEY_PARAM_PRIV_KEY,
						      key->private_key.bytes,
						      key->private_key.size));
	} else if (key->private_key.size) {
		must(BN_bin2bn(key->private_key.bytes, (int)key->private_key.size, scalar));
		must(OSSL_PARAM_BLD_push_BN_pad(builder, OSSL_PKEY_PARAM_PRIV_KEY, scalar,
						key->private_key.size));
	}

	OSSL_PARAM *parameters = must_have(OSSL_PARAM_BLD_to_param(builder));

	BN_clear_free(scalar);
	OSSL_PARAM_BLD_free(builder);
	return parameters;
}

EVP_PKEY *key_to_openssl(const struct key *key)
{
	if (key->rsa) {
		must(EVP_PKEY_up_ref(key->rsa));
		return key->rsa;
	}

	bool is_ec = family_of(key->curve) == FAMILY_EC;
	const char *type = is_ec ? "EC" : eccp_curve_openssl_name(key->curve);
	EVP_PKEY_CTX *context = must_have(EVP_PKEY_CTX_new_from_name(NULL, type, NULL));
	OSSL_PARAM *parameters = key_parameters(key);
	EVP_PKEY *converted = NULL;

	must(EVP_PKEY_fromdata_init(context) > 0 &&
	     EVP_PKEY_fromdata(context, &converted, EVP_PKEY_KEYPAIR, parameters) > 0);
	if (key->private_key.size) {
		OSSL_PARAM *secret = OSSL_PARAM_locate(parameters, OSSL_PKEY_PARAM_PRIV_KEY);

		OPENSSL_cleanse(secret->data, secret->data_size);
	}
	OSSL_PARAM_free(parameters);
	EVP_PKEY_CTX_free(context);
	return converted;
}

static const uint8_t *bytes_if_any(const struct value *value)
{
	return value->size ? value->bytes : NULL;
}

int key_to_libeccp(const struct key *key, struct eccp_key **converted)
{
	int status = key->rsa ? rsa_to_libeccp(key->rsa, converted) :
				eccp_key_new(converted, key->curve, bytes_if_any(&key->private_key),
					     key->private_key.size, bytes_if_any(&key->public_key),
					     key->public_key.size);

	if (status == ECCP_OK)
		eccp_key_forbid_fallback(*converted);
	return status;
}

static void release(int exit_status, void *key)
{
	(void)exit_status;
	eccp_key_free(key);
}

void key_free_at_exit(struct eccp_key *key)
{
	release_at_exit(release, key);
}

void signature_to_der(const struct value *signature, struct value *der)
{
	int width = (int)signature->size / 2;
	ECDSA_SIG *pair = must_have(ECDSA_SIG_new());
	uint8_t *end = der->bytes;

	must(ECDSA_SIG_set0(pair, BN_bin2bn(signature->bytes, width, NULL),
			    BN_bin2bn(signature->bytes + width, width, NULL)));
	must(i2d_ECDSA_SIG(pair, &end) > 0);
	der->size = (size_t)(end - der->bytes);
	ECDSA_SIG_free(pair);
}

bool signature_from_der(enum eccp_curve curve, struct eccp_bytes der, struct value *signature)
{
	int width = (int)eccp_signature_size(curve) / 2;
	const uint8_t *cursor = der.data;
	ECDSA_SIG *pair = d2i_ECDSA_SIG(NULL, &cursor, (long)der.size);
	bool fits = pair && BN_bn2binpad(ECDSA_SIG_get0_r(pair), signature->bytes, width) >= 0 &&
		    BN_bn2binpad(ECDSA_SIG_get0_s(pair), signature->bytes + width, width) >= 0;
	struct value canonical;

	ECDSA_SIG_free(pair);
	if (!fits)
		return false;
	/* BER, a negative number or bytes after the end do not encode back to themselves. */
	signature->size = eccp_signature_size(curve);
	signature_to_der(signature, &canonical);
	return canonical.size == der.size && memcmp(canonical.bytes, der.data, der.size) == 0;
}
