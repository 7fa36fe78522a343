/* SPDX-License-Identifier: BSD-2-Clause */
/* Sessions, what is under way in them, and the login that a token's sessions share. */
#ifndef SESSION_H
#define SESSION_H

#include "mechanisms/operation.h"
#include "module.h"
#include "object.h"

struct search {
	CK_OBJECT_HANDLE *handles; /* NULL while there is no search */
	size_t count, next;
};

struct session {
	CK_SESSION_HANDLE handle;
	struct token *token;
	bool writable;
	struct operation *operations[DIRECTIONS];
	struct search search;
};

void search_end(struct search *search);

/* If the slot now has another token, this ends its sessions and gives CKR_DEVICE_REMOVED. */
CK_RV slot_refresh(struct token *token);

/* module_enter(), for a call on whichever token a slot has. */
CK_RV slot_enter(CK_SLOT_ID slot, struct token **token);

/* module_enter(), for a call on a session. The second looks at no file, so it is quicker. */
CK_RV session_enter(CK_SESSION_HANDLE handle, struct session **session);
CK_RV session_enter_quickly(CK_SESSION_HANDLE handle, struct session **session);

/* module_suspend() and module_resume(). The session may have been closed between them. */
CK_SESSION_HANDLE session_suspend(const struct session *session);
CK_RV session_resume(CK_SESSION_HANDLE handle, struct session **session);

CK_RV session_open(struct token *token, bool writable, CK_SESSION_HANDLE *handle);
void session_close(struct session *session);
void sessions_close_all(struct token *token);
void sessions_log_out(struct token *token);

/* Whether the session may make an object with these attributes. */
CK_RV session_check_new(const struct session *session, const struct attributes *object);

/* The same, and object_add(). */
CK_RV session_add(const struct session *session, struct attributes *object, CK_OBJECT_HANDLE *handle);

/* object_find() for a handle that should be a key's. */
CK_RV session_find_key(const struct session *session, CK_OBJECT_HANDLE handle,
		       const struct attributes **key);

#endif
