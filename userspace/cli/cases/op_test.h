/* SPDX-License-Identifier: BSD-2-Clause */
/* What a test case needs of one operation in one family: its inputs, and OpenSSL's way to do it. */
#ifndef OP_TEST_H
#define OP_TEST_H

#include "test_case.h"

/* OpenSSL, set up to repeat a test case's operation. */
struct reference {
	const struct test_case *test;
	EVP_PKEY_CTX *context;
	EVP_MD_CTX *message_context; /* NULL unless the operation takes a whole message */
	struct value value; /* the secret, or the signature as OpenSSL has it */
};

struct op_test {
	void (*draw_inputs)(struct test_case *test); /* NULL if the key is all */
	bool (*passed)(const struct test_case *test);
	void (*openssl_start)(struct reference *reference);
	bool (*openssl_run)(struct reference *reference);
};

extern const struct op_test ecdsa_sign_test;
extern const struct op_test ecdsa_verify_test;
extern const struct op_test ed25519_sign_test;
extern const struct op_test ed25519_verify_test;
extern const struct op_test rsa_sign_test;
extern const struct op_test keygen_test;
extern const struct op_test ecdh_test;

struct key draw_key(enum eccp_curve curve);

/* False if OpenSSL rejects the inputs. `answer` may be NULL. */
bool openssl_answer(const struct test_case *test, struct value *answer);

/* Whether the card's answer is this value, a signature that OpenSSL accepts, or OpenSSL's verdict. */
bool result_is(const struct test_case *test, const struct value *expected);
bool signature_is_valid(const struct test_case *test);
bool verdict_is_right(const struct test_case *test);

#endif
