/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * memcpy() and the hashes leave their data in vector registers, some of which nothing else
 * touches. A signal or a lazily bound call later saves those on the stack, and a core dump too.
 */
#include "wipe.h"

#include <string.h>

#include <eccp.h>

/* More than OpenSSL's tuned curves or a signal's frame take. An async job has only 32 KiB. */
#define STACK_BYTES 8192

#ifdef __x86_64__
/* Not inlined: every register that it clears is one that a callee may change. */
__attribute__((noinline)) static void wipe_registers(void)
{
	if (__builtin_cpu_supports("avx512vl")) /* the narrow form does not lower the clock */
		__asm__ volatile(".irp i,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
				 "vpxord %xmm\\i, %xmm\\i, %xmm\\i\n"
				 ".endr");
	if (__builtin_cpu_supports("avx"))
		__asm__ volatile("vzeroupper");
	__asm__ volatile(".irp i,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n"
			 "pxor %%xmm\\i, %%xmm\\i\n"
			 ".endr\n"
			 ".irp r,eax,ecx,edx,esi,edi,r8d,r9d,r10d,r11d\n"
			 "xor %%\\r, %%\\r\n"
			 ".endr" ::
				 : "cc", "rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11",
				   "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8",
				   "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15");
}
#else
__attribute__((noinline, zero_call_used_regs("all"))) static void wipe_registers(void)
{
	__asm__ volatile("");
}
#endif

/* The registers go first, so that a signal in between saves nothing. */
__attribute__((noinline)) void wipe_scratch(void)
{
	uint8_t below[STACK_BYTES];

	wipe_registers();
	explicit_bzero(below, sizeof(below));
}

void eccp_wipe(void *secret, size_t size)
{
	explicit_bzero(secret, size);
	wipe_scratch();
}
