/* SPDX-License-Identifier: BSD-2-Clause */
#include "names.h"

#include <string.h>

#include <openssl/sha.h>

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

enum eccp_curve curve_after(enum eccp_curve curve)
{
	size_t next = 0;

	while (curve && eccp_algorithm_at(next++) != curve)
		;
	return eccp_algorithm_at(next);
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
	const char *names = "";

	FOR_EACH_CURVE(curve)
		names = list_with(names, eccp_curve_name(curve));
	return names;
}

static void release_hash(int exit_status, void *hash)
{
	(void)exit_status;
	EVP_MD_free(hash);
}

const EVP_MD *hash_by_name(const char *name)
{
	char *dashed = lasting_text("%s", name);

	for (char *underscore = dashed; (underscore = strchr(underscore, '_'));)
		*underscore = '-';

	EVP_MD *hash = EVP_MD_fetch(NULL, dashed, NULL);

	if (!hash)
		fail("unknown hash '%s'; try SHA-256, SHA-384, SHA-512 or SHA3-256", name);
	release_at_exit(release_hash, hash);
	if (EVP_MD_get_size(hash) < SHA_DIGEST_LENGTH || EVP_MD_get_flags(hash) & EVP_MD_FLAG_XOF)
		fail("the hash '%s' cannot be used with ECDSA or RSA; try SHA-256", name);
	return hash;
}
