/* SPDX-License-Identifier: BSD-2-Clause */
#include "text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <openssl/asn1.h>

#include "failure.h"

#define LAST_CODE_POINT 0x10ffff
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

const char *as_utf8(const char *text)
{
	const char *done = "";
	int length;

	for (const char *next = text; *next; next += length) {
		unsigned long letter;

		length = UTF8_getc((const unsigned char *)next, (int)strlen(next), &letter);
		if (length > 0 && letter <= LAST_CODE_POINT)
			continue;
		done = lasting_text("%s%.*s\\x%02x", done, (int)(next - text), text,
				    (unsigned char)*next);
		text = next + 1;
		length = 1;
	}
	return lasting_text("%s%s", done, text);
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
