/* SPDX-License-Identifier: BSD-2-Clause */
#include "ec.h"

#include <string.h>

#include <openssl/ec.h>
#include <openssl/x509.h>

#include "base/card.h"
#include "base/crypto.h"
#include "key_type.h"

#define CURVE25519_BITS 255

struct point {
	uint8_t bytes[ECCP_MAX_VALUE_SIZE];
	size_t size;
};

static int nid_of(enum eccp_curve curve)
{
	return OBJ_sn2nid(eccp_curve_openssl_name(curve));
}

static CK_KEY_TYPE type_of(enum eccp_curve curve)
{
	return key_type_for(curve)->type;
}

static EC_GROUP *new_group(enum eccp_curve curve)
{
	return EC_GROUP_new_by_curve_name_ex(crypto_context(), NULL, nid_of(curve));
}

/* NULL unless the bytes are exactly one value. */
static ASN1_TYPE *parse_der(struct eccp_bytes der)
{
	const uint8_t *end = der.data;
	ASN1_TYPE *parsed = d2i_ASN1_TYPE(NULL, &end, (long)der.size);

	if (end == der.data + der.size)
		return parsed;
	ASN1_TYPE_free(parsed);
	return NULL;
}

/* RFC 7748's names, which may stand for the OIDs. */
static const char *printable_name(enum eccp_curve curve)
{
	if (curve == ECCP_CURVE_ED25519)
		return "edwards25519";
	return curve == ECCP_CURVE_X25519 ? "curve25519" : NULL;
}

static bool names_curve(const ASN1_TYPE *parameters, enum eccp_curve curve)
{
	const char *name = printable_name(curve);

	if (parameters->type == V_ASN1_OBJECT)
		return OBJ_obj2nid(parameters->value.object) == nid_of(curve);
	return parameters->type == V_ASN1_PRINTABLESTRING && name &&
	       ASN1_STRING_length(parameters->value.printablestring) == (int)strlen(name) &&
	       !memcmp(ASN1_STRING_get0_data(parameters->value.printablestring), name, strlen(name));
}

static CK_RV read_curve(const struct attributes *object, enum eccp_curve *curve)
{
	if (!attributes_find(object, CKA_EC_PARAMS))
		return CKR_TEMPLATE_INCOMPLETE;

	ASN1_TYPE *parameters = parse_der(attributes_bytes(object, CKA_EC_PARAMS));

	if (!parameters)
		return CKR_DOMAIN_PARAMS_INVALID;
	for (size_t i = 0; (*curve = eccp_curve_at(i)); i++)
		if (names_curve(parameters, *curve))
			break;
	ASN1_TYPE_free(parameters);
	if (!*curve || type_of(*curve) != attributes_number(object, CKA_KEY_TYPE))
		return CKR_CURVE_NOT_SUPPORTED;
	return CKR_OK;
}

/* Takes a point of the curve, compressed or not, and gives it as libeccp wants it. */
static bool read_bare_point(enum eccp_curve curve, struct eccp_bytes given, struct point *point)
{
	point->size = eccp_public_key_size(curve);
	if (type_of(curve) != CKK_EC) {
		if (given.size == point->size)
			memcpy(point->bytes, given.data, given.size);
		return given.size == point->size;
	}

	EC_GROUP *group = new_group(curve);
	EC_POINT *parsed = group ? EC_POINT_new(group) : NULL;
	bool valid = parsed && EC_POINT_oct2point(group, parsed, given.data, given.size, NULL) &&
		     EC_POINT_point2oct(group, parsed, POINT_CONVERSION_UNCOMPRESSED, point->bytes,
					sizeof(point->bytes), NULL) == point->size;

	EC_POINT_free(parsed);
	EC_GROUP_free(group);
	return valid;
}

/* Programs disagree on whether an OCTET STRING surrounds a point. No size fits both readings. */
static bool read_point(enum eccp_curve curve, struct eccp_bytes given, struct point *point)
{
	if (read_bare_point(curve, given, point))
		return true;

	ASN1_TYPE *parsed = parse_der(given);
	bool valid = parsed && parsed->type == V_ASN1_OCTET_STRING;

	if (valid) {
		const ASN1_STRING *string = parsed->value.octet_string;

		given.data = ASN1_STRING_get0_data(string);
		given.size = (size_t)ASN1_STRING_length(string);
		valid = read_bare_point(curve, given, point);
	}
	ASN1_TYPE_free(parsed);
	return valid;
}

static CK_RV generate(const struct attributes *template, unsigned int uses, struct blob *blob)
{
	enum eccp_curve curve;
	CK_RV rv = read_curve(template, &curve);

	if (rv != CKR_OK)
		return rv;
	return card_result(eccp_generate_wrapped_key(curve, uses, blob->bytes, &blob->size));
}

static CK_RV wrap(const struct attributes *template, unsigned int uses, struct blob *blob)
{
	struct eccp_bytes scalar = attributes_bytes(template, CKA_VALUE);
	enum eccp_curve curve;
	CK_RV rv = read_curve(template, &curve);

	if (rv != CKR_OK)
		return rv;

	int status = eccp_wrap_key(curve, uses, scalar.data, scalar.size, blob->bytes, &blob->size);

	return status == ECCP_ERR_BAD_KEY ? CKR_ATTRIBUTE_VALUE_INVALID : card_result(status);
}

CK_RV ec_open_public(const struct attributes *public_key, struct eccp_key **key)
{
	struct point point;
	enum eccp_curve curve;
	CK_RV rv = read_curve(public_key, &curve);

	if (rv != CKR_OK)
		return rv;
	if (!read_point(curve, attributes_bytes(public_key, CKA_EC_POINT), &point))
		return CKR_ATTRIBUTE_VALUE_INVALID;
	if (eccp_key_new(key, curve, NULL, 0, point.bytes, point.size) != ECCP_OK)
		return CKR_HOST_MEMORY;
	return CKR_OK;
}

static void set_der(struct attributes *object, CK_ATTRIBUTE_TYPE type, const void *value,
		    const ASN1_ITEM *item)
{
	uint8_t *der = NULL;
	int size = value ? ASN1_item_i2d(value, &der, item) : 0;

	if (size > 0)
		attributes_set(object, type, der, (size_t)size);
	else
		object->out_of_memory = true;
	OPENSSL_free(der);
}

/* Version 3.1 has Ed25519's point bare too, but OpenSC and GnuTLS need the OCTET STRING of 3.0. */
static void set_point(struct attributes *object, enum eccp_curve curve, const struct point *point)
{
	if (type_of(curve) == CKK_EC_MONTGOMERY) {
		attributes_set(object, CKA_EC_POINT, point->bytes, point->size);
		return;
	}

	ASN1_OCTET_STRING *string = ASN1_OCTET_STRING_new();
	bool filled = string && ASN1_OCTET_STRING_set(string, point->bytes, (int)point->size);

	set_der(object, CKA_EC_POINT, filled ? string : NULL, ASN1_ITEM_rptr(ASN1_OCTET_STRING));
	ASN1_OCTET_STRING_free(string);
}

static void set_key_info(struct attributes *object, enum eccp_curve curve, const struct point *point)
{
	ASN1_OBJECT *name = OBJ_nid2obj(nid_of(curve));
	X509_PUBKEY *info = X509_PUBKEY_new();
	uint8_t *bits = OPENSSL_memdup(point->bytes, point->size);
	bool filled = info && bits;

	if (filled && type_of(curve) != CKK_EC)
		filled = X509_PUBKEY_set0_param(info, name, V_ASN1_UNDEF, NULL, bits, (int)point->size);
	else if (filled)
		filled = X509_PUBKEY_set0_param(info, OBJ_nid2obj(NID_X9_62_id_ecPublicKey),
						V_ASN1_OBJECT, name, bits, (int)point->size);
	if (!filled)
		OPENSSL_free(bits);
	set_der(object, CKA_PUBLIC_KEY_INFO, filled ? info : NULL, ASN1_ITEM_rptr(X509_PUBKEY));
	X509_PUBKEY_free(info);
}

static CK_RV describe(const struct eccp_key *key, struct attributes *object)
{
	enum eccp_curve curve = eccp_key_curve(key);
	struct point point = { .size = sizeof(point.bytes) };

	if (eccp_key_public(key, point.bytes, &point.size) != ECCP_OK)
		return CKR_GENERAL_ERROR;
	if (!attributes_find(object, CKA_EC_PARAMS))
		set_der(object, CKA_EC_PARAMS, OBJ_nid2obj(nid_of(curve)), ASN1_ITEM_rptr(ASN1_OBJECT));
	if (attributes_number(object, CKA_CLASS) == CKO_PUBLIC_KEY)
		set_point(object, curve, &point);
	set_key_info(object, curve, &point);
	return attributes_result(object);
}

static CK_RV describe_public(struct attributes *public_key)
{
	struct eccp_key *key = NULL;
	CK_RV rv = ec_open_public(public_key, &key);

	if (rv == CKR_OK)
		rv = describe(key, public_key);
	eccp_key_free(key);
	return rv;
}

static CK_RV agree(const struct eccp_key *key, struct eccp_bytes peer, uint8_t *secret, size_t *size)
{
	struct point point;

	if (!read_point(eccp_key_curve(key), peer, &point))
		return CKR_MECHANISM_PARAM_INVALID;

	int status = eccp_key_ecdh(key, point.bytes, point.size, secret, size);

	return status == ECCP_ERR_BAD_POINT ? CKR_MECHANISM_PARAM_INVALID : card_result(status);
}

static void add_weierstrass(CK_MECHANISM_INFO *info)
{
	enum eccp_curve curve;

	for (size_t i = 0; (curve = eccp_curve_at(i)); i++) {
		EC_GROUP *group = type_of(curve) == CKK_EC ? new_group(curve) : NULL;

		if (group)
			key_sizes_include(info, (CK_ULONG)EC_GROUP_get_degree(group));
		EC_GROUP_free(group);
	}
	info->flags |= CKF_EC_F_P | CKF_EC_NAMEDCURVE | CKF_EC_UNCOMPRESS | CKF_EC_COMPRESS;
}

static void add_25519(CK_MECHANISM_INFO *info)
{
	key_sizes_include(info, CURVE25519_BITS);
	info->flags |= CKF_EC_F_P | CKF_EC_NAMEDCURVE | CKF_EC_CURVENAME;
}

static const struct rule RULES[] = {
	{ CKA_EC_PARAMS, PUBLIC_KEY | PRIVATE_KEY, REQUIRED, 0 },
	{ CKA_EC_POINT, PUBLIC_KEY, REQUIRED | MATERIAL, 0 },
	{ CKA_VALUE, PRIVATE_KEY, REQUIRED | MATERIAL | CONCEALED, 0 },
	{ 0 },
};

#define ON_ANY_CURVE                                                                     \
	.rules = RULES, .parameters = CKA_EC_PARAMS, .generate = generate, .wrap = wrap, \
	.describe = describe, .describe_public = describe_public, .agree = agree

const struct key_type KEY_TYPE_EC = {
	.type = CKK_EC,
	.uses = CKF_SIGN | CKF_DERIVE,
	.default_uses = CKF_SIGN,
	.add_to_info = add_weierstrass,
	ON_ANY_CURVE,
};

const struct key_type KEY_TYPE_EDWARDS = {
	.type = CKK_EC_EDWARDS,
	.uses = CKF_SIGN,
	.default_uses = CKF_SIGN,
	.add_to_info = add_25519,
	ON_ANY_CURVE,
};

const struct key_type KEY_TYPE_MONTGOMERY = {
	.type = CKK_EC_MONTGOMERY,
	.uses = CKF_DERIVE,
	.default_uses = CKF_DERIVE,
	.add_to_info = add_25519,
	ON_ANY_CURVE,
};
