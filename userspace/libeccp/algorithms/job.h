/* SPDX-License-Identifier: BSD-2-Clause */
/* What a caller has asked for. It takes one operation, or several in turn. */
#ifndef JOB_H
#define JOB_H

#include "deterministic.h"

/* All zero before its first use. */
struct job {
	struct operation operation;
	bool generates_key; /* the operation's private key is drawn for it, and is a result */
	uint8_t generated_key[MAX_NUMBER_BYTES];
	struct deterministic *deterministic; /* NULL for any other job */
};

/* For a job whose operation is a signature. Returns a status. */
int job_make_deterministic(struct job *job, enum eccp_hash hash);

/* Draws what must not exist before submission, since a fork would repeat it. Returns a status. */
int job_begin(struct job *job);

/* The operation that a card must do next. */
struct operation *job_next(struct job *job);

/* Takes that operation's status. Returns the job's, or ECCP_ERR_PENDING if more must run. */
int job_advance(struct job *job, int status);

/* Does the whole job in software, and returns its status. */
int job_fall_back(struct job *job);

/* Wipes every secret but the results. */
void job_wipe_inputs(struct job *job);

/* Wipes everything, and leaves the job as before its first use. */
void job_end(struct job *job);

#endif
