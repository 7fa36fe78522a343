/* SPDX-License-Identifier: BSD-2-Clause */
/* What a job needs beyond its operation's records: more state, more operations, or work of the host's. */
#ifndef PROCEDURE_H
#define PROCEDURE_H

#include "operation.h"

/* Each kind has this as its first member, and lives on the heap. */
struct procedure {
	const struct procedure_methods *methods;
};

/* `operation` is the job's. The last two are required. */
struct procedure_methods {
	/* As job_next() and job_advance(), in any thread. */
	struct operation *(*next)(struct procedure *procedure, struct operation *operation);
	int (*advance)(struct procedure *procedure, struct operation *operation, int status);
	/* Takes the private key that job_begin() has drawn, in place of the operation. */
	void (*take_key)(struct procedure *procedure, struct operation *operation, const uint8_t *key);
	/* Makes the signature from a card's results, in the reaping thread. Returns a status. */
	int (*conclude)(struct procedure *procedure, struct operation *operation, uint8_t *signature);
	/* Fills `signature` if there is a conclude(), and else the completion. Returns a status. */
	int (*fall_back)(struct procedure *procedure, struct operation *operation, uint8_t *signature);
	/* Wipes it too. It may run in the service thread or a fork handler, so it calls no OpenSSL. */
	void (*free)(struct procedure *procedure);
};

#endif
