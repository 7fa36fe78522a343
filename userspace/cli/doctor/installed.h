/* SPDX-License-Identifier: BSD-2-Clause */
/* Where the other parts of eccp lie, in a build tree as under any prefix. */
#ifndef INSTALLED_H
#define INSTALLED_H

#include <stdbool.h>

/* These name a file whether or not it exists. The text lasts until the program ends. */
const char *beside_library(const char *name);
const char *in_share(const char *name);

bool exists(const char *path);

/* A device node, as against a simulator's socket. */
bool is_node(const char *path);

#endif
