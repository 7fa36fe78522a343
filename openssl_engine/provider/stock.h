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

/* From OpenSSL 3.4, which may load a module that was built for 3.0. */
#ifndef OSSL_FUNC_SIGNATURE_SIGN_MESSAGE_INIT
#define OSSL_FUNC_SIGNATURE_SIGN_MESSAGE_INIT 27
#define OSSL_FUNC_SIGNATURE_VERIFY_MESSAGE_INIT 30
OSSL_CORE_MAKE_FUNC(int, signature_sign_message_init, (void *, void *, const OSSL_PARAM[]))
OSSL_CORE_MAKE_FUNC(int, signature_verify_message_init, (void *, void *, const OSSL_PARAM[]))
#endif

/* The functions that we call, as X(number, name). */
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
	X(KEYMGMT_GEN_INIT, keymgmt_gen_init)                       \
	X(KEYMGMT_GEN_SET_PARAMS, keymgmt_gen_set_params)           \
	X(KEYMGMT_GEN_SETTABLE_PARAMS, keymgmt_gen_settable_params) \
	X(KEYMGMT_GEN, keymgmt_gen)                                 \
	X(KEYMGMT_GEN_CLEANUP, keymgmt_gen_cleanup)

#define ECX_KEYMGMT(X)                            \
	COMMON_KEYMGMT(X)                         \
	X(KEYMGMT_SET_PARAMS, keymgmt_set_params) \
	X(KEYMGMT_SETTABLE_PARAMS, keymgmt_settable_params)

#define EC_KEYMGMT(X)                                                 \
	ECX_KEYMGMT(X)                                                \
	X(KEYMGMT_QUERY_OPERATION_NAME, keymgmt_query_operation_name) \
	X(KEYMGMT_GEN_SET_TEMPLATE, keymgmt_gen_set_template)

#define COMMON_SIGNATURE(X)                                           \
	X(SIGNATURE_NEWCTX, signature_newctx)                         \
	X(SIGNATURE_FREECTX, signature_freectx)                       \
	X(SIGNATURE_DUPCTX, signature_dupctx)                         \
	X(SIGNATURE_DIGEST_SIGN_INIT, signature_digest_sign_init)     \
	X(SIGNATURE_DIGEST_VERIFY_INIT, signature_digest_verify_init) \
	X(SIGNATURE_GET_CTX_PARAMS, signature_get_ctx_params)         \
	X(SIGNATURE_GETTABLE_CTX_PARAMS, signature_gettable_ctx_params)

/* Ed25519 has these only in later releases. */
#define SIGNATURE_OF_DIGEST(X)                                \
	X(SIGNATURE_SIGN_INIT, signature_sign_init)           \
	X(SIGNATURE_SIGN, signature_sign)                     \
	X(SIGNATURE_VERIFY_INIT, signature_verify_init)       \
	X(SIGNATURE_VERIFY, signature_verify)                 \
	X(SIGNATURE_SET_CTX_PARAMS, signature_set_ctx_params) \
	X(SIGNATURE_SETTABLE_CTX_PARAMS, signature_settable_ctx_params)

/* The same. */
#define SIGNATURE_OF_MESSAGE(X)                                     \
	X(SIGNATURE_SIGN_MESSAGE_INIT, signature_sign_message_init) \
	X(SIGNATURE_VERIFY_MESSAGE_INIT, signature_verify_message_init)

#define SIGNATURE_IN_ONE_CALL(X)                        \
	X(SIGNATURE_DIGEST_SIGN, signature_digest_sign) \
	X(SIGNATURE_DIGEST_VERIFY, signature_digest_verify)

#define SIGNATURE_WITH_RECOVERY(X)                                      \
	X(SIGNATURE_VERIFY_RECOVER_INIT, signature_verify_recover_init) \
	X(SIGNATURE_VERIFY_RECOVER, signature_verify_recover)

#define ECDSA_SIGNATURE(X)                         \
	COMMON_SIGNATURE(X) SIGNATURE_OF_DIGEST(X) \
	X(SIGNATURE_DIGEST_SIGN_FINAL, signature_digest_sign_final)
#define RSA_SIGNATURE(X) ECDSA_SIGNATURE(X) SIGNATURE_WITH_RECOVERY(X)
#define ED25519_SIGNATURE(X) COMMON_SIGNATURE(X) SIGNATURE_IN_ONE_CALL(X)
#define LATER_ED25519_SIGNATURE(X) SIGNATURE_OF_DIGEST(X) SIGNATURE_OF_MESSAGE(X)

#define COMMON_KEYEXCH(X)                     \
	X(KEYEXCH_NEWCTX, keyexch_newctx)     \
	X(KEYEXCH_FREECTX, keyexch_freectx)   \
	X(KEYEXCH_DUPCTX, keyexch_dupctx)     \
	X(KEYEXCH_INIT, keyexch_init)         \
	X(KEYEXCH_SET_PEER, keyexch_set_peer) \
	X(KEYEXCH_DERIVE, keyexch_derive)

#define ECDH_KEYEXCH(X)                                             \
	COMMON_KEYEXCH(X)                                           \
	X(KEYEXCH_GET_CTX_PARAMS, keyexch_get_ctx_params)           \
	X(KEYEXCH_GETTABLE_CTX_PARAMS, keyexch_gettable_ctx_params) \
	X(KEYEXCH_SET_CTX_PARAMS, keyexch_set_ctx_params)           \
	X(KEYEXCH_SETTABLE_CTX_PARAMS, keyexch_settable_ctx_params)

#define RSA_CIPHER(X)                                                       \
	X(ASYM_CIPHER_NEWCTX, asym_cipher_newctx)                           \
	X(ASYM_CIPHER_FREECTX, asym_cipher_freectx)                         \
	X(ASYM_CIPHER_DUPCTX, asym_cipher_dupctx)                           \
	X(ASYM_CIPHER_ENCRYPT_INIT, asym_cipher_encrypt_init)               \
	X(ASYM_CIPHER_ENCRYPT, asym_cipher_encrypt)                         \
	X(ASYM_CIPHER_DECRYPT_INIT, asym_cipher_decrypt_init)               \
	X(ASYM_CIPHER_DECRYPT, asym_cipher_decrypt)                         \
	X(ASYM_CIPHER_GET_CTX_PARAMS, asym_cipher_get_ctx_params)           \
	X(ASYM_CIPHER_GETTABLE_CTX_PARAMS, asym_cipher_gettable_ctx_params) \
	X(ASYM_CIPHER_SET_CTX_PARAMS, asym_cipher_set_ctx_params)           \
	X(ASYM_CIPHER_SETTABLE_CTX_PARAMS, asym_cipher_settable_ctx_params)

#define STOCK_MEMBER(number, name) OSSL_FUNC_##name##_fn *(name);

/* The names under which OpenSSL knows the algorithms. */
#define EC_NAMES "EC:id-ecPublicKey:1.2.840.10045.2.1"
#define ECDSA_NAMES "ECDSA"
#define ECDH_NAMES "ECDH"
#define X25519_NAMES "X25519:1.3.101.110"
#define ED25519_NAMES "ED25519:1.3.101.112"
#define RSA_NAMES "RSA:rsaEncryption:1.2.840.113549.1.1.1"

/* Those for one type of key. What the type lacks is NULL. */
struct stock_functions {
	ECX_KEYMGMT(STOCK_MEMBER)
	RSA_SIGNATURE(STOCK_MEMBER)
	SIGNATURE_OF_MESSAGE(STOCK_MEMBER)
	SIGNATURE_IN_ONE_CALL(STOCK_MEMBER)
	COMMON_KEYEXCH(STOCK_MEMBER)
	RSA_CIPHER(STOCK_MEMBER)
};

extern struct stock {
	OSSL_LIB_CTX *library; /* our own, so that nothing fetched from it leads back to us */
	OSSL_PROVIDER *provider;
	void *context;
	EC_KEYMGMT(STOCK_MEMBER)
	ECDSA_SIGNATURE(STOCK_MEMBER)
	ECDH_KEYEXCH(STOCK_MEMBER)
	struct stock_functions x25519, ed25519, rsa;
} stock;

/* Fills in `stock`, once for the life of the process. */
bool stock_load(void);

#endif
