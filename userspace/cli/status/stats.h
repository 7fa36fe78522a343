/* SPDX-License-Identifier: BSD-2-Clause */
/* The two forms of eccp stats that are made for monitoring. */
#ifndef STATS_H
#define STATS_H

#include "commands.h"

int stats_watch(const struct arguments *arguments);
int stats_prometheus(const struct arguments *arguments);

#endif
