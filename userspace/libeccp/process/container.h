/* SPDX-License-Identifier: BSD-2-Clause */
#ifndef CONTAINER_H
#define CONTAINER_H

#include <stddef.h>

/* How a layer gets from the struct of the layer below back to its own. */
#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))

#endif
