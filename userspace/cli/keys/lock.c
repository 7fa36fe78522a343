/* SPDX-License-Identifier: BSD-2-Clause */
#include "lock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "failure.h"
#include "input.h"

static bool wait_for_lock(int fd, const char *path)
{
	if (flock(fd, LOCK_EX | LOCK_NB) == 0)
		return true;
	if (errno != EWOULDBLOCK)
		return false;
	complain("%s: waiting for another program's lock", path);
	return flock(fd, LOCK_EX) == 0;
}

int lock_take(const char *path)
{
	struct stat named;
	struct stat locked;

	while (stat(path, &named) == 0 && S_ISREG(named.st_mode)) {
		int fd = open(path, O_RDONLY | O_CLOEXEC);

		if (fd < 0)
			break;
		if (!wait_for_lock(fd, path) || fstat(fd, &locked) != 0) {
			close(fd);
			break;
		}
		/* The last holder may have put a new file in this one's place. */
		if (stat(path, &named) == 0 && same_file(&named, &locked))
			return fd;
		close(fd);
	}
	return NO_LOCK;
}

void lock_release(int lock)
{
	if (lock != NO_LOCK)
		close(lock);
}

bool is_unchanged(const char *path, const struct stat *then)
{
	struct stat now;

	return stat(path, &now) == 0 && same_file(&now, then) && now.st_size == then->st_size &&
	       now.st_ctim.tv_sec == then->st_ctim.tv_sec &&
	       now.st_ctim.tv_nsec == then->st_ctim.tv_nsec;
}
