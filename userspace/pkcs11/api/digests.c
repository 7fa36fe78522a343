/* SPDX-License-Identifier: BSD-2-Clause */
/* Digests, on the CPU. Java's SunPKCS11 signs with PSS only if the token has its hash. */
#include "operations.h"

CK_RV C_DigestInit(CK_SESSION_HANDLE handle, CK_MECHANISM_PTR mechanism)
{
	return operations_start(handle, DIGESTING, mechanism, CK_INVALID_HANDLE);
}

CK_RV C_Digest(CK_SESSION_HANDLE handle, CK_BYTE_PTR data, CK_ULONG size, CK_BYTE_PTR digest,
	       CK_ULONG_PTR capacity)
{
	return operations_produce(handle, DIGESTING, &(struct eccp_bytes){ data, size }, digest,
				  capacity);
}

CK_RV C_DigestUpdate(CK_SESSION_HANDLE handle, CK_BYTE_PTR part, CK_ULONG size)
{
	return operations_add_part(handle, DIGESTING, (struct eccp_bytes){ part, size });
}

CK_RV C_DigestKey(CK_SESSION_HANDLE handle, CK_OBJECT_HANDLE key)
{
	(void)key;
	return operations_refuse(handle, DIGESTING);
}

CK_RV C_DigestFinal(CK_SESSION_HANDLE handle, CK_BYTE_PTR digest, CK_ULONG_PTR capacity)
{
	return operations_produce(handle, DIGESTING, NULL, digest, capacity);
}
