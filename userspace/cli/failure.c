/* SPDX-License-Identifier: BSD-2-Clause */
#include "failure.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

#include <openssl/err.h>

#include <eccp.h>

#include "progress.h"
#include "text.h"

#define MAX_MESSAGE_BYTES (3 * PATH_MAX)

void complain(const char *format, ...)
{
	char message[MAX_MESSAGE_BYTES];
	va_list values;

	va_start(values, format);
	vsnprintf(message, sizeof(message), format, values);
	va_end(values);
	progress_end();
	fflush(stdout);
	fprintf(stderr, "eccp: %s\n", make_printable(message));
}

void say(const char *format, ...)
{
	char message[MAX_MESSAGE_BYTES];
	va_list values;

	va_start(values, format);
	vsnprintf(message, sizeof(message), format, values);
	va_end(values);
	puts(make_printable(message));
}

void leave(void)
{
	exit(EXIT_ERROR);
}

void must_succeed(int status)
{
	char text[MAX_MESSAGE_BYTES];

	if (status != ECCP_OK)
		fail("%s", eccp_explain(status, text, sizeof(text)));
}

const char *openssl_cause(void)
{
	const char *reason = ERR_reason_error_string(ERR_peek_last_error());

	return reason ? reason : "it gave no reason";
}

void fail_in_openssl(void)
{
	fail("OpenSSL failed: %s", openssl_cause());
}

void *must_have(void *allocation)
{
	if (!allocation)
		fail("out of memory");
	return allocation;
}

void release_at_exit(void (*release)(int exit_status, void *object), void *object)
{
	if (on_exit(release, object) != 0)
		fail("out of memory");
}

struct secret {
	size_t size;
	max_align_t bytes[];
};

static void wipe_secret(int exit_status, void *allocation)
{
	struct secret *secret = allocation;

	(void)exit_status;
	explicit_bzero(secret->bytes, secret->size);
	free(secret);
}

void *allocate_secret(size_t size)
{
	struct secret *secret = must_have(calloc(1, sizeof(*secret) + size));

	secret->size = size;
	release_at_exit(wipe_secret, secret);
	return secret->bytes;
}

void forbid_core_dumps(void)
{
	prctl(PR_SET_DUMPABLE, 0);
}
