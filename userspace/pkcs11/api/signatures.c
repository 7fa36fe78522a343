/* SPDX-License-Identifier: BSD-2-Clause */
/* Signing and verifying. */
#include "operations.h"

CK_RV C_SignInit(CK_SESSION_HANDLE handle, CK_MECHANISM_PTR mechanism, CK_OBJECT_HANDLE key)
{
	return operations_start(handle, SIGNING, mechanism, key);
}

CK_RV C_Sign(CK_SESSION_HANDLE handle, CK_BYTE_PTR data, CK_ULONG size, CK_BYTE_PTR signature,
	     CK_ULONG_PTR capacity)
{
	return operations_produce(handle, SIGNING, &(struct eccp_bytes){ data, size }, signature,
				  capacity);
}

CK_RV C_SignUpdate(CK_SESSION_HANDLE handle, CK_BYTE_PTR part, CK_ULONG size)
{
	return operations_add_part(handle, SIGNING, (struct eccp_bytes){ part, size });
}

CK_RV C_SignFinal(CK_SESSION_HANDLE handle, CK_BYTE_PTR signature, CK_ULONG_PTR capacity)
{
	return operations_produce(handle, SIGNING, NULL, signature, capacity);
}

static CK_RV verify(CK_SESSION_HANDLE handle, const struct eccp_bytes *message,
		    struct eccp_bytes signature)
{
	struct session *session;
	CK_RV rv = operations_enter(handle, VERIFYING, &session);

	if (rv != CKR_OK)
		return module_leave(rv);

	struct operation *operation = operations_take(session, VERIFYING);

	return operations_end(operation, operation_verify(operation, message, signature));
}

CK_RV C_VerifyInit(CK_SESSION_HANDLE handle, CK_MECHANISM_PTR mechanism, CK_OBJECT_HANDLE key)
{
	return operations_start(handle, VERIFYING, mechanism, key);
}

CK_RV C_Verify(CK_SESSION_HANDLE handle, CK_BYTE_PTR data, CK_ULONG data_size, CK_BYTE_PTR signature,
	       CK_ULONG size)
{
	return verify(handle, &(struct eccp_bytes){ data, data_size },
		      (struct eccp_bytes){ signature, size });
}

CK_RV C_VerifyUpdate(CK_SESSION_HANDLE handle, CK_BYTE_PTR part, CK_ULONG size)
{
	return operations_add_part(handle, VERIFYING, (struct eccp_bytes){ part, size });
}

CK_RV C_VerifyFinal(CK_SESSION_HANDLE handle, CK_BYTE_PTR signature, CK_ULONG size)
{
	return verify(handle, NULL, (struct eccp_bytes){ signature, size });
}
