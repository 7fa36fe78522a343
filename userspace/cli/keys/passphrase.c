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
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static const char *first_line(const char *path)
{
	struct input input = input_open(path);
	size_t capacity = strlen(BYTE_ORDER_MARK) + MAX_PASSPHRASE_BYTES + 1;
	char *text = allocate_secret(capacity + 1);
	size_t size = input_read(&input, text, capacity);
	size_t length = strcspn(text, "\r\n");

	/* Cut at its first NUL, a line in UTF-16 would be a passphrase of one letter. */
	if (length < size && text[length] == '\0')
		fail("%s: has a NUL byte in its first line; save the passphrase as UTF-8", input.name);
	text[length] = '\0';
	if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
		text += strlen(BYTE_ORDER_MARK);
	return text;
}

static const char *from_options(const struct arguments *arguments, enum option_id file_option,
				enum option_id variable_option)
{
	const char *file = arguments->option[file_option];
	const char *variable = arguments->option[variable_option];

	if (!file && !variable)
		return NULL;
	if (file && variable)
		fail("give either --%s or --%s, not both", option_names[file_option],
		     option_names[variable_option]);

	const char *passphrase = file ? first_line(file) : getenv(variable);

	/* The name is not repeated: a user may have typed the passphrase itself there. */
	if (!passphrase)
		fail("the variable that --%s names is not set", option_names[variable_option]);
	if (strlen(passphrase) > MAX_PASSPHRASE_BYTES)
		fail("the passphrase is longer than %d bytes", MAX_PASSPHRASE_BYTES);
	return passphrase;
}

const char *passphrase_from_options(const struct arguments *arguments)
{
	forbid_core_dumps();
	return from_options(arguments, OPTION_PASSPHRASE_FILE, OPTION_PASSPHRASE_ENV);
}

const char *new_passphrase_from_options(const struct arguments *arguments)
{
	return from_options(arguments, OPTION_NEW_PASSPHRASE_FILE, OPTION_NEW_PASSPHRASE_ENV);
}

static const char *from_terminal(const char *prompt, bool twice)
{
	/* Without a terminal, OpenSSL would read standard input, which may be the message. */
	int terminal = open(_PATH_TTY, O_RDWR | O_CLOEXEC);

	if (terminal < 0)
		return NULL;
	close(terminal);

	char *passphrase = allocate_secret(MAX_PASSPHRASE_BYTES + 1);

	if (EVP_read_pw_string(passphrase, MAX_PASSPHRASE_BYTES, prompt, twice) != 0)
		fail("no passphrase was entered%s", twice ? " the same way twice" : "");
	return passphrase;
}

const char *passphrase_from_terminal(void)
{
	return from_terminal("Passphrase of the key: ", false);
}

const char *new_passphrase_from_terminal(void)
{
	return from_terminal("New passphrase: ", true);
}
