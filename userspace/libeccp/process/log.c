/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * syslog() would leave a socket open in a program that knows nothing of it, and later write to
 * whatever file has taken its number. It can also block. So each line has a socket of its own.
 */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <syslog.h>
#include <unistd.h>

#include <eccp.h>

#include "sandbox.h"

#define LINE_BYTES 1024 /* RFC 3164's limit */

void eccp_log(const char *format, ...)
{
	static const struct sockaddr_un daemon = { AF_UNIX, _PATH_LOG };
	int saved_errno = errno;
	int fd = sandbox_confines_thread() ? -1 : socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);

	if (fd >= 0) {
		char line[LINE_BYTES];
		int start = snprintf(line, sizeof(line), "<%d>%.32s[%d]: eccp: ", LOG_USER | LOG_WARNING,
				     program_invocation_short_name, getpid());
		va_list arguments;

		va_start(arguments, format);
		vsnprintf(line + start, sizeof(line) - (size_t)start, format, arguments);
		va_end(arguments);
		sendto(fd, line, strlen(line), MSG_DONTWAIT | MSG_NOSIGNAL,
		       (const struct sockaddr *)&daemon, sizeof(daemon));
		close(fd);
	}
	errno = saved_errno;
}
