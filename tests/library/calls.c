/* SPDX-License-Identifier: BSD-2-Clause */
/* The blocking calls, and what the library says to a caller's mistakes. */
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "scenario.h"

#define THREADS 24

struct value {
	uint8_t bytes[ECCP_MAX_VALUE_SIZE];
	size_t size;
};

static size_t *room(struct value *value)
{
	value->size = sizeof(value->bytes);
	return &value->size;
}

static bool equal(const struct value *a, const struct value *b)
{
	return a->size == b->size && memcmp(a->bytes, b->bytes, a->size) == 0;
}

void round_trip(char **arguments)
{
	static const uint8_t digest[] = "short";
	struct value key;
	struct value point;
	struct value other_point;
	struct value a;
	struct value b;

	CHECK_OK(eccp_generate_key(CURVE, key.bytes, room(&key), point.bytes, room(&point)));
	CHECK(key.size == WIDTH && point.size == 1 + 2 * WIDTH);
	CHECK_OK(eccp_public_key(CURVE, private_key, WIDTH, other_point.bytes, room(&other_point)));

	CHECK_OK(eccp_ecdh(CURVE, key.bytes, key.size, other_point.bytes, other_point.size, a.bytes,
			   room(&a)));
	CHECK_OK(eccp_ecdh(CURVE, private_key, WIDTH, point.bytes, point.size, b.bytes, room(&b)));
	CHECK(a.size == WIDTH && equal(&a, &b));

	CHECK_OK(eccp_sign(CURVE, key.bytes, key.size, digest, sizeof(digest), a.bytes, room(&a)));
	CHECK_OK(eccp_verify(CURVE, point.bytes, point.size, digest, sizeof(digest), a.bytes,
			     a.size));
	CHECK_STATUS(eccp_verify(CURVE, other_point.bytes, other_point.size, digest, sizeof(digest),
				 a.bytes, a.size),
		     ECCP_ERR_BAD_SIGNATURE);
}

static void misuse_values(struct eccp_request *request)
{
	uint8_t wide[1 + 2 * WIDTH] = { 0x02 };

	CHECK_STATUS(eccp_prepare_generate_key(request, ECCP_CURVE_NONE), ECCP_ERR_UNKNOWN_CURVE);
	CHECK_STATUS(eccp_prepare_generate_key(NULL, CURVE), ECCP_ERR_INVALID);
	CHECK_STATUS(eccp_prepare_public_key(request, CURVE, NULL, WIDTH), ECCP_ERR_INVALID);
	CHECK_STATUS(eccp_prepare_public_key(request, CURVE, wide, WIDTH + 1), ECCP_ERR_BAD_KEY);
	CHECK_STATUS(eccp_prepare_ecdh(request, CURVE, private_key, WIDTH, wide, sizeof(wide)),
		     ECCP_ERR_POINT_FORMAT);
	CHECK_STATUS(eccp_prepare_sign_deterministic(request, CURVE, 0, wide, WIDTH, wide, 1),
		     ECCP_ERR_INVALID);
	CHECK_STATUS(eccp_request_status(request), ECCP_ERR_INVALID);
}

static void misuse_states(struct eccp_request *request)
{
	struct eccp_queue *queue = new_queue();
	struct eccp_request *twice[] = { request, request };
	struct value point = { .size = 2 * WIDTH };

	CHECK_STATUS(eccp_submit(queue, &request, 1), ECCP_ERR_INVALID);
	CHECK_OK(eccp_prepare_public_key(request, CURVE, private_key, WIDTH));
	CHECK_STATUS(eccp_request_set_card(request, eccp_card_count()), ECCP_ERR_NO_CARD);
	CHECK_STATUS(eccp_submit(queue, twice, 2), ECCP_ERR_INVALID);

	CHECK_OK(eccp_submit(queue, &request, 1));
	CHECK_STATUS(eccp_request_status(request), ECCP_ERR_PENDING);
	CHECK_STATUS(eccp_prepare_generate_key(request, CURVE), ECCP_ERR_INVALID);
	CHECK(reap_one(queue) == request);

	CHECK_STATUS(eccp_submit(queue, &request, 1), ECCP_ERR_INVALID);
	CHECK_STATUS(eccp_cancel(queue, request), ECCP_ERR_INVALID);
	CHECK_STATUS(eccp_request_result(request, point.bytes, &point.size), ECCP_ERR_BUFFER);
	CHECK(point.size == eccp_public_key_size(CURVE));
	CHECK_STATUS(eccp_request_private_key(request, point.bytes, room(&point)),
		     ECCP_ERR_INVALID);
	eccp_queue_free(queue);
}

/* A program that was built against an older or a newer header. */
static void other_struct_sizes(void)
{
	struct eccp_card_description older = { offsetof(struct eccp_card_description, cores),
					       .cores = UINT32_MAX };
	struct {
		struct eccp_card_description known;
		uint64_t added;
	} newer = { { .size = sizeof(newer) }, UINT64_MAX };

	CHECK_OK(eccp_card_describe(0, &older));
	CHECK(older.clock_hz > 0 && older.cores == UINT32_MAX);
	CHECK_OK(eccp_card_describe(0, &newer.known));
	CHECK(newer.known.cores > 0 && newer.added == 0);
	older.size = 0;
	CHECK_STATUS(eccp_card_describe(0, &older), ECCP_ERR_INVALID);
}

void misuse(char **arguments)
{
	struct eccp_request *request = eccp_request_new();

	misuse_values(request);
	misuse_states(request);
	other_struct_sizes();
	eccp_request_free(request);
}

void echo(char **arguments)
{
	static uint8_t sent[ECCP_MAX_ECHO_SIZE + 1], data[sizeof(sent)];
	const size_t sizes[] = { 0, 1, 32, 33, 1000, ECCP_MAX_ECHO_SIZE };

	for (size_t i = 0; i < sizeof(sent); i++)
		sent[i] = data[i] = (uint8_t)(i % 251);
	for (size_t i = 0; i < sizeof(sizes) / sizeof(sizes[0]); i++)
		CHECK_OK(eccp_card_echo(0, data, sizes[i]));
	CHECK(memcmp(sent, data, sizeof(sent)) == 0);
	CHECK_STATUS(eccp_card_echo(0, data, sizeof(data)), ECCP_ERR_TOO_LONG);
}

static void *sign_twice(void *unused)
{
	sign(0);
	sign(0);
	return unused;
}

/* All sign the same digest, so only the hedge keeps their nonces apart. */
void threads(char **arguments)
{
	size_t descriptors = count_descriptors();
	pthread_t signers[THREADS];

	for (size_t i = 0; i < THREADS; i++)
		CHECK(pthread_create(&signers[i], NULL, sign_twice, NULL) == 0);
	for (size_t i = 0; i < THREADS; i++)
		CHECK(pthread_join(signers[i], NULL) == 0);
	/* Only the first channel stays, and the thread's epoll set if it has had to read. */
	while (count_descriptors() > descriptors + 2)
		usleep(10000);
}
