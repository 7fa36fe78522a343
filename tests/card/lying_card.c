/*
 * Plays a card that lies to the ring logic. Two requests are in flight, and the first is answered
 * truly. The arguments corrupt the second answer: OFFSET XOR, or "tail" VALUE, or "replay" 0.
 * A third argument gives the requests checksums ("sealed"), or an administrator ("admin").
 * Prints each completion's owner, tag and status, and what reaping returned.
 */
#include <stdio.h>
#include <stdlib.h>

#include "core/ring.h"

struct eccp_bus {
	struct eccp_status_block status;
};

void eccp_write32(struct eccp_bus *bus, u32 reg, u32 value)
{
	(void)bus, (void)reg, (void)value;
}

void get_random_bytes(void *bytes, size_t size)
{
	memset(bytes, 0x5a, size);
}

static void print(void *owner, const struct eccp_header *completion)
{
	assert(!completion[1].version); /* the body's first byte, which a test corrupts */
	printf("%s %d %d\n", (const char *)owner, (int)le64toh(completion->tag),
	       le16toh(completion->status));
}

static void submit(struct eccp_ring *ring, u64 tag, char *owner, const char *kind)
{
	struct eccp_header request[2] = { { .length = htole16(sizeof(request)),
					    .tag = htole64(tag) } };
	bool admin = !strcmp(kind, "admin");

	if (admin)
		request->op = ECCP_FIRST_ADMINISTRATIVE_OP;
	if (!strcmp(kind, "sealed"))
		eccp_seal_request(request, (u32)tag);
	if (eccp_ring_submit(ring, request, sizeof(request), owner, admin))
		abort();
}

int main(int argc, char **argv)
{
	static _Alignas(8) u8 requests[ECCP_RING_BYTES], completions[ECCP_RING_BYTES];
	static struct eccp_ring ring;
	u8 *second = completions + ECCP_COMPLETION_SLOT_BYTES;
	static struct eccp_bus bus;
	const char *kind = argc > 3 ? argv[3] : "";
	u32 value;

	if (argc < 3)
		return 2;
	eccp_ring_init(&ring, &bus, 0, (struct eccp_dma_memory){ requests, 0 },
		       (struct eccp_dma_memory){ completions, 0 }, &bus.status);
	eccp_ring_start(&ring);
	submit(&ring, 11, "alice", kind);
	submit(&ring, 22, "bob", kind);
	eccp_ring_kick(&ring);
	eccp_answer((void *)completions, (void *)requests, 0, ECCP_RECORD_ALIGN);
	eccp_answer((void *)second, (void *)(requests + ECCP_RECORD_ALIGN), 0, ECCP_RECORD_ALIGN);
	*ring.completion_tail = htole16(2);

	value = strtoul(argv[2], NULL, 0);
	if (!strcmp(argv[1], "tail"))
		*ring.completion_tail = htole16(value);
	else if (!strcmp(argv[1], "replay"))
		memcpy(second, completions, ECCP_RECORD_ALIGN);
	else
		second[atoi(argv[1])] ^= value;

	printf("reaped %d\n", eccp_ring_reap(&ring, print));
	eccp_ring_abort(&ring, print);
	return 0;
}
