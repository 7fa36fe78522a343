/* SPDX-License-Identifier: BSD-2-Clause */
/* What the requests of one row of `eccp speed` do: one task, or several in turn. */
#ifndef WORKLOAD_H
#define WORKLOAD_H

#include <stdbool.h>
#include <stddef.h>

#include <eccp.h>

#define MAX_TASKS 64

struct task {
	enum eccp_curve curve;
	enum eccp_op op;
};

struct workload {
	size_t length;
	struct task tasks[MAX_TASKS];
};

/* The operations that can be measured: "sign, verify, ...". */
const char *measurable_op_names(void);

/* Ends the program unless the name is one of those. */
enum eccp_op measurable_op_by_name(const char *name);

/* From "CURVE:OP,CURVE:OP,...". Ends the program if the text is not that. */
void workload_parse(struct workload *workload, const char *text);

struct task workload_task(const struct workload *workload, size_t request);

bool workload_has_rsa(const struct workload *workload);

/* These give "mix" for several tasks. */
const char *workload_curve_name(const struct workload *workload);
const char *workload_op_name(const struct workload *workload);

/* Requests a second with OpenSSL on one core, over the first `count` of them. */
double workload_openssl_rate(const struct workload *workload, size_t count);

#endif
