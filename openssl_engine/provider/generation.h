/* SPDX-License-Identifier: BSD-2-Clause */
/* EC key generation: the part of key management that the card does. */
#ifndef GENERATION_H
#define GENERATION_H

#include <openssl/core_dispatch.h>

OSSL_FUNC_keymgmt_gen_init_fn keymgmt_gen_init;
OSSL_FUNC_keymgmt_gen_set_template_fn keymgmt_gen_set_template;
OSSL_FUNC_keymgmt_gen_set_params_fn keymgmt_gen_set_params;
OSSL_FUNC_keymgmt_gen_settable_params_fn keymgmt_gen_settable_params;
OSSL_FUNC_keymgmt_gen_fn keymgmt_gen;
OSSL_FUNC_keymgmt_gen_cleanup_fn keymgmt_gen_cleanup;

#endif
