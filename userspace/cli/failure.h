/* SPDX-License-Identifier: BSD-2-Clause */
/* An error is one line on standard error. Exit handlers wipe secrets and drop unfinished files. */
#ifndef FAILURE_H
#define FAILURE_H

#include <stdbool.h>
#include <stddef.h>

#define EXIT_WRONG 1 /* a signature, a card's answer, or a link that the doctor checked */
#define EXIT_ERROR 2

__attribute__((format(printf, 1, 2))) void complain(const char *format, ...);

/* One line on standard output, about what a command has done. */
__attribute__((format(printf, 1, 2))) void say(const char *format, ...);

#define fail(...) (complain(__VA_ARGS__), leave())

/* Exits with EXIT_ERROR. */
_Noreturn void leave(void);

/* For a call to libeccp. */
void must_succeed(int status);

/* For a call to OpenSSL that fails only when something is broken. */
#define must(succeeded) ((succeeded) ? (void)0 : fail_in_openssl())

_Noreturn void fail_in_openssl(void);

/* Why the last call to OpenSSL failed. */
const char *openssl_cause(void);

/* For an allocation: returns it. */
__attribute__((returns_nonnull)) void *must_have(void *allocation);

/* As on_exit(). */
void release_at_exit(void (*release)(int exit_status, void *object), void *object);

/* Zeroed memory that is wiped and freed when the program exits, in whatever way. */
__attribute__((returns_nonnull)) void *allocate_secret(size_t size);

/* For before a key or a passphrase enters this process. */
void forbid_core_dumps(void);

#endif
