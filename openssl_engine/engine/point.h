/* SPDX-License-Identifier: BSD-2-Clause */
/* OpenSSL's points as libeccp takes them. */
#ifndef POINT_H
#define POINT_H

#include "core/offload.h"

/* Absent if the card cannot take it. `curve`, which may be none, is that of `group`. */
struct value point_encode(const EC_GROUP *group, enum eccp_curve curve, const EC_POINT *point);

#endif
