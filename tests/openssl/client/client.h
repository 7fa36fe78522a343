/* SPDX-License-Identifier: BSD-2-Clause */
/* Uses libcrypto as any program does. Results go to standard output, for Python to check. */
#ifndef CLIENT_H
#define CLIENT_H

#include <stdbool.h>

#include <openssl/async.h>
#include <openssl/evp.h>

#define MAX_SIGNATURE_SIZE 512

#define CHECK(condition) ((condition) ? (void)0 : fail(#condition, __FILE__, __LINE__))
_Noreturn void fail(const char *what, const char *file, int line);

/* Prints a call, its result, and the first error that it has raised. */
#define SHOW(call) show(#call, (int)(call))
void show(const char *call, int result);

size_t number(const char *word);
void print_hex(const unsigned char *bytes, size_t size);
size_t count_entries(const char *path);
size_t count_descriptors(void);

/* Prints the key's three text forms, and the results. */
void show_texts(const EVP_PKEY *key);

/* A private key in PEM. */
EVP_PKEY *read_key(const char *path);

/* Signs the decimal text of `message` with SHA-512 or by Ed25519, and prints both. */
void sign_and_print(EVP_PKEY *key, size_t message);

struct job {
	ASYNC_JOB *job; /* NULL when it is not running */
	ASYNC_WAIT_CTX *wait;
	void (*work)(struct job *job);
	void *data;
	size_t index;
};

struct job *new_jobs(size_t count, void (*work)(struct job *job), void *data);
void free_jobs(struct job *jobs, size_t count);

/* Starts or resumes a job. True if it has paused. */
bool step(struct job *job);

/* A paused job's one descriptor. */
int wait_descriptor(const struct job *job);

/* Resumes jobs as their descriptors become readable, until none is left. */
void finish_jobs(struct job *jobs, size_t count);

/* Each takes the words that follow its name on the command line. */
typedef void scenario(char **arguments);

scenario crowd, abandon, unpausable, forks, many_keys, contexts, odd_calls, batch, x25519;
scenario key_stream, inherited_context, threads, key_checks, own_library, new_keys;
scenario wrapped, wrapped_signer, print_public_key, ed25519, rsa, rsa_providers, restarts;

#endif
