/* SPDX-License-Identifier: BSD-2-Clause */
/* What servers do between loading the library and using it. */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "scenario.h"

#define GENERATIONS 5
#define CALLERS 4
#define CHILDREN 16
#define NOBODY 65534
#define PATIENCE_SECONDS 300 /* only ends a child that hangs */

/* Each process forks with a request in flight. All sign one digest, to expose a shared nonce. */
void fork_depth(char **arguments)
{
	struct eccp_queue *queue = NULL;
	size_t descriptors = 0;
	pid_t child = 0;
	int generation = 0;

	for (; generation < GENERATIONS && child == 0; generation++) {
		if (queue) {
			struct eccp_request *request = NULL;

			CHECK_STATUS(eccp_reap(queue, &request, 1, -1), ECCP_ERR_FORKED);
			eccp_queue_free(queue);
		}
		queue = new_queue();
		submit_sign(queue, 0);
		CHECK(!descriptors || count_descriptors() == descriptors);
		descriptors = count_descriptors();
		child = generation + 1 < GENERATIONS ? fork() : 0;
	}
	finish_signs(queue, 1);
	eccp_queue_free(queue);
	if (child)
		await_child(child);
	if (generation > 1)
		_exit(EXIT_SUCCESS);
}

static atomic_bool enough;

/* The channel answers these itself, so the threads spend their time inside the library. */
static void *keep_asking(void *unused)
{
	while (!enough)
		card_depth();
	return unused;
}

static void *keep_signing(void *unused)
{
	uint8_t signature[2 * WIDTH];

	while (!enough)
		CHECK_OK(eccp_sign(CURVE, private_key, WIDTH, NULL, 0, signature,
				   &(size_t){ sizeof(signature) }));
	return unused;
}

static void fork_among(void *(*caller)(void *))
{
	pthread_t callers[CALLERS];
	pid_t children[CHILDREN];

	for (size_t i = 0; i < CALLERS; i++)
		CHECK(pthread_create(&callers[i], NULL, caller, NULL) == 0);
	for (size_t i = 0; i < CHILDREN; i++) {
		usleep(100);
		children[i] = fork();
		if (children[i] == 0) {
			alarm(PATIENCE_SECONDS);
			sign(0);
			_exit(EXIT_SUCCESS);
		}
	}
	enough = true;
	for (size_t i = 0; i < CALLERS; i++)
		CHECK(pthread_join(callers[i], NULL) == 0);
	for (size_t i = 0; i < CHILDREN; i++)
		await_child(children[i]);
}

void fork_mid_call(char **arguments)
{
	fork_among(keep_asking);
}

/* OpenSSL takes locks, most of all as it starts, and a child must inherit none of them held. */
void fork_mid_fallback(char **arguments)
{
	eccp_set_fallback(1);
	fork_among(keep_signing);
}

static void enter_jail(const char *folder)
{
	bool is_root = geteuid() == 0;

	CHECK(clearenv() == 0);
	CHECK(is_root || unshare(CLONE_NEWUSER) == 0);
	CHECK(chroot(folder) == 0 && chdir("/") == 0);
	CHECK(!is_root || (setgid(NOBODY) == 0 && setuid(NOBODY) == 0));
	CHECK(access(eccp_card_path(0), F_OK) != 0);
}

/* The master never calls the library. Its jailed worker, and that one's child, use the card. */
void jailed_worker(char **arguments)
{
	struct eccp_card_counters counters = { .size = sizeof(counters) };
	pid_t child = fork();

	if (child) {
		await_child(child);
		return;
	}
	enter_jail(arguments[0]);
	child = fork();
	sign(0);
	CHECK_OK(eccp_card_read_counters(0, &counters));
	CHECK(counters.completed[ECCP_OP_SIGN] > 0);
	if (child)
		await_child(child);
	_exit(EXIT_SUCCESS);
}
