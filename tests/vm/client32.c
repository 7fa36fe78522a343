/* SPDX-License-Identifier: BSD-2-Clause */
/* A 32-bit program: sends its input through a new channel, and prints the completion. */
#include <err.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "eccp_channel.h"

_Static_assert(sizeof(void *) == 4, "built with -m32");
_Static_assert(sizeof(struct eccp_header) == ECCP_HEADER_BYTES, "as for 64-bit programs");

static void copy(int from, int to)
{
	static char bytes[ECCP_MAX_BATCH_BYTES];
	ssize_t size = read(from, bytes, sizeof(bytes));

	if (size < 0 || write(to, bytes, (size_t)size) != size)
		err(1, "cannot copy a record");
}

int main(void)
{
	int channel = ioctl(open("/dev/eccp0", O_RDWR), ECCP_IOC_NEW_CHANNEL);

	if (channel < 0)
		err(1, "cannot open a channel");
	copy(STDIN_FILENO, channel);
	copy(channel, STDOUT_FILENO);
	return 0;
}
