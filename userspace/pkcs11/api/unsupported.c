/* SPDX-License-Identifier: BSD-2-Clause */
/* The standard requires an entry point for each function, also for those that a module lacks. */
#include "state/session.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

static CK_RV refuse(CK_SESSION_HANDLE handle, CK_RV answer)
{
	struct session *session;
	CK_RV rv = session_enter_quickly(handle, &session);

	return module_leave(rv == CKR_OK ? answer : rv);
}

#define UNSUPPORTED(name, ...)                                      \
	CK_RV name(CK_SESSION_HANDLE session, __VA_ARGS__)          \
	{                                                           \
		return refuse(session, CKR_FUNCTION_NOT_SUPPORTED); \
	}

#define MECHANISM CK_MECHANISM_PTR mechanism
#define KEY CK_OBJECT_HANDLE key
#define INPUT CK_BYTE_PTR input, CK_ULONG input_size
#define OUTPUT CK_BYTE_PTR output, CK_ULONG_PTR output_size
#define NEW_KEY CK_ATTRIBUTE_PTR template, CK_ULONG count, CK_OBJECT_HANDLE_PTR new_key

UNSUPPORTED(C_GetOperationState, OUTPUT)
UNSUPPORTED(C_SetOperationState, INPUT, KEY, CK_OBJECT_HANDLE authentication_key)
UNSUPPORTED(C_SignRecoverInit, MECHANISM, KEY)
UNSUPPORTED(C_SignRecover, INPUT, OUTPUT)
UNSUPPORTED(C_VerifyRecoverInit, MECHANISM, KEY)
UNSUPPORTED(C_VerifyRecover, INPUT, OUTPUT)
UNSUPPORTED(C_DigestEncryptUpdate, INPUT, OUTPUT)
UNSUPPORTED(C_DecryptDigestUpdate, INPUT, OUTPUT)
UNSUPPORTED(C_SignEncryptUpdate, INPUT, OUTPUT)
UNSUPPORTED(C_DecryptVerifyUpdate, INPUT, OUTPUT)
UNSUPPORTED(C_GenerateKey, MECHANISM, NEW_KEY)
UNSUPPORTED(C_WrapKey, MECHANISM, CK_OBJECT_HANDLE wrapping_key, KEY, OUTPUT)
UNSUPPORTED(C_UnwrapKey, MECHANISM, KEY, INPUT, NEW_KEY)

CK_RV C_SeedRandom(CK_SESSION_HANDLE session, INPUT)
{
	return refuse(session, input ? CKR_RANDOM_SEED_NOT_SUPPORTED : CKR_ARGUMENTS_BAD);
}

CK_RV C_GetFunctionStatus(CK_SESSION_HANDLE session)
{
	return refuse(session, CKR_FUNCTION_NOT_PARALLEL);
}

CK_RV C_CancelFunction(CK_SESSION_HANDLE session)
{
	return refuse(session, CKR_FUNCTION_NOT_PARALLEL);
}

CK_RV C_WaitForSlotEvent(CK_FLAGS flags, CK_SLOT_ID_PTR slot, CK_VOID_PTR reserved)
{
	CK_RV rv = module_enter();

	return module_leave(rv == CKR_OK ? CKR_FUNCTION_NOT_SUPPORTED : rv);
}
