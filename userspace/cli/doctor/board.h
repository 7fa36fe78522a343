/* SPDX-License-Identifier: BSD-2-Clause */
/* Whether a card is too hot, or runs its fallback image. */
#ifndef BOARD_H
#define BOARD_H

#include "cards.h"
#include "findings.h"

/* For a process whose card 0 is the one at `path`. It finds nothing if all is well. */
void check_board(struct findings *findings, const char *path, const struct card *card);

#endif
