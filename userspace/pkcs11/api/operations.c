/* SPDX-License-Identifier: BSD-2-Clause */
#include "operations.h"

#include "info.h"

static const struct {
	CK_FLAGS function;
	CK_ATTRIBUTE_TYPE use;
} NEEDS[DIRECTIONS] = {
	[SIGNING] = { CKF_SIGN, CKA_SIGN },
	[VERIFYING] = { CKF_VERIFY, CKA_VERIFY },
	[ENCRYPTING] = { CKF_ENCRYPT, CKA_ENCRYPT },
	[DECRYPTING] = { CKF_DECRYPT, CKA_DECRYPT },
	[DIGESTING] = { .function = CKF_DIGEST },
};

CK_RV operations_start(CK_SESSION_HANDLE handle, enum direction direction, const CK_MECHANISM *given,
		       CK_OBJECT_HANDLE key_handle)
{
	const struct mechanism *mechanism;
	const struct attributes *key = NULL;
	struct session *session;
	CK_RV rv = session_enter(handle, &session);

	if (rv == CKR_OK && session->operations[direction])
		rv = CKR_OPERATION_ACTIVE;
	if (rv == CKR_OK)
		rv = mechanism_read(given, NEEDS[direction].function, &mechanism);
	if (rv == CKR_OK && direction != DIGESTING)
		rv = session_find_key(session, key_handle, &key);
	if (rv == CKR_OK && key)
		rv = mechanism_check_key(mechanism, key, NEEDS[direction].use);
	if (rv == CKR_OK)
		rv = operation_new(mechanism, direction, given->pParameter, key,
				   &session->operations[direction]);
	return module_leave(rv);
}

CK_RV operations_enter(CK_SESSION_HANDLE handle, enum direction direction, struct session **session)
{
	CK_RV rv = session_enter_quickly(handle, session);

	return rv == CKR_OK && !(*session)->operations[direction] ? CKR_OPERATION_NOT_INITIALIZED : rv;
}

struct operation *operations_take(struct session *session, enum direction direction)
{
	struct operation *operation = session->operations[direction];

	session->operations[direction] = NULL;
	session_suspend(session);
	return operation;
}

CK_RV operations_end(struct operation *operation, CK_RV rv)
{
	operation_free(operation);
	module_resume();
	return module_leave(rv);
}

CK_RV operations_put_back(CK_SESSION_HANDLE handle, struct operation *operation, CK_RV rv)
{
	struct session *session;
	CK_RV resumed = session_resume(handle, &session);

	if (resumed == CKR_OK && operation->needs_login && session->token->user != CKU_USER)
		resumed = CKR_USER_NOT_LOGGED_IN;
	if (resumed == CKR_OK && session->operations[operation->direction])
		resumed = CKR_OPERATION_ACTIVE;
	if (resumed != CKR_OK) {
		operation_free(operation);
		return module_leave(resumed);
	}
	session->operations[operation->direction] = operation;
	return module_leave(rv);
}

CK_RV operations_refuse(CK_SESSION_HANDLE handle, enum direction direction)
{
	struct session *session;
	CK_RV rv = operations_enter(handle, direction, &session);

	if (rv != CKR_OK)
		return module_leave(rv);
	return operations_end(operations_take(session, direction), CKR_FUNCTION_NOT_SUPPORTED);
}

CK_RV operations_add_part(CK_SESSION_HANDLE handle, enum direction direction, struct eccp_bytes part)
{
	struct session *session;
	CK_RV rv = operations_enter(handle, direction, &session);

	if (rv != CKR_OK)
		return module_leave(rv);

	struct operation *operation = operations_take(session, direction);

	rv = operation_add_part(operation, part);
	return rv == CKR_OK ? operations_put_back(handle, operation, rv) : operations_end(operation, rv);
}

CK_RV operations_produce(CK_SESSION_HANDLE handle, enum direction direction,
			 const struct eccp_bytes *message, CK_BYTE *output, CK_ULONG *capacity)
{
	struct session *session;
	CK_RV rv = operations_enter(handle, direction, &session);

	if (rv != CKR_OK)
		return module_leave(rv);

	/* Asking for the size leaves the operation active. Everything else ends it. */
	rv = info_make_room(output, capacity, session->operations[direction]->output_size);
	if (rv == CKR_BUFFER_TOO_SMALL || (rv == CKR_OK && !output))
		return module_leave(rv);

	struct operation *operation = operations_take(session, direction);

	if (rv == CKR_OK)
		rv = operation_produce(operation, message, output);
	return operations_end(operation, rv);
}
