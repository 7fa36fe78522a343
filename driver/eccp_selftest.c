// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The known-answer test: every operation on P-256 and on P-384, which take the
 * processor's one-limb and two-limb paths, spread over all the queues.
 */

#if __has_include(<linux/hex.h>)
#include <linux/hex.h>
#endif
#include <linux/slab.h>

#include "eccp_curve.h"
#include "eccp_device.h"

enum eccp_number { NONE, KEY, NONCE, X, Y, R, S, DIGEST, BASE_X, BASE_Y, NUMBER_COUNT };

/* From SigGen.txt of NIST's FIPS 186-3 vectors, with the curve's base point. */
static const struct eccp_vector {
	const struct eccp_curve *curve;
	const char *numbers[NUMBER_COUNT];
} eccp_vectors[] = {
	{ &eccp_curves[ECCP_P256], {
		[KEY] = "519b423d715f8b581f4fa8ee59f4771a5b44c8130b4e3eacca54a56dda72b464",
		[NONCE] = "94a1bbb14b906a61a280f245f9e93c7f3b4a6247824f5d33b9670787642a68de",
		[X] = "1ccbe91c075fc7f4f033bfa248db8fccd3565de94bbfb12f3c59ff46c271bf83",
		[Y] = "ce4014c68811f9a21a1fdb2c0e6113e06db7ca93b7404e78dc7ccd5ca89a4ca9",
		[R] = "f3ac8061b514795b8843e3d6629527ed2afd6b1f6a555a7acabb5e6f79c8c2ac",
		[S] = "8bf77819ca05a6b2786c76262bf7371cef97b218e96f175a3ccdda2acc058903",
		[DIGEST] = "44acf6b7e36c1342c2c5897204fe09504e1e2efb1a900377dbc4e7a6a133ec56",
		[BASE_X] = "6b17d1f2e12c4247f8bce6e563a440f277037d812deb33a0f4a13945d898c296",
		[BASE_Y] = "4fe342e2fe1a7f9b8ee7eb4a7c0f9e162bce33576b315ececbb6406837bf51f5",
	} },
	{ &eccp_curves[ECCP_P384], {
		[KEY] = "201b432d8df14324182d6261db3e4b3f46a8284482d52e37"
			"0da41e6cbdf45ec2952f5db7ccbce3bc29449f4fb080ac97",
		[NONCE] = "dcedabf85978e090f733c6e16646fa34df9ded6e5ce28c66"
			  "76a00f58a25283db8885e16ce5bf97f917c81e1f25c9c771",
		[X] = "c2b47944fb5de342d03285880177ca5f7d0f2fcad7678cce"
		      "4229d6e1932fcac11bfc3c3e97d942a3c56bf34123013dbf",
		[Y] = "37257906a8223866eda0743c519616a76a758ae58aee81c5"
		      "fd35fbf3a855b7754a36d4a0672df95d6c44a81cf7620c2d",
		[R] = "50835a9251bad008106177ef004b091a1e4235cd0da84fff"
		      "54542b0ed755c1d6f251609d14ecf18f9e1ddfe69b946e32",
		[S] = "0475f3d30c6463b646e8d3bf2455830314611cbde404be51"
		      "8b14464fdb195fdcc92eb222e61f426a4a592c00a6a89721",
		[DIGEST] = "31a452d6164d904bb5724c878280231eae705c29ce9d4bc7"
			   "d58e020e1085f17eebcc1a38f0ed0bf2b344d81fbd896825",
		[BASE_X] = "aa87ca22be8b05378eb1c71ef320ad746e1d3b628ba79b98"
			   "59f741e082542a385502f25dbf55296c3a545e3872760ab7",
		[BASE_Y] = "3617de4a96262c6f5d9e98bf9292dc29f8f41dbd289a147c"
			   "e9da3113b5f0b8c00a60b1ce1d7e819d7a431d7c90ea0e5f",
	} },
};

static const struct eccp_check {
	const char *name;
	enum eccp_record_op op;
	enum eccp_number operands[ECCP_VERIFY_IN_COUNT];
	enum eccp_number results[ECCP_SIGN_OUT_COUNT];
	enum eccp_record_status status;
} eccp_checks[] = {
	{ "signing", ECCP_RECORD_OP_SIGN, { KEY, NONCE, DIGEST }, { R, S } },
	{ "a good signature", ECCP_RECORD_OP_VERIFY, { X, Y, R, S, DIGEST } },
	{ "a bad signature", ECCP_RECORD_OP_VERIFY, { X, Y, R, S, NONCE },
	  .status = ECCP_RECORD_STATUS_BAD_SIGNATURE },
	{ "a public key", ECCP_RECORD_OP_KEYGEN, { KEY }, { X, Y } },
	{ "a shared secret", ECCP_RECORD_OP_ECDH, { KEY, BASE_X, BASE_Y }, { X } },
	{ "a point off the curve", ECCP_RECORD_OP_ECDH, { KEY, BASE_X, Y },
	  .status = ECCP_RECORD_STATUS_BAD_POINT },
};

#define ECCP_TRIAL_COUNT (ARRAY_SIZE(eccp_vectors) * ARRAY_SIZE(eccp_checks))

struct eccp_trial {
	const struct eccp_vector *vector;
	const struct eccp_check *check;
	struct eccp_request request;
	union eccp_record expected;
};

static void eccp_fill(union eccp_record *record, const struct eccp_vector *vector,
		      const enum eccp_number *numbers, size_t count)
{
	size_t i;

	for (i = 0; i < count && numbers[i] != NONE; i++)
		WARN_ON_ONCE(hex2bin(eccp_operand(record, vector->curve, i),
				     vector->numbers[numbers[i]], vector->curve->bytes));
}

/* The trials are judged together, once the queues are empty. */
static void eccp_trial_done(struct eccp_request *request)
{
}

static void eccp_trial_begin(struct eccp_trial *trial, struct eccp_queue *queue)
{
	union eccp_record *record = &trial->request.record;
	const struct eccp_vector *vector = trial->vector;
	const struct eccp_check *check = trial->check;

	eccp_fill(&trial->expected, vector, check->results, ARRAY_SIZE(check->results));
	eccp_record_init(record, vector->curve, check->op);
	eccp_fill(record, vector, check->operands, ARRAY_SIZE(check->operands));
	eccp_record_blind(record, vector->curve);
	trial->request.done = eccp_trial_done;
	eccp_queue_inject(queue, &trial->request);
}

static bool eccp_trial_passed(const struct eccp_trial *trial)
{
	const union eccp_record *record = &trial->request.record;

	return eccp_record_status(record) == trial->check->status &&
	       !memcmp(record->bytes + ECCP_HEADER_BYTES, trial->expected.bytes + ECCP_HEADER_BYTES,
		       sizeof(*record) - ECCP_HEADER_BYTES);
}

static int eccp_judge(struct eccp_device *edev, const struct eccp_trial *trials)
{
	const struct eccp_trial *trial;

	for (trial = trials; trial < trials + ECCP_TRIAL_COUNT; trial++) {
		if (eccp_trial_passed(trial))
			continue;
		pci_err(edev->pdev, "self-test: wrong answer for %s on %s, with status %u\n",
			trial->check->name, trial->vector->curve->name,
			eccp_record_status(&trial->request.record));
		return -EBADMSG;
	}
	return 0;
}

/*
 * Tests a card whose queues are paused and empty. Returns 0, -EBADMSG after a
 * wrong answer, -EIO if the card broke down first, or -ENOMEM.
 */
int eccp_selftest(struct eccp_device *edev)
{
	struct eccp_trial *trials;
	const char *trouble;
	int err;
	u32 i;

	trials = kvcalloc(ECCP_TRIAL_COUNT, sizeof(*trials), GFP_KERNEL);
	if (!trials)
		return -ENOMEM;
	for (i = 0; i < ECCP_TRIAL_COUNT; i++) {
		trials[i].vector = &eccp_vectors[i / ARRAY_SIZE(eccp_checks)];
		trials[i].check = &eccp_checks[i % ARRAY_SIZE(eccp_checks)];
		eccp_trial_begin(&trials[i], &edev->queues[i % edev->queue_count]);
	}

	trouble = eccp_drain(edev);
	if (trouble)
		pci_warn(edev->pdev, "self-test: %s\n", trouble);
	err = trouble ? -EIO : eccp_judge(edev, trials);
	kvfree(trials);
	return err;
}
