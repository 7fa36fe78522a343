/* SPDX-License-Identifier: BSD-2-Clause */
#include "text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "failure.h"

#define PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+,-./:=@_"

static void release(int exit_status, void *text)
{
	(void)exit_status;
	free(text);
}

char *lasting_text(const char *format, ...)
{
	char *text = NULL;
	va_list values;

	va_start(values, format);
	int length = vasprintf(&text, format, values);
	va_end(values);

	if (length < 0 || on_exit(release, text) != 0)
		fail("out of memory");
	return text;
}

char *make_printable(char *text)
{
	for (char *letter = text; *letter; letter++)
		if (iscntrl((unsigned char)*letter))
			*letter = '?';
	return text;
}

const char *quoted(const char *word)
{
	if (*word && !word[strspn(word, PLAIN)])
		return lasting_text("%s", word);

	const char *text = "'";

	for (const char *quote; (quote = strchr(word, '\'')); word = quote + 1)
		text = lasting_text("%s%.*s'\\''", text, (int)(quote - word), word);
	return lasting_text("%s%s'", text, word);
}
