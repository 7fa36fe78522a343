/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The card in the kernel's crypto API. */
#ifndef ECCP_CRYPTO_H
#define ECCP_CRYPTO_H

#include <linux/completion.h>
#include <linux/crypto.h>
#include <linux/module.h>

#include "core/curve.h"
#include "kernel/adapter.h"

/* The generic code has 100. */
#define ECCP_PRIORITY 300
/* Selects an implementation that is neither ours nor another card's. */
#define ECCP_SOFTWARE_MASK (CRYPTO_ALG_ASYNC | CRYPTO_ALG_NEED_FALLBACK)

#define ECCP_ALG_BASE(kind, curve, flags, context) {		\
	.cra_name = #kind "-nist-" #curve,			\
	.cra_driver_name = #kind "-nist-" #curve "-eccp",	\
	.cra_priority = ECCP_PRIORITY,				\
	.cra_flags = (flags) | CRYPTO_ALG_NEED_FALLBACK,	\
	.cra_ctxsize = sizeof(context),				\
	.cra_module = THIS_MODULE,				\
}

struct eccp_job;

struct eccp_job_ops {
	/* Does the job with the kernel's own code. May sleep. */
	int (*in_software)(struct eccp_job *job);
	/* Optional: passes the results in job->request.fixed to the caller. */
	int (*collect)(struct eccp_job *job);
	/* Reports the outcome, or -EINPROGRESS on leaving the backlog. Softirqs are off. */
	void (*notify)(struct eccp_job *job, int err);
};

/* One request of a kernel caller. It runs on any card, or failing that in software. */
struct eccp_job {
	const struct eccp_job_ops *ops;
	const struct eccp_curve *curve;
	void *caller;
	union eccp_record prepared; /* kept for another attempt */

	/* The rest belongs to job.c. */
	struct eccp_request request;
	struct list_head node;
	struct completion *admitted;
	struct work_struct work;
	unsigned int attempts;
};

/* job.c */
void eccp_job_init(struct eccp_job *job, const struct eccp_job_ops *ops, void *caller,
		   const struct eccp_curve *curve, enum eccp_record_op op);
int eccp_job_submit(struct eccp_job *job, u32 flags);
void eccp_job_add_card(struct eccp_adapter *adapter);
void eccp_job_remove_card(struct eccp_adapter *adapter);
void eccp_job_exit(void);

static inline u8 *eccp_job_operand(struct eccp_job *job, unsigned int index)
{
	return eccp_operand(&job->prepared, index);
}

/* What allocating the kernel's own code failed with, as a caller should see it. */
static inline int eccp_software_error(const void *tfm)
{
	return PTR_ERR(tfm) == -ENOENT ? -ENODEV : PTR_ERR(tfm);
}

/* registration.c */
void eccp_crypto_register(const struct eccp_adapter *adapter);
void eccp_crypto_unregister(void);

/* The algorithms of one kind. */
struct eccp_alg_set {
	size_t count;
	const struct eccp_curve *(*curve)(size_t index);
	int (*add)(size_t index);
	void (*remove)(size_t index);
};

extern const struct eccp_alg_set eccp_ecdh_set, eccp_ecdsa_set;

/* ecdsa.c */
struct eccp_public_key {
	const struct eccp_curve *curve;
	unsigned int size; /* zero until it is set */
	u8 point[1 + 2 * ECCP_MAX_CURVE_BYTES];
};

int eccp_ecdsa_set_key(struct eccp_public_key *key, const u8 *point, unsigned int size);
int eccp_ecdsa_prepare(struct eccp_job *job, const struct eccp_public_key *key, const u8 *digest,
		       size_t digest_size);

#endif
