/* SPDX-License-Identifier: BSD-2-Clause */
/* What a caller has asked for. It takes one operation, or several in turn. */
#ifndef JOB_H
#define JOB_H

#include "key.h"
#include "procedure.h"

/* All zero before its first use. */
struct job {
	struct operation operation;
	bool is_answered; /* the key held the result, so there is nothing to run */
	bool generates_key; /* the operation's private key is drawn for it, and is a result */
	bool has_signature; /* the host has made the result, which the completion does not hold */
	bool inputs_outlive_it; /* its owner's promise, as in a blocking call; it is never cleared */
	union {
		uint8_t generated_key[MAX_NUMBER_BYTES];
		uint8_t signature[EDDSA_SIGNATURE_BYTES];
	};
	struct procedure *procedure; /* NULL if the operation is all that there is to it */
};

/* Starts the job as eccp_prepare() says. Returns a status. */
int job_prepare(struct job *job, uint8_t op, const struct eccp_key *key,
		const struct eccp_bytes *inputs, size_t count);

/* ECCP_ERR_INVALID unless it is a signature, and by ECDSA not yet so. Returns a status. */
int job_make_deterministic(struct job *job, enum eccp_hash hash);

/* Draws what must not exist before submission, since a fork would repeat it. Returns a status. */
int job_begin(struct job *job);

/* The operation that a card must do next. */
struct operation *job_next(struct job *job);

/* Takes that operation's status. Returns the job's, or ECCP_ERR_PENDING if more must run. */
int job_advance(struct job *job, int status);

/* Whether the host has work left after a card's success. job_conclude() does it, and gives a status. */
bool job_needs_conclusion(const struct job *job);
int job_conclude(struct job *job);

/* Does the whole job in software, and returns its status. */
int job_fall_back(struct job *job);

/* The result of a job that has succeeded. */
size_t job_result_size(const struct job *job);
void job_encode_result(const struct job *job, uint8_t *result);

/* Wipes every secret but the results. */
void job_wipe_inputs(struct job *job);

/* Wipes everything, and leaves the job as before its first use. */
void job_end(struct job *job);

#endif
