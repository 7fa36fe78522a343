/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * OpenSSL's default provider, called through its dispatch tables. Each of our objects wraps
 * one of its objects, so whatever the card does not compute behaves exactly as it always has.
 */
#ifndef STOCK_H
#define STOCK_H

#include <stdbool.h>

#include <openssl/core_dispatch.h>
#include <openssl/crypto.h>
#include <openssl/provider.h>

/* The functions that we call, as X(number, name). X25519 has only the common ones. */
#define COMMON_KEYMGMT(X)                                           \
	X(KEYMGMT_NEW, keymgmt_new)                                 \
	X(KEYMGMT_FREE, keymgmt_free)                               \
	X(KEYMGMT_DUP, keymgmt_dup)                                 \
	X(KEYMGMT_HAS, keymgmt_has)                                 \
	X(KEYMGMT_MATCH, keymgmt_match)                             \
	X(KEYMGMT_VALIDATE, keymgmt_validate)                       \
	X(KEYMGMT_IMPORT, keymgmt_import)                           \
	X(KEYMGMT_IMPORT_TYPES, keymgmt_import_types)               \
	X(KEYMGMT_EXPORT, keymgmt_export)                           \
	X(KEYMGMT_EXPORT_TYPES, keymgmt_export_types)               \
	X(KEYMGMT_GET_PARAMS, keymgmt_get_params)                   \
	X(KEYMGMT_GETTABLE_PARAMS, keymgmt_gettable_params)         \
	X(KEYMGMT_SET_PARAMS, keymgmt_set_params)                   \
	X(KEYMGMT_SETTABLE_PARAMS, keymgmt_settable_params)         \
	X(KEYMGMT_GEN_INIT, keymgmt_gen_init)                       \
	X(KEYMGMT_GEN_SET_PARAMS, keymgmt_gen_set_params)           \
	X(KEYMGMT_GEN_SETTABLE_PARAMS, keymgmt_gen_settable_params) \
	X(KEYMGMT_GEN, keymgmt_gen)                                 \
	X(KEYMGMT_GEN_CLEANUP, keymgmt_gen_cleanup)

#define STOCK_KEYMGMT(X)                                              \
	COMMON_KEYMGMT(X)                                             \
	X(KEYMGMT_QUERY_OPERATION_NAME, keymgmt_query_operation_name) \
	X(KEYMGMT_GEN_SET_TEMPLATE, keymgmt_gen_set_template)

#define STOCK_SIGNATURE(X)                                                \
	X(SIGNATURE_NEWCTX, signature_newctx)                             \
	X(SIGNATURE_FREECTX, signature_freectx)                           \
	X(SIGNATURE_DUPCTX, signature_dupctx)                             \
	X(SIGNATURE_SIGN_INIT, signature_sign_init)                       \
	X(SIGNATURE_SIGN, signature_sign)                                 \
	X(SIGNATURE_VERIFY_INIT, signature_verify_init)                   \
	X(SIGNATURE_VERIFY, signature_verify)                             \
	X(SIGNATURE_DIGEST_SIGN_INIT, signature_digest_sign_init)         \
	X(SIGNATURE_DIGEST_VERIFY_INIT, signature_digest_verify_init)     \
	X(SIGNATURE_GET_CTX_PARAMS, signature_get_ctx_params)             \
	X(SIGNATURE_GETTABLE_CTX_PARAMS, signature_gettable_ctx_params)   \
	X(SIGNATURE_SET_CTX_PARAMS, signature_set_ctx_params)             \
	X(SIGNATURE_SETTABLE_CTX_PARAMS, signature_settable_ctx_params)

#define COMMON_KEYEXCH(X)                     \
	X(KEYEXCH_NEWCTX, keyexch_newctx)     \
	X(KEYEXCH_FREECTX, keyexch_freectx)   \
	X(KEYEXCH_DUPCTX, keyexch_dupctx)     \
	X(KEYEXCH_INIT, keyexch_init)         \
	X(KEYEXCH_SET_PEER, keyexch_set_peer) \
	X(KEYEXCH_DERIVE, keyexch_derive)

#define STOCK_KEYEXCH(X)                                            \
	COMMON_KEYEXCH(X)                                           \
	X(KEYEXCH_GET_CTX_PARAMS, keyexch_get_ctx_params)           \
	X(KEYEXCH_GETTABLE_CTX_PARAMS, keyexch_gettable_ctx_params) \
	X(KEYEXCH_SET_CTX_PARAMS, keyexch_set_ctx_params)           \
	X(KEYEXCH_SETTABLE_CTX_PARAMS, keyexch_settable_ctx_params)

#define STOCK_FUNCTIONS(X) STOCK_KEYMGMT(X) STOCK_SIGNATURE(X) STOCK_KEYEXCH(X)
#define STOCK_MEMBER(number, name) OSSL_FUNC_##name##_fn *(name);

/* The names under which OpenSSL knows the algorithms. */
#define KEYMGMT_NAMES "EC:id-ecPublicKey:1.2.840.10045.2.1"
#define SIGNATURE_NAMES "ECDSA"
#define KEYEXCH_NAMES "ECDH"
#define X25519_NAMES "X25519:1.3.101.110"

extern struct stock {
	OSSL_LIB_CTX *library; /* our own, so that nothing fetched from it leads back to us */
	OSSL_PROVIDER *provider;
	void *context;
	STOCK_FUNCTIONS(STOCK_MEMBER)
	struct {
		COMMON_KEYMGMT(STOCK_MEMBER)
		COMMON_KEYEXCH(STOCK_MEMBER)
	} x25519;
} stock;

/* Fills in `stock`, once for the life of the process. */
bool stock_load(void);

#endif
