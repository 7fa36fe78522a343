/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Keeps requests in flight through one of libeccp's queues, and submits again whatever it reaps.
 * Usage: libeccp-loop sign|verify CURVE DEPTH IDLE_QUEUES
 */
#include <stdlib.h>
#include <string.h>

#include <eccp.h>

#include "rounds.h"

#define MAX_DEPTH 512

struct loop {
	enum eccp_op op;
	struct eccp_key *key;
	struct eccp_queue *queue;
	uint8_t digest[32];
	uint8_t signature[ECCP_MAX_VALUE_SIZE];
	size_t signature_size;
	size_t depth;
	struct eccp_request *requests[MAX_DEPTH];
};

static void make_key(struct loop *loop, enum eccp_curve curve)
{
	uint8_t secret[ECCP_MAX_VALUE_SIZE], point[ECCP_MAX_VALUE_SIZE];
	size_t secret_size = sizeof(secret), point_size = sizeof(point);

	CHECK(eccp_generate_key(curve, secret, &secret_size, point, &point_size) == ECCP_OK);
	CHECK(eccp_key_new(&loop->key, curve, secret, secret_size, point, point_size) == ECCP_OK);
	loop->signature_size = sizeof(loop->signature);
	if (loop->op == ECCP_OP_VERIFY)
		CHECK(eccp_sign(curve, secret, secret_size, loop->digest, sizeof(loop->digest),
				loop->signature, &loop->signature_size) == ECCP_OK);
}

/* Returns how many of these it has submitted. */
static size_t submit(struct loop *loop, struct eccp_request **requests, size_t count, size_t left)
{
	const struct eccp_bytes both[] = { { loop->signature, loop->signature_size },
					   { loop->digest, sizeof(loop->digest) } };
	bool signs = loop->op == ECCP_OP_SIGN;
	const struct eccp_bytes *inputs = signs ? &both[1] : both;

	if (count > left)
		count = left;
	for (size_t i = 0; i < count; i++) {
		if (signs)
			memcpy(loop->digest, &(size_t){ left - i }, sizeof(size_t));
		CHECK(eccp_prepare(requests[i], loop->op, loop->key, inputs, signs ? 1 : 2) == ECCP_OK);
	}
	CHECK(!count || eccp_submit(loop->queue, requests, count) == ECCP_OK);
	return count;
}

static void take_result(const struct loop *loop, const struct eccp_request *request)
{
	uint8_t signature[ECCP_MAX_VALUE_SIZE];

	if (loop->op == ECCP_OP_SIGN)
		CHECK(eccp_request_result(request, signature, &(size_t){ sizeof(signature) }) == ECCP_OK);
	else
		CHECK(eccp_request_status(request) == ECCP_OK);
}

static void run(struct loop *loop, size_t count)
{
	size_t submitted = submit(loop, loop->requests, loop->depth, count);

	for (size_t done = 0; done < count;) {
		struct eccp_request *reaped[MAX_DEPTH];
		int ready = eccp_reap(loop->queue, reaped, loop->depth, -1);

		CHECK(ready > 0);
		for (int i = 0; i < ready; i++)
			take_result(loop, reaped[i]);
		done += (size_t)ready;
		submitted += submit(loop, reaped, (size_t)ready, count - submitted);
	}
}

int main(int argc, char **argv)
{
	static struct loop loop;

	CHECK(argc == 5);
	loop.op = strcmp(argv[1], "sign") == 0 ? ECCP_OP_SIGN : ECCP_OP_VERIFY;
	CHECK(strcmp(argv[1], eccp_op_name(loop.op)) == 0);
	make_key(&loop, eccp_curve_by_name(argv[2]));
	loop.depth = number(argv[3]);
	loop.queue = eccp_queue_new();
	CHECK(loop.queue && loop.depth <= MAX_DEPTH);
	for (size_t i = 0; i < loop.depth; i++)
		loop.requests[i] = eccp_request_new();
	for (size_t idle = number(argv[4]); idle; idle--)
		CHECK(eccp_queue_fd(eccp_queue_new()) >= 0);

	for (size_t count; (count = next_round());) {
		double start = seconds_now();

		run(&loop, count);
		end_round(seconds_now() - start);
	}
}
