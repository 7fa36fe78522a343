/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What keys of all types share when they are wrapped. The stock key then has only the public half,
 * and libeccp's key, with the blob, stands for the private one.
 */
#ifndef WRAPPED_H
#define WRAPPED_H

#include <stdbool.h>

#include <eccp.h>

#include "provider.h"

/* NULL without memory. */
struct eccp_key *wrapped_copy(const struct eccp_key *wrapped);

/* A copy of the key that our decoder passes to keymgmt_load(). */
struct eccp_key *wrapped_from_reference(const void *reference, size_t size);

/* A generator's settings, and our `wrapped`. `kept` holds the list from one call to the next. */
const OSSL_PARAM *wrapped_add_setting(const OSSL_PARAM theirs[], const OSSL_PARAM *_Atomic *kept);

/* A value other than 0 asks for a wrapped key. False if it is no number. */
bool wrapped_read_setting(const OSSL_PARAM params[], int *value);

/* A new key from a card. NULL, with the cause on the error stack, if that fails. */
struct eccp_key *wrapped_generate(enum eccp_curve curve, bool seeded);

/* Has a card open the blob, which proves that the halves match. Returns libeccp's status. */
int wrapped_try(const struct eccp_key *wrapped);

/* The same, with the cause of a failure on the error stack. */
bool wrapped_validate(const struct eccp_key *wrapped);

/* The part of a selection that is the stock key's business. `wrapped` is NULL for a plain key. */
static inline int wrapped_stock_selection(const struct eccp_key *wrapped, int selection)
{
	if (!wrapped || !(selection & OSSL_KEYMGMT_SELECT_PRIVATE_KEY))
		return selection;
	return (selection & ~OSSL_KEYMGMT_SELECT_PRIVATE_KEY) | OSSL_KEYMGMT_SELECT_PUBLIC_KEY;
}

/* Whether the key is wrapped, and the selection includes its private half. */
static inline bool wrapped_is_selected(const struct eccp_key *wrapped, int selection)
{
	return wrapped && (selection & OSSL_KEYMGMT_SELECT_PRIVATE_KEY);
}

/* Each puts its cause on the error stack, and returns 0. */
int wrapped_refuse_export(void);
int wrapped_refuse_change(void);
int wrapped_refuse_agreement(void);
int wrapped_refuse_short_buffer(void);

#endif
