/* SPDX-License-Identifier: BSD-2-Clause */
/* Small help with text. */
#ifndef TEXT_H
#define TEXT_H

#include <stddef.h>
#include <stdint.h>

/* Formats into memory that lasts until the program ends. */
__attribute__((format(printf, 1, 2), returns_nonnull)) char *lasting_text(const char *format, ...);

/*
 * A name from outside may hold line breaks, commands to the terminal, marks that reverse what
 * follows, or bytes that are not UTF-8. This puts a question mark in the place of each.
 */
char *make_printable(char *text);

/* The results of the following last too. */

/* One stray byte would make a whole file of JSON invalid, so this spells each as \xNN. */
const char *as_utf8(const char *text);

/* Spells as \xNN all that make_printable() would replace, except line feeds. */
const char *as_printable_lines(const char *text);

/* The same value, with \uNNNN for the controls that JSON allows in a string. */
const char *as_printable_json(const char *json);

/* "a, b" from "a" and "b", and "b" from "" and "b". */
const char *list_with(const char *list, const char *item);

/* In lower case. */
const char *as_hex(const uint8_t *bytes, size_t size);

/* As one word of a shell command. */
const char *quoted(const char *word);

#endif
