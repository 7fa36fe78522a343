/* SPDX-License-Identifier: BSD-2-Clause */
/* Whether a Java program signs on a card: one that starts now, or one that runs. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "doctor.h"
#include "failure.h"
#include "installed.h"
#include "process.h"
#include "text.h"

#define JAR "java/eccp.jar"
#define PROBE "eccp.jce.DoctorProbe"
#define OUTCOME "outcome: "
#define NOT_FOUND 127
#define OPTIONS "JAVA_TOOL_OPTIONS"
#define OLDEST_JAVA 17
#define VERSION_KEY "JAVA_VERSION=\""

/* The assignment that installs ECCP, and keeps the options that the variable has, if any. */
static const char *with_agent(const char *options)
{
	const char *agent = lasting_text("-javaagent:%s", in_share(JAR));

	/* The JVM splits this variable at blanks, unless they are quoted. */
	if (strpbrk(agent, " '"))
		agent = lasting_text("\"%s\"", agent);
	if (options && *options)
		agent = lasting_text("%s %s", options, agent);
	return lasting_text(OPTIONS "=%s", quoted(agent));
}

static void advise_on_native_library(struct findings *findings)
{
	advise(findings,
	       "Keep SunEC among the providers. Let java.io.tmpdir name a folder that "
	       "allows execution, or give Java `-Djava.library.path=%s`.",
	       beside_library(exists(beside_library("jni/libeccp-jni.so")) ? "jni" : ""));
}

_Noreturn static void become_probe(const char *java, int output)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	dup2(output, STDOUT_FILENO);
	dup2(output, STDERR_FILENO);
	execlp(java, java, "-XX:TieredStopAtLevel=1", "-cp", in_share(JAR), PROBE, NULL);
	_exit(NOT_FOUND);
}

/* All that the probe printed, or NULL if there is no such program. */
static const char *run_probe(const char *java)
{
	static char said[1 << 16];
	int ends[2];
	int status = 0;
	pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;

	if (child < 0)
		fail("cannot start a process: %s", strerror(errno));
	if (child == 0)
		become_probe(java, ends[1]);
	close(ends[1]);

	FILE *output = must_have(fdopen(ends[0], "r"));

	said[fread(said, 1, sizeof(said) - 1, output)] = '\0';
	fclose(output);
	waitpid(child, &status, 0);
	return WIFEXITED(status) && WEXITSTATUS(status) == NOT_FOUND ? NULL : said;
}

/* The rest of the probe's line if it gave this outcome, else NULL. */
static const char *detail_of(const char *said, const char *outcome)
{
	const char *start = lasting_text(OUTCOME "%s ", outcome);
	const char *rest = strstr(said, start);

	if (!rest)
		return NULL;
	rest += strlen(start);
	return lasting_text("%.*s", (int)strcspn(rest, "\n"), rest);
}

static void interpret(struct findings *findings, const char *java, const char *said)
{
	const char *detail = detail_of(said, "first");

	if (detail) {
		find(findings, VERDICT_OK, "ECCP comes first in %s, and signed on the card.",
		     detail);
	} else if (detail_of(said, "unlisted")) {
		find(findings, VERDICT_NOTE,
		     "ECCP signed on the card, but only for programs that install it themselves, "
		     "as eccp-sign-documents does. Others sign in software.");
		advise(findings, "For those, run `export %s`.", with_agent(getenv(OPTIONS)));
	} else if ((detail = detail_of(said, "not-first"))) {
		find(findings, VERDICT_BROKEN, "ECCP comes after %s, so Java signs in software.",
		     detail);
		advise(findings, "Move it up in the security properties, or run `export %s`.",
		       with_agent(getenv(OPTIONS)));
	} else if ((detail = detail_of(said, "no-card"))) {
		find(findings, VERDICT_BROKEN, "ECCP loads, but does not get to a card: %s.",
		     detail);
		advise(findings, "Fix the card first.");
	} else if ((detail = detail_of(said, "unavailable"))) {
		find(findings, VERDICT_BROKEN, "ECCP takes no work, so Java signs in software: %s.",
		     detail);
		advise_on_native_library(findings);
	} else {
		find(findings, VERDICT_BROKEN, "%s fails: %.300s", java, said);
		advise(findings, "Check " OPTIONS ", and that this is Java %d or later.",
		       OLDEST_JAVA);
	}
}

void check_java(struct findings *findings)
{
	const char *home = getenv("JAVA_HOME");
	const char *java = home && *home ? lasting_text("%s/bin/java", home) : "java";

	if (!exists(in_share(JAR))) {
		find(findings, VERDICT_ABSENT, "The Java provider is not installed.");
		advise(findings, "For Java programs, install libeccp-java.");
		return;
	}

	const char *said = run_probe(java);

	if (said) {
		interpret(findings, java, said);
	} else if (home && *home) {
		find(findings, VERDICT_BROKEN, "JAVA_HOME is set, but there is no %s.", java);
		advise(findings, "Correct it, or run `unset JAVA_HOME`.");
	} else {
		find(findings, VERDICT_ABSENT, "Java is not installed.");
	}
}

/* From the release file of the JDK that it runs; 0 if that does not say. Java 8 calls itself 1.8. */
static long java_version(int process)
{
	char program[PATH_MAX] = { 0 };
	char line[256];
	long version = 0;

	if (readlink(lasting_text("/proc/%d/exe", process), program, sizeof(program) - 1) < 0)
		return 0;

	const char *path = lasting_text("%s/release", dirname(dirname(program)));
	struct stat status;
	FILE *release = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;

	if (!release)
		return 0;
	while (!version && fgets(line, sizeof(line), release))
		if (strncmp(line, VERSION_KEY, strlen(VERSION_KEY)) == 0)
			version = strtol(line + strlen(VERSION_KEY), NULL, 10);
	fclose(release);
	return version;
}

void explain_java(struct findings *findings, int process)
{
	const char *title = process_title(process);
	const char *options = process_variable(process, OPTIONS);
	long version = java_version(process);

	if (process_has_mapped(process, "/libeccp-jni.so")) {
		find(findings, VERDICT_UNKNOWN,
		     "%s has loaded ECCP, but has done no operation with it.", title);
		advise(findings,
		       "Send it a request, and ask again. If that changes nothing, its keys are "
		       "RSA, it names or prefers another provider, or it fails with fallback off.");
	} else if (version && version < OLDEST_JAVA) {
		find(findings, VERDICT_BROKEN, "%s runs a Java that is too old for ECCP.", title);
		advise(findings, "Move it to Java %d or later.", OLDEST_JAVA);
	} else if (options && strstr(options, "-javaagent:") && strstr(options, "/eccp.jar")) {
		find(findings, VERDICT_BROKEN,
		     "%s has ECCP, but its native library did not load, so it runs in software.",
		     title);
		advise_on_native_library(findings);
	} else {
		find(findings, VERDICT_BROKEN, "%s runs Java without ECCP, and so in software.",
		     title);
		advise(findings, "Restart it with `%s` in its environment.", with_agent(options));
	}
}
