/* SPDX-License-Identifier: BSD-2-Clause */
#ifndef WIPE_H
#define WIPE_H

/*
 * Clears what the calls so far have left in the registers, and on the stack below the caller.
 * Whoever has handled a secret calls this before it sleeps, or returns to the program.
 */
void wipe_scratch(void);

#endif
