/* SPDX-License-Identifier: BSD-2-Clause */
/* Whether a Java program that starts now, in this environment, signs on a card. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "doctor.h"
#include "failure.h"
#include "installed.h"
#include "text.h"

#define JAR "java/eccp.jar"
#define PROBE "eccp.jce.DoctorProbe"
#define OUTCOME "outcome: "
#define NOT_FOUND 127

const char *java_variable(void)
{
	const char *option =
		lasting_text("-Djava.security.properties=%s", in_share("eccp/eccp.security"));

	/* The JVM splits this variable at blanks, unless they are quoted. */
	return lasting_text("JAVA_TOOL_OPTIONS=%s",
			    quoted(strchr(option, ' ') ? lasting_text("\"%s\"", option) : option));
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
		advise(findings, "For those, run `export %s`, and put %s on the class path.",
		       java_variable(), in_share(JAR));
	} else if ((detail = detail_of(said, "not-first"))) {
		find(findings, VERDICT_BROKEN, "ECCP comes after %s, so Java signs in software.",
		     detail);
		advise(findings, "Move it up in the security properties, or run `export %s`.",
		       java_variable());
	} else if ((detail = detail_of(said, "no-card"))) {
		find(findings, VERDICT_BROKEN, "ECCP loads, but does not get to a card: %s.",
		     detail);
		advise(findings, "Mend the card first.");
	} else if ((detail = detail_of(said, "unavailable"))) {
		find(findings, VERDICT_BROKEN, "ECCP takes no work, so Java signs in software: %s.",
		     detail);
		advise(findings,
		       "Keep SunEC among the providers. Let java.io.tmpdir name a folder that "
		       "allows execution, or give Java `-Djava.library.path=%s`.",
		       beside_library(exists(beside_library("jni/libeccp-jni.so")) ? "jni" : ""));
	} else {
		find(findings, VERDICT_BROKEN, "%s fails: %.300s", java, said);
		advise(findings, "Check JAVA_TOOL_OPTIONS, and that this is Java 17 or later.");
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
