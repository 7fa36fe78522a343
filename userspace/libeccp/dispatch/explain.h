/* SPDX-License-Identifier: BSD-2-Clause */
#ifndef EXPLAIN_H
#define EXPLAIN_H

/* What an errno value of a channel means to a user, as static text. NULL for 0. */
const char *explain_channel_error(int error);

#endif
