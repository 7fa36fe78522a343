/* SPDX-License-Identifier: BSD-2-Clause */
/* The names of curves and operations, as the user types and reads them. */
#ifndef NAMES_H
#define NAMES_H

#include <eccp.h>

/* In the order of the tables that the commands print. */
#define OP_COUNT 4
extern const enum eccp_op all_ops[OP_COUNT];

const char *op_name(enum eccp_op op);

/* These end the program if the name is unknown. */
enum eccp_op op_by_name(const char *name);
enum eccp_curve curve_by_name(const char *name);

/* "P-192, P-224, ..." */
const char *all_curve_names(void);

#endif
