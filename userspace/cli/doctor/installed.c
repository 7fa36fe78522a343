/* SPDX-License-Identifier: BSD-2-Clause */
#include "installed.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <eccp.h>

#include "failure.h"
#include "text.h"

const char *beside_library(const char *name)
{
	char library[PATH_MAX];
	Dl_info origin;

	/* A function's address may be that of a stub in this program; the library's text is not. */
	if (!dladdr(eccp_version(), &origin) || !realpath(origin.dli_fname, library))
		fail("cannot tell where libeccp is");
	return lasting_text("%s/%s", dirname(library), name);
}

const char *in_share(const char *name)
{
	char program[PATH_MAX];

	if (!realpath("/proc/self/exe", program))
		fail("cannot tell where this program is; is /proc mounted?");
	return lasting_text("%s/share/%s", dirname(dirname(program)), name);
}

bool exists(const char *path)
{
	return access(path, F_OK) == 0;
}

bool is_node(const char *path)
{
	struct stat file;

	return stat(path, &file) == 0 && S_ISCHR(file.st_mode);
}
