/* SPDX-License-Identifier: BSD-2-Clause */
#include "wrapped.h"

#include <stdatomic.h>

#include "core/error.h"

#define WRAPPED_PARAM "wrapped"

struct blob {
	size_t size;
	uint8_t bytes[ECCP_MAX_BLOB_SIZE];
};

static int read_blob(const struct eccp_key *wrapped, struct blob *blob)
{
	blob->size = sizeof(blob->bytes);
	return eccp_key_blob(wrapped, blob->bytes, &blob->size);
}

/* `status` is that of making the blob. */
static struct eccp_key *parse(int status, const struct blob *blob)
{
	struct eccp_key *wrapped = NULL;

	if (status == ECCP_OK)
		status = eccp_key_new_wrapped(&wrapped, blob->bytes, blob->size);
	if (status != ECCP_OK)
		error_raise_status(REASON_REQUEST_FAILED, status);
	return wrapped;
}

struct eccp_key *wrapped_copy(const struct eccp_key *wrapped)
{
	struct blob blob;

	return parse(read_blob(wrapped, &blob), &blob);
}

struct eccp_key *wrapped_from_reference(const void *reference, size_t size)
{
	const struct eccp_key *const *wrapped = reference;

	return size == sizeof(void *) ? wrapped_copy(*wrapped) : NULL;
}

const OSSL_PARAM *wrapped_add_setting(const OSSL_PARAM theirs[], const OSSL_PARAM *_Atomic *kept)
{
	static const OSSL_PARAM ours[] = { OSSL_PARAM_int(WRAPPED_PARAM, NULL), OSSL_PARAM_END };
	const OSSL_PARAM *first = *kept;

	if (first)
		return first;

	OSSL_PARAM *merged = OSSL_PARAM_merge(theirs, ours);

	if (atomic_compare_exchange_strong(kept, &first, merged))
		return merged;
	OSSL_PARAM_free(merged);
	return first;
}

bool wrapped_read_setting(const OSSL_PARAM params[], int *value)
{
	const OSSL_PARAM *setting = OSSL_PARAM_locate_const(params, WRAPPED_PARAM);

	return !setting || OSSL_PARAM_get_int(setting, value);
}

struct eccp_key *wrapped_generate(enum eccp_curve curve, bool seeded)
{
	struct blob blob = { .size = sizeof(blob.bytes) };

	if (curve && !seeded)
		return parse(eccp_generate_wrapped_key(curve, 0, blob.bytes, &blob.size), &blob);
	RAISE(REASON_WRAPPED_KEY, "it needs the name of one of the card's curves, and takes no seed");
	return NULL;
}

/* Of all requests that open a blob, this one needs no permission and no curve arithmetic. */
int wrapped_try(const struct eccp_key *wrapped)
{
	struct blob blob;
	struct blob unused = { .size = sizeof(unused.bytes) };
	int status = read_blob(wrapped, &blob);

	return status == ECCP_OK ? eccp_rewrap_key(blob.bytes, blob.size, unused.bytes, &unused.size) :
				   status;
}

bool wrapped_validate(const struct eccp_key *wrapped)
{
	int status = wrapped_try(wrapped);

	if (status != ECCP_OK)
		error_raise_status(REASON_REQUEST_FAILED, status);
	return status == ECCP_OK;
}

int wrapped_refuse_export(void)
{
	RAISE(REASON_WRAPPED_KEY,
	      "its private half never leaves the card; it can only be written as PEM, with no passphrase");
	return 0;
}

int wrapped_refuse_change(void)
{
	RAISE(REASON_WRAPPED_KEY, "neither half can be replaced");
	return 0;
}

int wrapped_refuse_agreement(void)
{
	RAISE(REASON_WRAPPED_KEY, "it needs a peer's key on the same named curve, and room for the result");
	return 0;
}

int wrapped_refuse_short_buffer(void)
{
	RAISE(REASON_WRAPPED_KEY, "the buffer is too small for a signature");
	return 0;
}
