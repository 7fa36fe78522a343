/* SPDX-License-Identifier: BSD-2-Clause */
/* A file of any size as one run of bytes, which need not fit in memory. It lasts as the program does. */
#ifndef WHOLE_FILE_H
#define WHOLE_FILE_H

#include <eccp.h>

#include "input.h"

/* A large file is mapped, so its bytes can still change. A large stream is copied to TMPDIR first. */
struct eccp_bytes whole_file(const struct input *input);

/* A copy of those bytes in TMPDIR, which has no name, so that nobody else changes it. */
struct eccp_bytes private_copy(const struct input *input, struct eccp_bytes bytes);

#endif
