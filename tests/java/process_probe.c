/* SPDX-License-Identifier: BSD-2-Clause */
/* The native methods of eccp.tests.ProcessProbe. */
#include <malloc.h>
#include <time.h>

#include "eccp_tests_ProcessProbe.h"

#define UNUSED __attribute__((unused))

JNIEXPORT jlong JNICALL Java_eccp_tests_ProcessProbe_heapBytes(JNIEnv *env UNUSED,
							       jclass owner UNUSED)
{
	struct mallinfo2 heap = mallinfo2();

	return (jlong)(heap.uordblks + heap.hblkhd);
}

JNIEXPORT jlong JNICALL Java_eccp_tests_ProcessProbe_cpuNanoseconds(JNIEnv *env UNUSED,
								    jclass owner UNUSED)
{
	struct timespec used;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
	return used.tv_sec * 1000000000LL + used.tv_nsec;
}
