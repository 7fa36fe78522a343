/* SPDX-License-Identifier: BSD-2-Clause */
#include "test_run.h"

#include <stdlib.h>

#include "failure.h"
#include "progress.h"

#define REAP_MILLISECONDS 10 /* the other queues are not refilled meanwhile */

/* One queue, with its share of the depth. A large card has more contexts than one queue fills. */
struct feed {
	struct eccp_queue *queue;
	struct eccp_request **batch;
	size_t depth;
	size_t in_flight;
};

static struct eccp_request *request_for(const struct card *card, struct test_case *test)
{
	struct eccp_request *request = test_case_request(test);

	must_succeed(eccp_request_set_card(request, card->number));
	return request;
}

void require_card(int status)
{
	if (status == ECCP_ERR_NO_CARD || status == ECCP_ERR_CARD_GONE)
		must_succeed(status);
}

/* Sends tests from the first on, as far as the feed has room. Returns how many. */
static size_t top_up(struct feed *feed, const struct card *card, struct test_case *tests,
		     size_t count)
{
	size_t fresh = 0;

	for (; fresh < count && feed->in_flight < feed->depth; fresh++, feed->in_flight++)
		feed->batch[fresh] = request_for(card, &tests[fresh]);
	must_succeed(eccp_submit(feed->queue, feed->batch, fresh));
	return fresh;
}

static size_t take_answers(struct feed *feed)
{
	if (!feed->in_flight)
		return 0;

	int reaped = eccp_reap(feed->queue, feed->batch, feed->depth, REAP_MILLISECONDS);

	must_succeed(reaped < 0 ? reaped : ECCP_OK);
	for (int i = 0; i < reaped; i++)
		require_card(test_case_take_answer(feed->batch[i]));
	feed->in_flight -= (size_t)reaped;
	return (size_t)reaped;
}

static size_t queues_for(const struct card *card, size_t depth)
{
	return (depth + card->description.depth - 1) / card->description.depth;
}

size_t depth_that_fills(const struct card *card)
{
	const struct eccp_card_description *described = &card->description;
	size_t queues = queues_for(card, (size_t)2 * described->cores * described->contexts);
	/* One ring is the kernel's. Queues that shared another would finish after the rest. */
	size_t rings = described->queues > 1 ? described->queues - 1 : 1;

	return (queues < rings ? queues : rings) * described->depth;
}

void run_test_cases(const struct card *card, size_t depth, struct test_case *tests, size_t count,
		    const char *activity)
{
	size_t queues = queues_for(card, depth);
	struct feed *feeds = must_have(calloc(queues, sizeof(*feeds)));
	size_t sent = 0;
	size_t answered = 0;

	for (size_t i = 0; i < queues; i++) {
		feeds[i].queue = must_have(eccp_queue_new());
		feeds[i].depth = (depth + i) / queues;
		feeds[i].batch = must_have(calloc(feeds[i].depth, sizeof(struct eccp_request *)));
	}
	progress_begin(activity, count, "answered");
	for (size_t turn = 0; answered < count; turn++) {
		for (size_t i = 0; i < queues; i++)
			sent += top_up(&feeds[i], card, tests + sent, count - sent);
		answered += take_answers(&feeds[turn % queues]);
		progress_update(answered);
	}
	progress_end();
	for (size_t i = 0; i < queues; i++) {
		eccp_queue_free(feeds[i].queue);
		free(feeds[i].batch);
	}
	free(feeds);
}
