/* SPDX-License-Identifier: BSD-2-Clause */
/* Generation of thin keys. The card makes those on a curve, and OpenSSL those for RSA. */
#ifndef THIN_GENERATION_H
#define THIN_GENERATION_H

#include "thin_key.h"

void *thin_gen_init(const struct key_type *type, int selection, const OSSL_PARAM params[]);

/* `kept` holds the type's list from one call to the next. */
const OSSL_PARAM *thin_gen_settable_params(const struct key_type *type,
					   const OSSL_PARAM *_Atomic *kept);

OSSL_FUNC_keymgmt_gen_set_params_fn thin_gen_set_params;
OSSL_FUNC_keymgmt_gen_fn thin_gen;
OSSL_FUNC_keymgmt_gen_cleanup_fn thin_gen_cleanup;

#endif
