/* SPDX-License-Identifier: BSD-2-Clause */
#include "session.h"

#include <stdlib.h>

static struct table sessions;

void search_end(struct search *search)
{
	free(search->handles);
	*search = (struct search){ 0 };
}

CK_RV slot_refresh(struct token *token)
{
	uint64_t serial = token_serial(token);
	CK_RV rv = token_refresh(token);

	if (token_serial(token) == serial)
		return rv;
	sessions_close_all(token);
	objects_forget_all(token);
	return CKR_DEVICE_REMOVED;
}

CK_RV slot_enter(CK_SLOT_ID slot, struct token **token)
{
	CK_RV rv = module_enter();

	if (rv != CKR_OK)
		return rv;
	*token = table_find(slots(), slot);
	rv = *token ? slot_refresh(*token) : CKR_SLOT_ID_INVALID;
	return rv == CKR_DEVICE_REMOVED ? CKR_OK : rv;
}

CK_RV session_enter_quickly(CK_SESSION_HANDLE handle, struct session **session)
{
	CK_RV rv = module_enter();

	*session = table_find(&sessions, handle);
	return rv == CKR_OK && !*session ? CKR_SESSION_HANDLE_INVALID : rv;
}

CK_RV session_enter(CK_SESSION_HANDLE handle, struct session **session)
{
	CK_RV rv = session_enter_quickly(handle, session);

	if (rv == CKR_OK)
		rv = slot_refresh((*session)->token);
	return rv == CKR_TOKEN_NOT_RECOGNIZED ? CKR_DEVICE_ERROR : rv;
}

CK_SESSION_HANDLE session_suspend(const struct session *session)
{
	CK_SESSION_HANDLE handle = session->handle;

	module_suspend();
	return handle;
}

CK_RV session_resume(CK_SESSION_HANDLE handle, struct session **session)
{
	CK_RV rv = module_resume();

	*session = table_find(&sessions, handle);
	return rv == CKR_OK && !*session ? CKR_SESSION_CLOSED : rv;
}

CK_RV session_open(struct token *token, bool writable, CK_SESSION_HANDLE *handle)
{
	struct session *session = malloc(sizeof(*session));

	if (!session)
		return CKR_HOST_MEMORY;
	*session = (struct session){ .handle = table_new_handle(), .token = token, .writable = writable };
	if (table_insert(&sessions, session->handle, session) != CKR_OK) {
		free(session);
		return CKR_HOST_MEMORY;
	}
	token->sessions++;
	token->writable_sessions += writable;
	*handle = session->handle;
	return CKR_OK;
}

void session_close(struct session *session)
{
	struct token *token = session->token;

	table_remove(&sessions, session->handle);
	objects_forget_owned(token, session->handle);
	for (size_t i = 0; i < DIRECTIONS; i++)
		operation_free(session->operations[i]);
	search_end(&session->search);
	token->writable_sessions -= session->writable;
	free(session);
	if (--token->sessions == 0)
		sessions_log_out(token);
}

void sessions_close_all(struct token *token)
{
	for (size_t i = sessions.count; i-- > 0;) {
		struct session *session = sessions.entries[i].item;

		if (session->token == token)
			session_close(session);
	}
}

void sessions_log_out(struct token *token)
{
	for (size_t i = 0; i < sessions.count; i++) {
		struct session *session = sessions.entries[i].item;

		for (size_t j = 0; session->token == token && j < DIRECTIONS; j++) {
			if (session->operations[j] && session->operations[j]->needs_login) {
				operation_free(session->operations[j]);
				session->operations[j] = NULL;
			}
		}
	}
	objects_forget_private(token);
	token->user = CKU_NOBODY;
	eccp_wipe(&token->key, sizeof(token->key));
}

CK_RV session_check_new(const struct session *session, const struct attributes *object)
{
	if (attributes_bool(object, CKA_TOKEN) && !session->writable)
		return CKR_SESSION_READ_ONLY;
	if (attributes_bool(object, CKA_PRIVATE) && session->token->user != CKU_USER)
		return CKR_USER_NOT_LOGGED_IN;
	if (attributes_bool(object, CKA_TRUSTED) && session->token->user != CKU_SO)
		return CKR_ATTRIBUTE_READ_ONLY;
	return CKR_OK;
}

CK_RV session_add(const struct session *session, struct attributes *object, CK_OBJECT_HANDLE *handle)
{
	CK_RV rv = session_check_new(session, object);

	return rv == CKR_OK ? object_add(session->token, session->handle, object, handle) : rv;
}

CK_RV session_find_key(const struct session *session, CK_OBJECT_HANDLE handle,
		       const struct attributes **key)
{
	struct object *object;
	CK_RV rv = object_find(session->token, handle, &object);

	if (rv == CKR_OK)
		*key = &object->attributes;
	return rv == CKR_OBJECT_HANDLE_INVALID ? CKR_KEY_HANDLE_INVALID : rv;
}
