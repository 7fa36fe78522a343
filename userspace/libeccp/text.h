/* SPDX-License-Identifier: BSD-2-Clause */
#ifndef TEXT_H
#define TEXT_H

/* What an errno value means when a channel notes it as its trouble. NULL for 0. */
const char *text_of_trouble(int error);

#endif
