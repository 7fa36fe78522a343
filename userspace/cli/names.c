/* SPDX-License-Identifier: BSD-2-Clause */
#include "names.h"

#include <openssl/crypto.h>

#include "failure.h"
#include "text.h"

enum eccp_op op_after(enum eccp_op op)
{
	for (enum eccp_op next = op + 1; next < ECCP_OP_LIMIT; next++)
		if (eccp_op_name(next))
			return next;
	return 0;
}

const char *op_name(enum eccp_op op)
{
	const char *name = eccp_op_name(op);

	return name ? name : lasting_text("%u", op);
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
