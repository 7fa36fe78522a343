/* SPDX-License-Identifier: BSD-2-Clause */
/* The names of curves, hashes and operations, as the user types and reads them. */
#ifndef NAMES_H
#define NAMES_H

#include <openssl/evp.h>

#include <eccp.h>

/* The operations that libeccp names, in the order of their numbers. After the last comes 0. */
enum eccp_op op_after(enum eccp_op op);

#define FOR_EACH_OP(op) for (enum eccp_op op = op_after(0); (op); (op) = op_after(op))

/* Its number, for an operation that only a newer library can name. */
const char *op_name(enum eccp_op op);

/* The commands take each of RSA's sizes as a curve too. */
#define FOR_EACH_CURVE(curve) \
	for (enum eccp_curve curve = curve_after(0); (curve); (curve) = curve_after(curve))

enum eccp_curve curve_after(enum eccp_curve curve);

/* Ends the program if the name is unknown. */
enum eccp_curve curve_by_name(const char *name);

/* "P-192, P-224, ..." */
const char *all_curve_names(void);

/* Ends the program unless OpenSSL has it, and it is fit for signatures. It lasts as long. */
const EVP_MD *hash_by_name(const char *name);

#endif
