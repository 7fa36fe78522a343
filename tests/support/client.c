/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * An event loop around libeccp, worked by tests/support/client.py over a SOCK_SEQPACKET socket on
 * standard input. It remembers nothing, so the test keeps the books, and it wipes its own copies,
 * so a search of its memory finds only libeccp's. Syslog goes to standard error.
 *
 * With a folder as its argument, it first becomes a worker like HAProxy's.
 */
#include <grp.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <eccp.h>

#define NOBODY 65534
#define ANY_CARD UINT8_MAX

enum function {
	SIGN, SIGN_DETERMINISTIC, VERIFY, PUBLIC_KEY, GENERATE_KEY, ECDH, SIGN_WRAPPED, ECDH_WRAPPED,
	GENERATE_WRAPPED, WRAP, REWRAP, /* these three block */
	CANCEL, ECHO, SPILL, EXPLAIN,
};
enum place { NOWHERE, ON_CARD, IN_SOFTWARE };

#define VALUE_BYTES 8192

/* A message ends with its last value. */
struct order {
	uint32_t id;
	uint16_t curve; /* or, negated, the status to explain */
	uint8_t function;
	uint8_t card;
	uint16_t sizes[3];
	uint8_t inputs[VALUE_BYTES]; /* end to end */
};

struct value {
	uint16_t size;
	uint8_t bytes[ECCP_MAX_BLOB_SIZE];
};

struct answer {
	uint32_t id;
	int16_t status;
	uint16_t place;
	struct value result;
	struct value private_key; /* its size is not sent */
};

static struct eccp_queue *queue;
static struct eccp_request *latest; /* the one that CANCEL means, until it is reaped */

static void require(bool holds, const char *what)
{
	if (!holds) {
		perror(what);
		_exit(EXIT_FAILURE);
	}
}

/* Takes the place of the C library's, with which libeccp sends its lines to syslog. */
ssize_t sendto(int fd, const void *buf, size_t n, int flags, __CONST_SOCKADDR_ARG addr,
	       socklen_t addr_len)
{
	return dprintf(STDERR_FILENO, "%.*s\n", (int)n, (const char *)buf);
}

static void ignore(int signal)
{
}

/* A signal saves every register on its stack, where a search of the memory then finds them. */
static void spill_registers(stack_t *stack)
{
	stack_t previous;

	require(sigaltstack(stack, &previous) == 0 && raise(SIGUSR1) == 0 &&
			sigaltstack(&previous, NULL) == 0,
		"raise");
}

/* Each place has a stack of its own, so that later spills do not cover it. */
#define SPILL_REGISTERS()                                                                 \
	do {                                                                              \
		static char frames[1 << 16];                                              \
		spill_registers(&(stack_t){ .ss_sp = frames, .ss_size = sizeof(frames) }); \
	} while (0)

static void become_worker(const char *jail)
{
	bool is_root = geteuid() == 0;

	/* A process with threads can enter no user namespace, so this comes first. */
	require(is_root || unshare(CLONE_NEWUSER) == 0, "unshare");
	eccp_connect();
	require(clearenv() == 0 && chroot(jail) == 0 && chdir("/") == 0, "chroot");
	require(!is_root || (setgroups(0, NULL) == 0 && setgid(NOBODY) == 0 && setuid(NOBODY) == 0),
		"setuid");
	require(setrlimit(RLIMIT_NPROC, &(struct rlimit){ 0, 0 }) == 0, "setrlimit");
	require(fork() < 0, "the worker can still start tasks");
}

static void reply(struct answer *answer)
{
	struct iovec parts[] = {
		{ answer, offsetof(struct answer, result.bytes) + answer->result.size },
		{ answer->private_key.bytes, answer->private_key.size },
	};

	require(sendmsg(STDIN_FILENO, &(struct msghdr){ .msg_iov = parts, .msg_iovlen = 2 },
			MSG_NOSIGNAL) > 0,
		"sendmsg");
	explicit_bzero(answer, sizeof(*answer));
}

static const uint8_t *input(const struct order *order, size_t index)
{
	const uint8_t *start = order->inputs;

	for (size_t i = 0; i < index; i++)
		start += order->sizes[i];
	return start;
}

#define INPUT(index) input(order, index), order->sizes[index]

static int prepare_wrapped(struct eccp_request *request, enum eccp_op op, const struct order *order)
{
	struct eccp_key *key = NULL;
	int status = eccp_key_new_wrapped(&key, INPUT(0));

	if (status == ECCP_OK)
		status = eccp_prepare(request, op, key, &(struct eccp_bytes){ INPUT(1) }, 1);
	eccp_key_free(key);
	return status;
}

static int prepare(struct eccp_request *request, const struct order *order)
{
	switch (order->function) {
	case SIGN:
		return eccp_prepare_sign(request, order->curve, INPUT(0), INPUT(1));
	case SIGN_DETERMINISTIC:
		return eccp_prepare_sign_deterministic(request, order->curve, ECCP_HASH_SHA256,
						       INPUT(0), INPUT(1));
	case VERIFY:
		return eccp_prepare_verify(request, order->curve, INPUT(0), INPUT(1), INPUT(2));
	case PUBLIC_KEY:
		return eccp_prepare_public_key(request, order->curve, INPUT(0));
	case GENERATE_KEY:
		return eccp_prepare_generate_key(request, order->curve);
	case SIGN_WRAPPED:
		return prepare_wrapped(request, ECCP_OP_SIGN, order);
	case ECDH_WRAPPED:
		return prepare_wrapped(request, ECCP_OP_ECDH, order);
	default:
		return eccp_prepare_ecdh(request, order->curve, INPUT(0), INPUT(1));
	}
}

static void submit(const struct order *order)
{
	struct eccp_request *request = eccp_request_new();

	require(request && prepare(request, order) == ECCP_OK, "prepare");
	SPILL_REGISTERS();
	require(order->card == ANY_CARD || eccp_request_set_card(request, order->card) == ECCP_OK,
		"eccp_request_set_card");
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the context is never followed. */
	eccp_request_set_context(request, (void *)(uintptr_t)order->id);
	require(eccp_submit(queue, &request, 1) == ECCP_OK, "eccp_submit");
	SPILL_REGISTERS();
	latest = request;
}

static void cancel(const struct order *order)
{
	reply(&(struct answer){ .id = order->id, .status = (int16_t)eccp_cancel(queue, latest) });
	latest = NULL;
}

/* Which of the library's counts has moved since the last call. */
static enum place counted_place(void)
{
	static struct eccp_usage before;
	struct eccp_usage now = { .size = sizeof(now) };
	enum place place = NOWHERE;

	require(eccp_read_usage(0, &now) == ECCP_OK, "eccp_read_usage");
	if (memcmp(now.in_software, before.in_software, sizeof(now.in_software)) != 0)
		place = IN_SOFTWARE;
	else if (memcmp(now.on_card, before.on_card, sizeof(now.on_card)) != 0)
		place = ON_CARD;
	before = now;
	return place;
}

/* The second input is the uses. */
static void make_blob(const struct order *order)
{
	struct answer answer = { .id = order->id };
	unsigned int uses = *input(order, 1);
	uint8_t *blob = answer.result.bytes;
	size_t size = sizeof(answer.result.bytes);
	int status = 0;

	if (order->function == GENERATE_WRAPPED)
		status = eccp_generate_wrapped_key(order->curve, uses, blob, &size);
	else if (order->function == WRAP)
		status = eccp_wrap_key(order->curve, uses, INPUT(0), blob, &size);
	else
		status = eccp_rewrap_key(INPUT(0), blob, &size);
	answer.status = (int16_t)status;
	answer.place = (uint16_t)counted_place();
	answer.result.size = status == ECCP_OK ? (uint16_t)size : 0;
	reply(&answer);
}

static void explain(const struct order *order)
{
	struct answer answer = { .id = order->id };
	char *text = eccp_explain(-order->curve, (char *)answer.result.bytes, sizeof(answer.result.bytes));

	answer.result.size = (uint16_t)strlen(text);
	reply(&answer);
}

/* False once the test has hung up. */
static bool take_order(void)
{
	struct order order;

	if (recv(STDIN_FILENO, &order, sizeof(order), 0) <= 0)
		return false;
	/* The C library carries this out with a signal to every thread, which none can block. */
	if (order.function == SPILL)
		require(setgid(getgid()) == 0, "setgid");
	if (order.function == CANCEL)
		cancel(&order);
	else if (order.function == ECHO || order.function == SPILL)
		reply(&(struct answer){ .id = order.id });
	else if (order.function == EXPLAIN)
		explain(&order);
	else if (order.function >= GENERATE_WRAPPED)
		make_blob(&order);
	else
		submit(&order);
	explicit_bzero(&order, sizeof(order));
	return true;
}

static void fetch(int (*getter)(const struct eccp_request *, uint8_t *, size_t *),
		  const struct eccp_request *request, struct value *value)
{
	size_t size = sizeof(value->bytes);

	if (getter(request, value->bytes, &size) == ECCP_OK)
		value->size = (uint16_t)size;
	SPILL_REGISTERS();
}

static void answer_one(void)
{
	struct eccp_request *request = NULL;

	require(eccp_reap(queue, &request, 1, 0) == 1, "eccp_reap");
	SPILL_REGISTERS();

	struct answer answer = {
		.id = (uint32_t)(uintptr_t)eccp_request_context(request),
		.status = (int16_t)eccp_request_status(request),
		.place = (uint16_t)counted_place(),
	};

	fetch(eccp_request_result, request, &answer.result);
	fetch(eccp_request_private_key, request, &answer.private_key);
	if (request == latest)
		latest = NULL;
	eccp_request_free(request);
	reply(&answer);
}

int main(int argc, char **argv)
{
	require(sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = ignore, .sa_flags = SA_ONSTACK },
			  NULL) == 0,
		"sigaction");
	if (argc > 1)
		become_worker(argv[1]);
	queue = eccp_queue_new();

	struct pollfd watched[] = { { STDIN_FILENO, POLLIN, 0 }, { eccp_queue_fd(queue), POLLIN, 0 } };

	require(watched[1].fd >= 0, "eccp_queue_fd");
	reply(&(struct answer){ 0 });
	while (poll(watched, 2, -1) > 0) {
		if (watched[0].revents && !take_order())
			break;
		if (!watched[0].revents)
			answer_one();
	}
	eccp_queue_free(queue);
	return EXIT_SUCCESS;
}
