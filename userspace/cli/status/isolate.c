/* SPDX-License-Identifier: BSD-2-Clause */
#include "isolate.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "failure.h"

struct shared {
	bool finished;
	max_align_t state[];
};

bool isolate(void (*work)(void *state), void *state, size_t size, unsigned int seconds)
{
	size_t length = sizeof(struct shared) + size;
	struct shared *shared =
		mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (shared == MAP_FAILED)
		fail("out of memory");
	memcpy(shared->state, state, size);
	fflush(stdout);

	pid_t child = fork();

	if (child < 0)
		fail("cannot start a process: %s", strerror(errno));
	if (child == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		signal(SIGALRM, SIG_DFL);
		alarm(seconds);
		work(shared->state);
		shared->finished = true;
		_exit(EXIT_SUCCESS);
	}
	(void)TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));

	bool finished = shared->finished;

	if (finished)
		memcpy(state, shared->state, size);
	munmap(shared, length);
	return finished;
}
