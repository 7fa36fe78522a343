/* SPDX-License-Identifier: BSD-2-Clause */
#include "attributes.h"

#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"

#define MAX_TEMPLATE_COUNT 1024 /* more than the standard has attributes */

enum attribute_kind attribute_kind(CK_ATTRIBUTE_TYPE type)
{
	switch (type) {
	case CKA_ALWAYS_AUTHENTICATE:
	case CKA_ALWAYS_SENSITIVE:
	case CKA_COPYABLE:
	case CKA_DECRYPT:
	case CKA_DERIVE:
	case CKA_DESTROYABLE:
	case CKA_ENCRYPT:
	case CKA_EXTRACTABLE:
	case CKA_LOCAL:
	case CKA_MODIFIABLE:
	case CKA_NEVER_EXTRACTABLE:
	case CKA_PRIVATE:
	case CKA_SENSITIVE:
	case CKA_SIGN:
	case CKA_SIGN_RECOVER:
	case CKA_TOKEN:
	case CKA_TRUSTED:
	case CKA_UNWRAP:
	case CKA_VERIFY:
	case CKA_VERIFY_RECOVER:
	case CKA_WRAP:
	case CKA_WRAP_WITH_TRUSTED:
		return KIND_BOOL;
	case CKA_CERTIFICATE_CATEGORY:
	case CKA_CERTIFICATE_TYPE:
	case CKA_CLASS:
	case CKA_JAVA_MIDP_SECURITY_DOMAIN:
	case CKA_KEY_GEN_MECHANISM:
	case CKA_KEY_TYPE:
	case CKA_MODULUS_BITS:
	case CKA_NAME_HASH_ALGORITHM:
	case CKA_VALUE_LEN:
		return KIND_NUMBER;
	case CKA_ALLOWED_MECHANISMS:
		return KIND_NUMBERS;
	case CKA_END_DATE:
	case CKA_START_DATE:
		return KIND_DATE;
	default:
		return KIND_BYTES;
	}
}

static bool is_well_formed(const CK_ATTRIBUTE *attribute)
{
	CK_ULONG size = attribute->ulValueLen;

	if (size > MAX_ATTRIBUTE_SIZE || (size && !attribute->pValue))
		return false;
	switch (attribute_kind(attribute->type)) {
	case KIND_BOOL:
		return size == sizeof(CK_BBOOL);
	case KIND_NUMBER:
		return size == sizeof(CK_ULONG);
	case KIND_NUMBERS:
		return size % sizeof(CK_ULONG) == 0;
	case KIND_DATE:
		return size == 0 || size == sizeof(CK_DATE);
	default:
		return true;
	}
}

bool template_is_sound(const CK_ATTRIBUTE *template, CK_ULONG count)
{
	return count <= MAX_TEMPLATE_COUNT && (template || !count);
}

CK_RV attributes_read(struct attributes *attributes, const CK_ATTRIBUTE *template, CK_ULONG count)
{
	static const CK_BBOOL yes = CK_TRUE;

	if (!template_is_sound(template, count))
		return CKR_ARGUMENTS_BAD;
	for (CK_ULONG i = 0; i < count; i++) {
		const CK_ATTRIBUTE *given = &template[i];

		if (!is_well_formed(given))
			return CKR_ATTRIBUTE_VALUE_INVALID;

		bool is_true = attribute_kind(given->type) == KIND_BOOL && *(CK_BBOOL *)given->pValue;

		if (!attributes_agree(attributes, given->type, is_true ? &yes : given->pValue,
				      given->ulValueLen))
			return CKR_TEMPLATE_INCONSISTENT;
	}
	return attributes_result(attributes);
}

static void free_value(const CK_ATTRIBUTE *attribute)
{
	buffer_free(&(struct buffer){ attribute->pValue, attribute->ulValueLen });
}

void attributes_free(struct attributes *attributes)
{
	for (size_t i = 0; i < attributes->count; i++)
		free_value(&attributes->items[i]);
	free(attributes->items);
	*attributes = (struct attributes){ 0 };
}

CK_RV attributes_result(const struct attributes *attributes)
{
	return attributes->out_of_memory ? CKR_HOST_MEMORY : CKR_OK;
}

static CK_ATTRIBUTE *find(const struct attributes *attributes, CK_ATTRIBUTE_TYPE type)
{
	for (size_t i = 0; i < attributes->count; i++)
		if (attributes->items[i].type == type)
			return &attributes->items[i];
	return NULL;
}

const CK_ATTRIBUTE *attributes_find(const struct attributes *attributes, CK_ATTRIBUTE_TYPE type)
{
	return find(attributes, type);
}

struct eccp_bytes attributes_bytes(const struct attributes *attributes, CK_ATTRIBUTE_TYPE type)
{
	const CK_ATTRIBUTE *found = find(attributes, type);

	return found ? (struct eccp_bytes){ found->pValue, found->ulValueLen } :
		       (struct eccp_bytes){ (const uint8_t *)"", 0 };
}

bool attributes_bool(const struct attributes *attributes, CK_ATTRIBUTE_TYPE type)
{
	const CK_ATTRIBUTE *found = find(attributes, type);

	return found && *(CK_BBOOL *)found->pValue;
}

CK_ULONG attributes_number(const struct attributes *attributes, CK_ATTRIBUTE_TYPE type)
{
	const CK_ATTRIBUTE *found = find(attributes, type);

	return found ? *(CK_ULONG *)found->pValue : CK_UNAVAILABLE_INFORMATION;
}

bool attributes_match(const struct attributes *attributes, const CK_ATTRIBUTE *wanted)
{
	const CK_ATTRIBUTE *found = find(attributes, wanted->type);

	return found && found->ulValueLen == wanted->ulValueLen &&
	       (!wanted->ulValueLen || memcmp(found->pValue, wanted->pValue, wanted->ulValueLen) == 0);
}

void attributes_set(struct attributes *attributes, CK_ATTRIBUTE_TYPE type, const void *value,
		    size_t size)
{
	CK_ATTRIBUTE *items = reallocarray(attributes->items, attributes->count + 1, sizeof(*items));
	struct buffer copy;

	if (items)
		attributes->items = items;
	if (!items || buffer_allocate(&copy, size) != CKR_OK) {
		attributes->out_of_memory = true;
		return;
	}
	if (size)
		memcpy(copy.data, value, size);
	attributes_remove(attributes, type);
	items[attributes->count++] = (CK_ATTRIBUTE){ type, copy.data, size };
}

void attributes_set_bool(struct attributes *attributes, CK_ATTRIBUTE_TYPE type, bool value)
{
	attributes_set(attributes, type, &(CK_BBOOL){ value }, sizeof(CK_BBOOL));
}

void attributes_set_number(struct attributes *attributes, CK_ATTRIBUTE_TYPE type, CK_ULONG value)
{
	attributes_set(attributes, type, &value, sizeof(value));
}

void attributes_set_all(struct attributes *attributes, const struct attributes *others)
{
	for (size_t i = 0; i < others->count; i++) {
		const CK_ATTRIBUTE *other = &others->items[i];

		attributes_set(attributes, other->type, other->pValue, other->ulValueLen);
	}
}

void attributes_remove(struct attributes *attributes, CK_ATTRIBUTE_TYPE type)
{
	CK_ATTRIBUTE *found = find(attributes, type);

	if (found) {
		free_value(found);
		*found = attributes->items[--attributes->count];
	}
}

bool attributes_agree(struct attributes *attributes, CK_ATTRIBUTE_TYPE type, const void *value,
		      size_t size)
{
	if (find(attributes, type))
		return attributes_match(attributes, &(CK_ATTRIBUTE){ type, (void *)value, size });
	attributes_set(attributes, type, value, size);
	return true;
}

bool attributes_agree_number(struct attributes *attributes, CK_ATTRIBUTE_TYPE type, CK_ULONG value)
{
	return attributes_agree(attributes, type, &value, sizeof(value));
}
