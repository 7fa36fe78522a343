/* SPDX-License-Identifier: BSD-2-Clause */
/* The native method of eccp.tests.ProcessProbe. */
#include <malloc.h>

#include "eccp_tests_ProcessProbe.h"

#define UNUSED __attribute__((unused))

JNIEXPORT jlong JNICALL Java_eccp_tests_ProcessProbe_heapBytes(JNIEnv *env UNUSED,
							       jclass owner UNUSED)
{
	struct mallinfo2 heap = mallinfo2();

	return (jlong)(heap.uordblks + heap.hblkhd);
}
