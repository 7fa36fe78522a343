/* SPDX-License-Identifier: BSD-2-Clause */
/* One operation on random, throw-away inputs, whose answer OpenSSL can check. */
#ifndef TEST_CASE_H
#define TEST_CASE_H

#include "key.h"

/* Indexes into a test case's inputs, which are in the order that eccp_prepare() takes. */
enum { SIGN_DIGEST }; /* with Ed25519, a message stands for a digest */
enum { VERIFY_SIGNATURE, VERIFY_DIGEST };
enum { ECDH_PEER_KEY };

#define MAX_INPUTS 2

struct test_case {
	enum eccp_op op;
	bool invalid; /* an input is one that the card must reject */
	struct key key;
	bool shares_key; /* with every case on its curve */
	int status; /* the card's, and its answer is the `result` */
	union {
		struct {
			size_t input_count;
			struct value inputs[MAX_INPUTS];
			struct value peer_private_key; /* of a key agreement */
			struct value result;
		};
		struct {
			struct residue input;
			struct residue result;
		} rsa;
	};
};

/* A curve of each family that signs, for checks that need not try all. */
#define SAMPLE_CURVES 3
extern const enum eccp_curve sample_curves[SAMPLE_CURVES];

/* RSA keys are slow to make, so the cases of one size take turns with this many. */
#define RSA_TEST_KEYS 4

/* What such a case tests, such as "signing". NULL if there is none: then it cannot be drawn. */
const char *test_case_title(enum eccp_op op, bool invalid);

/* Whether the status is the whole answer, so that only an invalid case can expose a card. */
bool op_gives_verdict(enum eccp_op op);

void test_case_draw(struct test_case *test, enum eccp_curve curve, enum eccp_op op, bool invalid);
void test_case_draw_with_key(struct test_case *test, const struct key *key, enum eccp_op op,
			     bool invalid);

/* A request for it, which runs only on a card, and has the case as its context. */
struct eccp_request *test_case_request(struct test_case *test);

/* Takes the answer of such a request into its case, and frees the request. Returns the status. */
int test_case_take_answer(struct eccp_request *request);

/* Both of those, on any card. */
void test_case_run(struct test_case *test);

bool test_case_passed(const struct test_case *test);

/* Operations a second with OpenSSL on one core, with one key, as `openssl speed` has. */
double openssl_rate(enum eccp_curve curve, enum eccp_op op);

#endif
