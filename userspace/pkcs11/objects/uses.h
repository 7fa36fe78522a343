/* SPDX-License-Identifier: BSD-2-Clause */
/* What a key pair is for: as attributes, as CKF_SIGN, CKF_DECRYPT and CKF_DERIVE, and in a blob. */
#ifndef USES_H
#define USES_H

#include "key_type.h"

/* A template that asks for some of its type's uses gets no other. The rest get the defaults. */
void uses_complete(struct attributes *key);

/* ECCP_USE_* that a private key's attributes ask for. Programs ask for more than a type has. */
unsigned int uses_for_blob(const struct attributes *private_key);

/* Gives a pair every use that its wrapped key has. */
void uses_from_blob(const struct eccp_key *key, struct attributes *public_key,
		    struct attributes *private_key);

#endif
