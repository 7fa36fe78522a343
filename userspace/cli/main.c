/* SPDX-License-Identifier: BSD-2-Clause */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <openssl/crypto.h>

#include <eccp.h>

#include "failure.h"
#include "options.h"

static const struct command *find_command(const char *name)
{
	for (const struct command *command = commands; command->name; command++)
		if (strcmp(command->name, name) == 0)
			return command;
	fail("unknown command '%s'; see `eccp --help`", name);
}

static bool asks_for_help(const char *word)
{
	return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
}

static int run(int argc, char **argv)
{
	struct arguments arguments = { 0 };

	if (argc < 2)
		fail("a command is needed; see `eccp --help`");
	if (strcmp(argv[1], "--version") == 0) {
		printf("eccp %s\n", eccp_version());
	} else if (asks_for_help(argv[1]) && argc == 2) {
		print_overview();
	} else if (asks_for_help(argv[1])) {
		print_help(find_command(argv[2]));
	} else {
		const struct command *command = find_command(argv[1]);

		if (parse_arguments(command, argc - 1, argv + 1, &arguments))
			return command->run(&arguments);
		print_help(command);
	}
	return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
	/* A write that fails should be reported and cleaned up after, not be fatal on the spot. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	/* openssl.cnf may send OpenSSL's work to the card, which would then be checking itself. */
	must(OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, NULL));
	eccp_set_fallback(0);

	int status = run(argc, argv);

	if (fflush(stdout) != 0 || ferror(stdout))
		fail("standard output: %s", strerror(errno));
	return status;
}
