/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Programs that use libeccp as its users do. They check statuses themselves, and print
 * each signature, for test_library.py to verify with another implementation.
 */
#ifndef SCENARIO_H
#define SCENARIO_H

#include <stdbool.h>
#include <sys/types.h>

#include <eccp.h>

#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)
#define CHECK_STATUS(call, expected) check_status(call, expected, #call, __FILE__, __LINE__)
#define CHECK_OK(call) CHECK_STATUS(call, ECCP_OK)

_Noreturn void report_failure(const char *what, const char *why, const char *file, int line);

static inline void check(bool holds, const char *text, const char *file, int line)
{
	if (!holds)
		report_failure(text, "false", file, line);
}

static inline void check_status(int status, int expected, const char *text, const char *file,
				int line)
{
	if (status != expected)
		report_failure(text, eccp_strerror(status), file, line);
}

/* The quickest curve on a simulated card. */
#define CURVE ECCP_CURVE_P192
#define WIDTH ((size_t)24)

extern const uint8_t private_key[WIDTH];

/* These sign a digest that is made from `number`, and print the signature. */
int try_sign(size_t number);
int try_sign_with(const struct eccp_key *key, size_t number);
void sign(size_t number);
struct eccp_request *submit_sign(struct eccp_queue *queue, size_t number);
void print_signature(const struct eccp_request *request);

/* Sleeps until a request is back. */
struct eccp_request *reap_one(struct eccp_queue *queue);

/* Reaps, prints and frees. */
void finish_signs(struct eccp_queue *queue, size_t count);

/* Returns how many bytes there are. */
size_t from_hex(uint8_t *bytes, size_t room, const char *hex);
struct eccp_key *wrapped_key(const char *hex);

struct eccp_queue *new_queue(void);
size_t card_depth(void);
void await_child(pid_t child);

/* Channels, eventfds and epoll sets count; plain files, such as that of the usage counts, do not. */
size_t count_descriptors(void);

/* Freezes a simulator, so that nothing is answered until it is continued or killed. */
pid_t stop_simulator(const char *pid);

/* Each takes the words that follow its name on the command line. */
typedef void scenario(char **arguments);

scenario round_trip, misuse, threads, echo;
scenario key_objects, key_placement, key_without_fallback;
scenario back_pressure, polling, shared_queue, cancellation;
scenario thread_sleeps, left_unread, ports_run_out, descriptors_run_short;
scenario idle_queue_loses_its_card, many_readable_queues;
scenario fork_depth, fork_mid_call, fork_mid_fallback, jailed_worker;
scenario card_death, failover, shared_load;
scenario closed_while_idle, closed_and_left_alone, closed_in_flight;
scenario closed_and_taken_by_another_queue, closed_for_good;
scenario sandboxed_child, sandboxed_after_use, out_of_memory;
scenario wiping, stuck_generator, stuck_on_each_curve, failing_generator, faulty_software;
scenario wrapped_key_objects, wrapped_misuse, wrapping_key_life, wrapped_fork, waiting_abandoned;
scenario blob_fuzz, blob_in_sandbox, blob_out_of_memory;
scenario rsa_threads, rsa_forks, rsa_outlives_its_key, rsa_keeps_to_openssl, rsa_out_of_memory;
scenario ed25519_out_of_memory;
scenario stuck_with_key_unit, key_unit_wiping, failed_source;

#endif
