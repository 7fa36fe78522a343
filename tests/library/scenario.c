/* SPDX-License-Identifier: BSD-2-Clause */
#include "scenario.h"

#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <openssl/crypto.h>

const uint8_t private_key[WIDTH] = "a key for the tests only";

void report_failure(const char *what, const char *why, const char *file, int line)
{
	dprintf(STDERR_FILENO, "%s:%d: %s: %s\n", file, line, what, why);
	_exit(EXIT_FAILURE);
}

static void make_digest(char digest[WIDTH + 1], size_t number)
{
	snprintf(digest, WIDTH + 1, "%0*zu", (int)WIDTH, number);
}

/* In one write, because threads and processes share the output. */
static void print_line(size_t number, const uint8_t *signature)
{
	char line[8 * WIDTH];
	size_t size = WIDTH;

	make_digest(line, number);
	line[size++] = ' ';
	for (size_t i = 0; i < 2 * WIDTH; i++)
		size += (size_t)sprintf(line + size, "%02x", signature[i]);
	line[size++] = '\n';
	CHECK(write(STDOUT_FILENO, line, size) == (ssize_t)size);
}

int try_sign(size_t number)
{
	char digest[WIDTH + 1];
	uint8_t signature[2 * WIDTH];
	size_t size = sizeof(signature);

	make_digest(digest, number);

	int status = eccp_sign(CURVE, private_key, WIDTH, (uint8_t *)digest, WIDTH, signature,
			       &size);

	if (status == ECCP_OK)
		print_line(number, signature);
	return status;
}

int try_sign_with(const struct eccp_key *key, size_t number)
{
	char digest[WIDTH + 1];
	uint8_t signature[2 * WIDTH];

	make_digest(digest, number);

	int status = eccp_key_sign(key, (uint8_t *)digest, WIDTH, signature,
				   &(size_t){ sizeof(signature) });

	if (status == ECCP_OK)
		print_line(number, signature);
	return status;
}

void sign(size_t number)
{
	CHECK_OK(try_sign(number));
}

struct eccp_request *submit_sign(struct eccp_queue *queue, size_t number)
{
	struct eccp_request *request = eccp_request_new();
	char digest[WIDTH + 1];

	make_digest(digest, number);
	CHECK_OK(eccp_prepare_sign(request, CURVE, private_key, WIDTH, (uint8_t *)digest, WIDTH));
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the context is never followed. */
	eccp_request_set_context(request, (void *)number);
	CHECK_OK(eccp_submit(queue, &request, 1));
	return request;
}

void print_signature(const struct eccp_request *request)
{
	uint8_t signature[2 * WIDTH];
	size_t size = sizeof(signature);

	CHECK_OK(eccp_request_result(request, signature, &size));
	print_line((size_t)eccp_request_context(request), signature);
}

struct eccp_request *reap_one(struct eccp_queue *queue)
{
	struct eccp_request *request = NULL;

	CHECK(eccp_reap(queue, &request, 1, -1) == 1);
	return request;
}

void finish_signs(struct eccp_queue *queue, size_t count)
{
	while (count--) {
		struct eccp_request *request = reap_one(queue);

		print_signature(request);
		eccp_request_free(request);
	}
}

size_t from_hex(uint8_t *bytes, size_t room, const char *hex)
{
	size_t size = 0;

	CHECK(OPENSSL_hexstr2buf_ex(bytes, room, &size, hex, '\0'));
	return size;
}

struct eccp_key *wrapped_key(const char *hex)
{
	uint8_t blob[ECCP_MAX_BLOB_SIZE];
	struct eccp_key *key = NULL;

	CHECK_OK(eccp_key_new_wrapped(&key, blob, from_hex(blob, sizeof(blob), hex)));
	return key;
}

struct eccp_queue *new_queue(void)
{
	struct eccp_queue *queue = eccp_queue_new();

	CHECK(queue);
	return queue;
}

size_t card_depth(void)
{
	struct eccp_card_description description = { .size = sizeof(description) };

	CHECK_OK(eccp_card_describe(0, &description));
	return description.depth;
}

size_t count_descriptors(void)
{
	size_t count = 0;
	struct stat file;
	glob_t found;

	CHECK(glob("/proc/self/fd/*", 0, NULL, &found) == 0);
	for (size_t i = 0; i < found.gl_pathc; i++)
		count += stat(found.gl_pathv[i], &file) == 0 && !S_ISREG(file.st_mode);
	globfree(&found);
	return count;
}

void await_child(pid_t child)
{
	int status = 0;

	CHECK(child > 0 && waitpid(child, &status, 0) == child);
	CHECK(status == 0);
}

static bool is_stopped(pid_t process)
{
	char text[256];

	snprintf(text, sizeof(text), "/proc/%d/stat", process);

	FILE *file = fopen(text, "r");

	CHECK(file && fgets(text, sizeof(text), file));
	fclose(file);
	return strstr(text, ") T ");
}

pid_t stop_simulator(const char *pid)
{
	pid_t simulator = (pid_t)strtol(pid, NULL, 10);

	CHECK(simulator > 0 && kill(simulator, SIGSTOP) == 0);
	while (!is_stopped(simulator))
		usleep(1000);
	return simulator;
}

#define SCENARIO(name) { #name, name }

static const struct {
	const char *name;
	scenario *run;
} scenarios[] = {
	SCENARIO(round_trip),
	SCENARIO(misuse),
	SCENARIO(threads),
	SCENARIO(echo),
	SCENARIO(key_objects),
	SCENARIO(key_placement),
	SCENARIO(key_without_fallback),
	SCENARIO(back_pressure),
	SCENARIO(polling),
	SCENARIO(shared_queue),
	SCENARIO(cancellation),
	SCENARIO(thread_sleeps),
	SCENARIO(left_unread),
	SCENARIO(ports_run_out),
	SCENARIO(descriptors_run_short),
	SCENARIO(idle_queue_loses_its_card),
	SCENARIO(many_readable_queues),
	SCENARIO(fork_depth),
	SCENARIO(fork_mid_call),
	SCENARIO(fork_mid_fallback),
	SCENARIO(jailed_worker),
	SCENARIO(card_death),
	SCENARIO(failover),
	SCENARIO(shared_load),
	SCENARIO(closed_while_idle),
	SCENARIO(closed_and_left_alone),
	SCENARIO(closed_in_flight),
	SCENARIO(closed_and_taken_by_another_queue),
	SCENARIO(closed_for_good),
	SCENARIO(sandboxed_child),
	SCENARIO(sandboxed_after_use),
	SCENARIO(out_of_memory),
	SCENARIO(wiping),
	SCENARIO(stuck_generator),
	SCENARIO(stuck_on_each_curve),
	SCENARIO(failing_generator),
	SCENARIO(faulty_software),
	SCENARIO(wrapped_key_objects),
	SCENARIO(wrapped_misuse),
	SCENARIO(wrapping_key_life),
	SCENARIO(wrapped_fork),
	SCENARIO(waiting_abandoned),
	SCENARIO(blob_fuzz),
	SCENARIO(blob_in_sandbox),
	SCENARIO(blob_out_of_memory),
	SCENARIO(rsa_threads),
	SCENARIO(rsa_forks),
	SCENARIO(rsa_outlives_its_key),
	SCENARIO(rsa_keeps_to_openssl),
	SCENARIO(rsa_out_of_memory),
	SCENARIO(ed25519_out_of_memory),
	SCENARIO(stuck_with_key_unit),
	SCENARIO(key_unit_wiping),
	SCENARIO(failed_source),
};

int main(int argc, char **argv)
{
	for (size_t i = 0; argc > 1 && i < sizeof(scenarios) / sizeof(scenarios[0]); i++) {
		if (strcmp(argv[1], scenarios[i].name) == 0) {
			scenarios[i].run(argv + 2);
			return EXIT_SUCCESS;
		}
	}
	report_failure("the first argument", "not a scenario", __FILE__, __LINE__);
}
