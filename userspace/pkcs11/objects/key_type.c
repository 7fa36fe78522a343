/* SPDX-License-Identifier: BSD-2-Clause */
#include "key_type.h"

#include <string.h>

static const struct key_type *const KEY_TYPES[] = {
	&KEY_TYPE_EC, &KEY_TYPE_EDWARDS, &KEY_TYPE_MONTGOMERY, &KEY_TYPE_RSA, NULL,
};

bool is_private_key(const struct attributes *object)
{
	return attributes_number(object, CKA_CLASS) == CKO_PRIVATE_KEY;
}

const struct key_type *key_type_of(const struct attributes *object)
{
	const struct key_type *const *each = KEY_TYPES;

	if (!is_private_key(object) && attributes_number(object, CKA_CLASS) != CKO_PUBLIC_KEY)
		return NULL;
	while (*each && (*each)->type != attributes_number(object, CKA_KEY_TYPE))
		each++;
	return *each;
}

const struct key_type *key_type_for(enum eccp_curve algorithm)
{
	if (algorithm == ECCP_CURVE_ED25519)
		return &KEY_TYPE_EDWARDS;
	if (algorithm == ECCP_CURVE_X25519)
		return &KEY_TYPE_MONTGOMERY;
	return strcmp(eccp_curve_openssl_name(algorithm), "RSA") == 0 ? &KEY_TYPE_RSA : &KEY_TYPE_EC;
}

void key_sizes_include(CK_MECHANISM_INFO *info, CK_ULONG bits)
{
	if (!info->ulMinKeySize || bits < info->ulMinKeySize)
		info->ulMinKeySize = bits;
	if (bits > info->ulMaxKeySize)
		info->ulMaxKeySize = bits;
}
