/* SPDX-License-Identifier: BSD-2-Clause */
/* Small help with text. */
#ifndef TEXT_H
#define TEXT_H

/* Formats into memory that lasts until the program ends. */
__attribute__((format(printf, 1, 2), returns_nonnull)) char *lasting_text(const char *format, ...);

/* A file's name may hold line breaks, or commands to the terminal. This replaces them in place. */
char *make_printable(char *text);

/* One stray byte would spoil a whole file of JSON or metrics, so this spells each as \xNN. */
const char *as_utf8(const char *text);

/* As one word of a shell command. Both results last too. */
const char *quoted(const char *word);

#endif
