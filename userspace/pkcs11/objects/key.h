/* SPDX-License-Identifier: BSD-2-Clause */
/* From templates to key objects, and from those to libeccp's keys. */
#ifndef KEY_H
#define KEY_H

#include "key_type.h"
#include "schema.h"

/* schema_complete() for an object of any class, with the uses that its key type has by default. */
CK_RV key_complete_template(struct attributes *object, enum origin origin);

/* Fails if changed attributes ask for a use that the blob does not have. Takes any object. */
CK_RV key_check_uses(const struct attributes *object);

/* Finishes a key from C_CreateObject, and leaves other objects alone. May wait for the card. */
CK_RV key_import(struct attributes *object);

/* Makes the two complete templates into the objects of this blob. */
CK_RV key_pair_from_blob(const struct blob *blob, struct attributes *public_key,
			 struct attributes *private_key);

CK_RV key_set_secret(struct attributes *secret_key, struct eccp_bytes value);

CK_RV key_open(const struct attributes *private_key, struct eccp_key **key);

#endif
