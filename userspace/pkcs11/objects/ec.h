/* SPDX-License-Identifier: BSD-2-Clause */
/* Keys on curves of all three shapes: how PKCS #11 writes their curves and points. */
#ifndef EC_H
#define EC_H

#include "attributes.h"

CK_RV ec_open_public(const struct attributes *public_key, struct eccp_key **key);

#endif
