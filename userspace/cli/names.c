/* SPDX-License-Identifier: BSD-2-Clause */
#include "names.h"

#include <strings.h>

#include <openssl/crypto.h>

#include "failure.h"

const enum eccp_op all_ops[OP_COUNT] = { ECCP_OP_SIGN, ECCP_OP_VERIFY, ECCP_OP_KEYGEN,
					 ECCP_OP_ECDH };

const char *op_name(enum eccp_op op)
{
	static const char *const names[] = {
		[ECCP_OP_SIGN] = "sign",
		[ECCP_OP_VERIFY] = "verify",
		[ECCP_OP_KEYGEN] = "keygen",
		[ECCP_OP_ECDH] = "ecdh",
	};

	return names[op];
}

enum eccp_op op_by_name(const char *name)
{
	for (size_t i = 0; i < OP_COUNT; i++)
		if (strcasecmp(name, op_name(all_ops[i])) == 0)
			return all_ops[i];
	fail("unknown operation '%s'; the operations are sign, verify, keygen and ecdh", name);
}

enum eccp_curve curve_by_name(const char *name)
{
	enum eccp_curve curve = eccp_curve_by_name(name);

	if (curve == ECCP_CURVE_NONE)
		fail("unknown curve '%s'; the curves are %s", name, all_curve_names());
	return curve;
}

const char *all_curve_names(void)
{
	static char names[512];

	*names = '\0';
	for (size_t i = 0; eccp_curve_at(i); i++) {
		OPENSSL_strlcat(names, i ? ", " : "", sizeof(names));
		OPENSSL_strlcat(names, eccp_curve_name(eccp_curve_at(i)), sizeof(names));
	}
	return names;
}
