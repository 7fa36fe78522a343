/* SPDX-License-Identifier: BSD-2-Clause */
/* Encrypting and decrypting. */
#include <string.h>

#include "info.h"
#include "operations.h"

CK_RV C_EncryptInit(CK_SESSION_HANDLE handle, CK_MECHANISM_PTR mechanism, CK_OBJECT_HANDLE key)
{
	return operations_start(handle, ENCRYPTING, mechanism, key);
}

CK_RV C_Encrypt(CK_SESSION_HANDLE handle, CK_BYTE_PTR data, CK_ULONG size, CK_BYTE_PTR ciphertext,
		CK_ULONG_PTR capacity)
{
	return operations_produce(handle, ENCRYPTING, &(struct eccp_bytes){ data, size }, ciphertext,
				  capacity);
}

CK_RV C_DecryptInit(CK_SESSION_HANDLE handle, CK_MECHANISM_PTR mechanism, CK_OBJECT_HANDLE key)
{
	return operations_start(handle, DECRYPTING, mechanism, key);
}

CK_RV C_Decrypt(CK_SESSION_HANDLE handle, CK_BYTE_PTR ciphertext, CK_ULONG size, CK_BYTE_PTR data,
		CK_ULONG_PTR capacity)
{
	struct session *session;
	CK_RV rv = operations_enter(handle, DECRYPTING, &session);

	if (rv != CKR_OK)
		return module_leave(rv);
	/* The standard allows a bound in answer to a query, which so needs no card. */
	if (capacity && !data) {
		*capacity = session->operations[DECRYPTING]->max_input_size;
		return module_leave(CKR_OK);
	}

	struct operation *operation = operations_take(session, DECRYPTING);

	rv = capacity ? operation_decrypt(operation, (struct eccp_bytes){ ciphertext, size }) :
			CKR_ARGUMENTS_BAD;
	if (rv == CKR_OK)
		rv = info_make_room(data, capacity, operation->plaintext.size);
	if (rv == CKR_BUFFER_TOO_SMALL)
		return operations_put_back(handle, operation, rv);
	if (rv == CKR_OK)
		memcpy(data, operation->plaintext.data, operation->plaintext.size);
	eccp_wipe(&size, sizeof(size)); /* for the registers, which the plaintext has passed */
	return operations_end(operation, rv);
}

/* OAEP has only one part. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

CK_RV C_EncryptUpdate(CK_SESSION_HANDLE handle, CK_BYTE_PTR part, CK_ULONG size, CK_BYTE_PTR output,
		      CK_ULONG_PTR capacity)
{
	return operations_refuse(handle, ENCRYPTING);
}

CK_RV C_EncryptFinal(CK_SESSION_HANDLE handle, CK_BYTE_PTR output, CK_ULONG_PTR capacity)
{
	return operations_refuse(handle, ENCRYPTING);
}

CK_RV C_DecryptUpdate(CK_SESSION_HANDLE handle, CK_BYTE_PTR part, CK_ULONG size, CK_BYTE_PTR output,
		      CK_ULONG_PTR capacity)
{
	return operations_refuse(handle, DECRYPTING);
}

CK_RV C_DecryptFinal(CK_SESSION_HANDLE handle, CK_BYTE_PTR output, CK_ULONG_PTR capacity)
{
	return operations_refuse(handle, DECRYPTING);
}
