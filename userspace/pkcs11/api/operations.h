/* SPDX-License-Identifier: BSD-2-Clause */
/* A session's operations. A call takes one out of its session, and works on it unlocked. */
#ifndef OPERATIONS_H
#define OPERATIONS_H

#include "state/session.h"

/* Each of these is a whole call. With no `message`, the third takes the parts so far. */
CK_RV operations_start(CK_SESSION_HANDLE handle, enum direction direction, const CK_MECHANISM *given,
		       CK_OBJECT_HANDLE key);
CK_RV operations_add_part(CK_SESSION_HANDLE handle, enum direction direction, struct eccp_bytes part);
CK_RV operations_produce(CK_SESSION_HANDLE handle, enum direction direction,
			 const struct eccp_bytes *message, CK_BYTE *output, CK_ULONG *capacity);

/* A whole call that no mechanism here has. Like any failure, it ends the operation. */
CK_RV operations_refuse(CK_SESSION_HANDLE handle, enum direction direction);

/* module_enter(), for a call on an operation that is under way. */
CK_RV operations_enter(CK_SESSION_HANDLE handle, enum direction direction, struct session **session);

/* Suspends the session. The call then returns through one of the next two, which pass `rv` on. */
struct operation *operations_take(struct session *session, enum direction direction);
CK_RV operations_end(struct operation *operation, CK_RV rv);
CK_RV operations_put_back(CK_SESSION_HANDLE handle, struct operation *operation, CK_RV rv);

#endif
