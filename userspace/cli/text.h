/* SPDX-License-Identifier: BSD-2-Clause */
/* Small help with text. */
#ifndef TEXT_H
#define TEXT_H

/* Formats into memory that lasts until the program ends. */
__attribute__((format(printf, 1, 2), returns_nonnull)) char *lasting_text(const char *format, ...);

/* A file's name may hold line breaks, or commands to the terminal. This replaces them in place. */
char *make_printable(char *text);

/* As one word of a shell command. It lasts too. */
const char *quoted(const char *word);

#endif
