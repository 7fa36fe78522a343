/* SPDX-License-Identifier: BSD-2-Clause */
#include "passphrase.h"

#include <fcntl.h>
#include <paths.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <openssl/pem.h>

#include "failure.h"
#include "input.h"

#define MAX_PASSPHRASE_BYTES (PEM_BUFSIZE - 1)

static const char *first_line(const char *path)
{
	struct input input = input_open(path);
	char *text = allocate_secret(MAX_PASSPHRASE_BYTES + 2);

	input_read(&input, text, MAX_PASSPHRASE_BYTES + 1);
	text[strcspn(text, "\r\n")] = '\0';
	return text;
}

const char *passphrase_from_options(const struct arguments *arguments)
{
	const char *file = arguments->option[OPTION_PASSPHRASE_FILE];
	const char *variable = arguments->option[OPTION_PASSPHRASE_ENV];

	if (!file && !variable)
		return NULL;
	if (file && variable)
		fail("give either --passphrase-file or --passphrase-env, not both");

	const char *passphrase = file ? first_line(file) : getenv(variable);

	/* The name is not repeated: a user may have typed the passphrase itself there. */
	if (!passphrase)
		fail("the variable that --passphrase-env names is not set");
	if (strlen(passphrase) > MAX_PASSPHRASE_BYTES)
		fail("the passphrase is longer than %d bytes", MAX_PASSPHRASE_BYTES);
	return passphrase;
}

const char *passphrase_from_terminal(void)
{
	/* Without a terminal, OpenSSL would read standard input, which may be the message. */
	int terminal = open(_PATH_TTY, O_RDWR | O_CLOEXEC);

	if (terminal < 0)
		return NULL;
	close(terminal);

	char *passphrase = allocate_secret(MAX_PASSPHRASE_BYTES + 1);

	if (EVP_read_pw_string(passphrase, MAX_PASSPHRASE_BYTES, "Passphrase of the key: ", 0) != 0)
		fail("no passphrase was entered");
	return passphrase;
}
