/* SPDX-License-Identifier: BSD-2-Clause */
#ifndef GENERATION_H
#define GENERATION_H

/* How many forks lie between the process that loaded the library and this one. */
unsigned int process_generation(void);

#endif
