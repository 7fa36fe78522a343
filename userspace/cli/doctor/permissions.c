/* SPDX-License-Identifier: BSD-2-Clause */
/* Whether this user may open each card, and if not, whose fault that is. */
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "doctor.h"
#include "status/survey.h"
#include "text.h"

#define GROUP "eccp"
#define GROUP_ACCESS (S_IRGRP | S_IWGRP)

static bool lists(const struct group *group, const char *user)
{
	for (char **member = group->gr_mem; *member; member++)
		if (strcmp(*member, user) == 0)
			return true;
	return false;
}

static bool is_open_to_the_group(const struct stat *node)
{
	const struct group *group = getgrnam(GROUP);

	return group && node->st_gid == group->gr_gid &&
	       (node->st_mode & GROUP_ACCESS) == GROUP_ACCESS;
}

static void advise_on_the_node(struct findings *findings, const char *path)
{
	advise(findings,
	       "Run `sudo groupadd --system --force " GROUP "` and `sudo chgrp " GROUP " %s` and "
	       "`sudo chmod 660 %s`. The udev rule of eccp-dkms does so at each boot.",
	       quoted(path), quoted(path));
}

static void explain_refusal(struct findings *findings, const char *path, const struct stat *node)
{
	const struct passwd *user = getpwuid(geteuid());
	const char *name = user ? user->pw_name : "USER";

	if (!is_open_to_the_group(node)) {
		find(findings, VERDICT_BROKEN, "%s is not open to the group " GROUP ".", path);
		advise_on_the_node(findings, path);
	} else if (lists(getgrnam(GROUP), name)) {
		find(findings, VERDICT_BROKEN,
		     "%s is for the group " GROUP ", which you joined after this session began.",
		     path);
		advise(findings, "Log in again.");
	} else {
		find(findings, VERDICT_BROKEN,
		     "%s is for the group " GROUP ", and you are not in it.", path);
		advise(findings, "Run `sudo usermod -aG " GROUP " %s`, and log in again.",
		       quoted(name));
	}
}

static void check_node(struct findings *findings, const char *path, const struct stat *node)
{
	int fd = open(path, O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);

	if (fd < 0 && errno == EACCES) {
		explain_refusal(findings, path, node);
	} else if (fd < 0 && errno == EPERM) {
		find(findings, VERDICT_BROKEN, "A device policy forbids %s.", path);
		advise(findings,
		       "Give the container the device, or the service a DeviceAllow line.");
	} else if (fd < 0) {
		find(findings, VERDICT_UNKNOWN, "%s: %s.", path, strerror(errno));
	} else if (geteuid() == 0 && !is_open_to_the_group(node)) {
		find(findings, VERDICT_NOTE, "Root may open %s, but the group " GROUP " may not.",
		     path);
		advise_on_the_node(findings, path);
	} else {
		find(findings, VERDICT_OK, "You may open %s.", path);
	}
	if (fd >= 0)
		close(fd);
}

static void check_path(struct findings *findings, const char *path)
{
	struct stat file;

	if (stat(path, &file) == 0 && S_ISCHR(file.st_mode)) {
		check_node(findings, path, &file);
	} else if (eaccess(path, W_OK) == 0) {
		find(findings, VERDICT_OK, "You may open %s.", path);
	} else if (errno == EACCES) {
		find(findings, VERDICT_BROKEN, "You may not open %s.", path);
		advise(findings,
		       "It is another user's simulator. Use sudo, or start your own with "
		       "`eccp-sim -- bash`.");
	} else {
		find(findings, VERDICT_UNKNOWN, "%s: %s.", path, strerror(errno));
	}
}

void check_permissions(struct findings *findings)
{
	struct survey survey = survey_find_cards();

	if (!survey.count)
		find(findings, VERDICT_UNKNOWN, "There is no card to open.");
	for (size_t i = 0; i < survey.count; i++)
		check_path(findings, survey.readings[i].path);
	free(survey.readings);
}
