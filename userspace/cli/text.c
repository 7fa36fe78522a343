/* SPDX-License-Identifier: BSD-2-Clause */
#include "text.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <openssl/asn1.h>

#include "failure.h"

#define LAST_CODE_POINT 0x10ffff
#define LONGEST_CHARACTER 4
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

/* A character in UTF-8, or one byte that is none. */
struct character {
	size_t size;
	unsigned long code;
	bool valid;
};

static struct character first_character(const char *text)
{
	unsigned long code = 0;
	int size = UTF8_getc((const unsigned char *)text, (int)strnlen(text, LONGEST_CHARACTER),
			     &code);

	if (size <= 0 || code > LAST_CODE_POINT)
		return (struct character){ .size = 1 };
	return (struct character){ .size = (size_t)size, .code = code, .valid = true };
}

/* Unicode's controls (C0, DEL and C1), its line separators, and its property Bidi_Control. */
static bool is_printable(struct character character)
{
	static const struct {
		unsigned long first, last;
	} controls[] = {
		{ 0x00, 0x1f },	    { 0x7f, 0x9f },	{ 0x61c, 0x61c },
		{ 0x200e, 0x200f }, { 0x2028, 0x202e }, { 0x2066, 0x2069 },
	};

	for (size_t i = 0; i < sizeof(controls) / sizeof(controls[0]); i++)
		if (character.code >= controls[i].first && character.code <= controls[i].last)
			return false;
	return character.valid;
}

char *make_printable(char *text)
{
	char *end = text;

	for (const char *next = text; *next;) {
		struct character character = first_character(next);

		if (is_printable(character))
			end = (char *)memmove(end, next, character.size) + character.size;
		else
			*end++ = '?';
		next += character.size;
	}
	*end = '\0';
	return text;
}

/* Writes a character in another form and returns true, or leaves it as it is. */
typedef bool escaper(FILE *out, const char *bytes, struct character character);

static const char *escaped(const char *text, escaper *escape)
{
	char *result = NULL;
	size_t size = 0;
	FILE *out = must_have(open_memstream(&result, &size));

	while (*text) {
		struct character character = first_character(text);

		if (!escape(out, text, character))
			fwrite(text, 1, character.size, out);
		text += character.size;
	}
	if (fclose(out) != 0 || on_exit(release, result) != 0)
		fail("out of memory");
	return result;
}

static bool spell_bytes(FILE *out, const char *bytes, struct character character)
{
	for (size_t i = 0; i < character.size; i++)
		fprintf(out, "\\x%02x", (unsigned char)bytes[i]);
	return true;
}

static bool escape_invalid(FILE *out, const char *bytes, struct character character)
{
	return !character.valid && spell_bytes(out, bytes, character);
}

const char *as_utf8(const char *text)
{
	return escaped(text, escape_invalid);
}

static bool escape_unprintable(FILE *out, const char *bytes, struct character character)
{
	return !is_printable(character) && *bytes != '\n' && spell_bytes(out, bytes, character);
}

const char *as_printable_lines(const char *text)
{
	return escaped(text, escape_unprintable);
}

static bool escape_in_json(FILE *out, const char *bytes, struct character character)
{
	return !is_printable(character) && *bytes != '\n' &&
	       fprintf(out, "\\u%04lx", character.code) > 0;
}

const char *as_printable_json(const char *json)
{
	return escaped(json, escape_in_json);
}

const char *list_with(const char *list, const char *item)
{
	return lasting_text("%s%s%s", list, *list ? ", " : "", item);
}

const char *as_hex(const uint8_t *bytes, size_t size)
{
	char *text = lasting_text("%*s", (int)(2 * size), "");

	for (size_t i = 0; i < size; i++)
		snprintf(text + 2 * i, sizeof("00"), "%02x", bytes[i]);
	return text;
}

static bool escape_quote(FILE *out, const char *bytes, struct character character)
{
	(void)character;
	return *bytes == '\'' && fputs("'\\''", out) >= 0;
}

const char *quoted(const char *word)
{
	if (*word && !word[strspn(word, PLAIN)])
		return lasting_text("%s", word);
	return lasting_text("'%s'", escaped(word, escape_quote));
}
