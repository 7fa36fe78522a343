/* SPDX-License-Identifier: BSD-2-Clause */
#include "workload.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "failure.h"
#include "names.h"
#include "test_case.h"
#include "text.h"

#define MIX_NAME "mix"

const char *measurable_op_names(void)
{
	const char *names = "";

	FOR_EACH_OP(op)
		if (test_case_title(op, false))
			names = list_with(names, op_name(op));
	return names;
}

enum eccp_op measurable_op_by_name(const char *name)
{
	FOR_EACH_OP(op)
		if (test_case_title(op, false) && strcasecmp(name, op_name(op)) == 0)
			return op;
	fail("unknown operation '%s'; the operations are %s", name, measurable_op_names());
}

static struct task parse_task(char *text)
{
	char *colon = strchr(text, ':');

	if (!colon)
		fail("each entry of --mix is CURVE:OP, not '%s'", text);
	*colon = '\0';

	enum eccp_curve curve = curve_by_name(text);

	return (struct task){ .curve = curve, .op = measurable_op_by_name(colon + 1) };
}

void workload_parse(struct workload *workload, const char *text)
{
	char *copy = must_have(strdup(text));

	workload->length = 0;
	for (char *rest = copy; rest;) {
		if (workload->length == MAX_TASKS)
			fail("--mix takes at most %d entries", MAX_TASKS);
		workload->tasks[workload->length++] = parse_task(strsep(&rest, ","));
	}
	free(copy);
}

struct task workload_task(const struct workload *workload, size_t request)
{
	return workload->tasks[request % workload->length];
}

bool workload_has_rsa(const struct workload *workload)
{
	for (size_t i = 0; i < workload->length; i++)
		if (family_of(workload->tasks[i].curve) == FAMILY_RSA)
			return true;
	return false;
}

const char *workload_curve_name(const struct workload *workload)
{
	return workload->length > 1 ? MIX_NAME : eccp_curve_name(workload->tasks[0].curve);
}

const char *workload_op_name(const struct workload *workload)
{
	return workload->length > 1 ? MIX_NAME : op_name(workload->tasks[0].op);
}

static size_t first_place(const struct workload *workload, struct task task)
{
	size_t place = 0;

	while (workload->tasks[place].curve != task.curve || workload->tasks[place].op != task.op)
		place++;
	return place;
}

double workload_openssl_rate(const struct workload *workload, size_t count)
{
	double rates[MAX_TASKS] = { 0 }; /* a task that is listed twice is timed once */
	double seconds = 0;

	for (size_t i = 0; i < count; i++) {
		struct task task = workload_task(workload, i);
		double *rate = &rates[first_place(workload, task)];

		if (*rate == 0)
			*rate = openssl_rate(task.curve, task.op);
		seconds += 1 / *rate;
	}
	return (double)count / seconds;
}
