/* SPDX-License-Identifier: BSD-2-Clause */
#include "curve.h"

#include <stdio.h>
#include <string.h>

#include "eccp_records.h"

#define CURVE(symbol, id, name, openssl_name, field_bits, order_bits, order)           \
	{ ECCP_CURVE_##symbol, ECCP_MONTGOMERY_CURVES >> (id) & 1, name, openssl_name, \
	  ((field_bits) + 7) / 8, order_bits, sizeof(order) - 1, (const uint8_t *)(order) },

static const struct curve curves[] = { ECCP_FOR_EACH_CURVE(CURVE) };

#define CURVE_COUNT (sizeof(curves) / sizeof(curves[0]))

const struct curve *curve_find(enum eccp_curve id)
{
	for (size_t i = 0; i < CURVE_COUNT; i++)
		if (curves[i].id == id)
			return &curves[i];
	return NULL;
}

enum eccp_curve eccp_curve_at(size_t index)
{
	return index < CURVE_COUNT ? curves[index].id : ECCP_CURVE_NONE;
}

/* Unlike tolower(), the same in every locale. */
static int ascii_lower(char letter)
{
	return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

static bool same_name(const char *a, const char *b)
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

static bool is_called(const struct curve *curve, const char *name)
{
	char sec_name[32];
	char ssh_name[32];

	if (same_name(name, curve->name) || same_name(name, curve->openssl_name))
		return true;
	if (strncmp(curve->name, "P-", 2) != 0)
		return false;
	snprintf(sec_name, sizeof(sec_name), "sec%sr1", curve->name);
	snprintf(ssh_name, sizeof(ssh_name), "nist%s", curve->name);
	return same_name(name, sec_name) || same_name(name, ssh_name);
}

enum eccp_curve eccp_curve_by_name(const char *name)
{
	for (size_t i = 0; name && i < CURVE_COUNT; i++)
		if (is_called(&curves[i], name))
			return curves[i].id;
	return ECCP_CURVE_NONE;
}

const char *eccp_curve_name(enum eccp_curve curve)
{
	const struct curve *known = curve_find(curve);

	return known ? known->name : NULL;
}

const char *eccp_curve_openssl_name(enum eccp_curve curve)
{
	const struct curve *known = curve_find(curve);

	return known ? known->openssl_name : NULL;
}

int eccp_curve_has_op(enum eccp_curve curve, enum eccp_op op)
{
	const struct curve *known = curve_find(curve);

	switch (op) {
	case ECCP_OP_SIGN:
	case ECCP_OP_VERIFY:
		return known && !known->montgomery;
	case ECCP_OP_KEYGEN:
	case ECCP_OP_ECDH:
		return known != NULL;
	}
	return 0;
}

size_t eccp_private_key_size(enum eccp_curve curve)
{
	const struct curve *known = curve_find(curve);

	return known ? known->order_bytes : 0;
}

size_t eccp_public_key_size(enum eccp_curve curve)
{
	const struct curve *known = curve_find(curve);

	if (!known)
		return 0;
	return known->montgomery ? known->field_bytes : 1 + 2 * known->field_bytes;
}

size_t eccp_signature_size(enum eccp_curve curve)
{
	return eccp_curve_has_op(curve, ECCP_OP_SIGN) ? 2 * eccp_private_key_size(curve) : 0;
}

size_t eccp_secret_size(enum eccp_curve curve)
{
	const struct curve *known = curve_find(curve);

	return known ? known->field_bytes : 0;
}
