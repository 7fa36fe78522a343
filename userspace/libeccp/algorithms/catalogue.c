/* SPDX-License-Identifier: BSD-2-Clause */
#include "catalogue.h"

#include <stdio.h>
#include <string.h>

#include "eccp_formats.h"
#include "families.h"
#include "rsa_key.h"

#define CURVE(symbol, id, name, openssl_name, field_bits, order_bits, order, family)           \
	{ ECCP_CURVE_##symbol, name, openssl_name, &FAMILY_##family,                            \
	  &(const struct curve){ ((field_bits) + 7) / 8, order_bits, sizeof(order) - 1,         \
				 (const uint8_t *)(order) },                                    \
	  0 },
#define RSA_SIZE(symbol, id, name, openssl_name, bits) \
	{ ECCP_CURVE_##symbol, name, openssl_name, &FAMILY_RSA, NULL, (bits) / 8 },

static const struct algorithm algorithms[] = { ECCP_FOR_EACH_CURVE(CURVE) ECCP_FOR_EACH_RSA_SIZE(RSA_SIZE) };

#define COUNT (sizeof(algorithms) / sizeof(algorithms[0]))

const struct algorithm *algorithm_find(enum eccp_curve id)
{
	for (size_t i = 0; i < COUNT; i++)
		if (algorithms[i].id == id)
			return &algorithms[i];
	return NULL;
}

enum eccp_curve eccp_algorithm_at(size_t index)
{
	return index < COUNT ? algorithms[index].id : ECCP_CURVE_NONE;
}

enum eccp_curve eccp_curve_at(size_t index)
{
	return index < COUNT && algorithms[index].curve ? algorithms[index].id : ECCP_CURVE_NONE;
}

/* Unlike tolower(), the same in every locale. */
static int ascii_lower(char letter)
{
	return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

bool is_same_name(const char *a, const char *b)
{
	static const char separators[] = "-_ ";

	for (;; a++, b++) {
		a += strspn(a, separators);
		b += strspn(b, separators);
		if (ascii_lower(*a) != ascii_lower(*b))
			return false;
		if (!*a)
			return true;
	}
}

static bool is_called(const struct algorithm *algorithm, const char *name)
{
	char sec_name[32];
	char ssh_name[32];

	if (is_same_name(name, algorithm->name))
		return true;
	if (is_same_name(name, algorithm->openssl_name))
		return !is_rsa(algorithm); /* whose sizes share that name */
	if (strncmp(algorithm->name, "P-", 2) != 0)
		return false;
	snprintf(sec_name, sizeof(sec_name), "sec%sr1", algorithm->name);
	snprintf(ssh_name, sizeof(ssh_name), "nist%s", algorithm->name);
	return is_same_name(name, sec_name) || is_same_name(name, ssh_name);
}

enum eccp_curve eccp_curve_by_name(const char *name)
{
	for (size_t i = 0; name && i < COUNT; i++)
		if (is_called(&algorithms[i], name))
			return algorithms[i].id;
	return ECCP_CURVE_NONE;
}

const char *eccp_curve_name(enum eccp_curve curve)
{
	const struct algorithm *known = algorithm_find(curve);

	return known ? known->name : NULL;
}

const char *eccp_curve_openssl_name(enum eccp_curve curve)
{
	const struct algorithm *known = algorithm_find(curve);

	return known ? known->openssl_name : NULL;
}

int eccp_curve_has_op(enum eccp_curve curve, enum eccp_op op)
{
	return algorithm_find(curve) && eccp_op_name(op) && eccp_format_of((uint8_t)op, (uint16_t)curve);
}

size_t eccp_private_key_size(enum eccp_curve curve)
{
	const struct algorithm *known = algorithm_find(curve);

	if (is_rsa(known))
		return rsa_key_bytes(known);
	return known ? known->curve->order_bytes : 0;
}

size_t eccp_public_key_size(enum eccp_curve curve)
{
	const struct algorithm *known = algorithm_find(curve);

	if (is_rsa(known))
		return known->modulus_bytes;
	return known ? known->family->public_key_size(known->curve) : 0;
}

size_t eccp_signature_size(enum eccp_curve curve)
{
	if (is_rsa(algorithm_find(curve)))
		return eccp_public_key_size(curve);
	return eccp_curve_has_op(curve, ECCP_OP_SIGN) ? 2 * eccp_private_key_size(curve) : 0;
}

size_t eccp_secret_size(enum eccp_curve curve)
{
	return eccp_curve_has_op(curve, ECCP_OP_ECDH) ? algorithm_find(curve)->curve->field_bytes : 0;
}
