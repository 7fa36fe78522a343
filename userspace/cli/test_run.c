/* SPDX-License-Identifier: BSD-2-Clause */
#include "test_run.h"

#include <stdlib.h>

#include "failure.h"
#include "progress.h"

#define REAP_MILLISECONDS 500

static struct eccp_request *request_for(const struct card *card, struct test_case *test)
{
	const struct value *private_key = &test->key.private_key;
	const struct value *public_key = &test->key.public_key;
	struct eccp_request *request = must_have(eccp_request_new());
	struct eccp_bytes inputs[MAX_INPUTS];
	struct eccp_key *key;

	for (size_t i = 0; i < test->input_count; i++)
		inputs[i] = (struct eccp_bytes){ test->inputs[i].bytes, test->inputs[i].size };
	must_succeed(eccp_key_new(&key, test->key.curve, private_key->bytes, private_key->size,
				  public_key->bytes, public_key->size));
	must_succeed(eccp_key_set_card(key, card->number));
	must_succeed(eccp_prepare(request, test->op, key, inputs, test->input_count));
	eccp_key_free(key);
	eccp_request_set_context(request, test);
	return request;
}

void require_card(int status)
{
	if (status == ECCP_ERR_NO_CARD || status == ECCP_ERR_CARD_GONE)
		must_succeed(status);
}

static void take_answer(struct eccp_request *request)
{
	struct test_case *test = eccp_request_context(request);

	test->status = eccp_request_result(request, test->result.bytes, value_room(&test->result));
	eccp_request_free(request);
	require_card(test->status);
}

void run_test_cases(const struct card *card, size_t depth, struct test_case *tests, size_t count,
		    const char *activity)
{
	struct eccp_request **batch = must_have(calloc(depth, sizeof(struct eccp_request *)));
	struct eccp_queue *queue = must_have(eccp_queue_new());
	size_t sent = 0;
	size_t answered = 0;

	progress_begin(activity, count, "answered");
	while (answered < count) {
		size_t fresh = 0;

		while (sent < count && sent - answered < depth)
			batch[fresh++] = request_for(card, &tests[sent++]);
		must_succeed(eccp_submit(queue, batch, fresh));

		int reaped = eccp_reap(queue, batch, depth, REAP_MILLISECONDS);

		must_succeed(reaped < 0 ? reaped : ECCP_OK);
		for (int i = 0; i < reaped; i++, answered++)
			take_answer(batch[i]);
		progress_update(answered);
	}
	progress_end();
	eccp_queue_free(queue);
	free(batch);
}
