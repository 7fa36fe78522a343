/* SPDX-License-Identifier: BSD-2-Clause */
/* Our files must set `openssl_conf` to work alone, and so overwrite the system's when included. */
#ifndef OVERWRITTEN_H
#define OVERWRITTEN_H

/*
 * What a key of the default section was before our file was included, in the file of
 * OPENSSL_CONF or else in the system's. NULL if neither sets it. Free it with OPENSSL_free().
 */
char *overwritten_value(const char *key);

#endif
