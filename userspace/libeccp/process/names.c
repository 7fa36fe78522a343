/* SPDX-License-Identifier: BSD-2-Clause */
/* The library's version, and the names of its statuses and operations. */
#include <eccp.h>

#include "eccp_records.h"

static const struct {
	int status;
	const char *text;
} messages[] = {
#include "eccp_messages.inc"
};

const char *eccp_version(void)
{
	return ECCP_VERSION;
}

const char *eccp_strerror(int status)
{
	for (size_t i = 0; i < sizeof(messages) / sizeof(messages[0]); i++)
		if (messages[i].status == status)
			return messages[i].text;
	return "unknown status";
}

#define OP_NAME(symbol, name, description) [ECCP_OP_##symbol] = #name,

const char *eccp_op_name(enum eccp_op op)
{
	static const char *const names[ECCP_OP_LIMIT] = { ECCP_FOR_EACH_OPERATION(OP_NAME) };

	return (unsigned int)op < ECCP_OP_LIMIT ? names[op] : NULL;
}
