/* SPDX-License-Identifier: BSD-2-Clause */
/* Each is FAMILY_ and the family's name in the contract. */
#ifndef FAMILIES_H
#define FAMILIES_H

#include "algorithm.h"

extern const struct family FAMILY_WEIERSTRASS;
extern const struct family FAMILY_MONTGOMERY;
extern const struct family FAMILY_EDWARDS;
extern const struct family FAMILY_RSA;

int weierstrass_fall_back(struct operation *operation);
int montgomery_fall_back(struct operation *operation);

#endif
