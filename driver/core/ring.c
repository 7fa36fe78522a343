// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

#include "core/ring.h"

/* Odd, so cookies stay unique. It sets those of neighbours many bits apart. */
#define ECCP_COOKIE_SPREAD 0x9e3779b97f4a7c15ULL

union eccp_completion {
	struct eccp_header header;
	u8 bytes[ECCP_MAX_COMPLETION_BYTES];
};

static bool eccp_is_record_length(size_t length, size_t limit)
{
	return length && length <= limit && length % ECCP_RECORD_ALIGN == 0;
}

static u8 *eccp_request_at(const struct eccp_ring *ring, u64 position)
{
	return ring->requests.cpu + position % ECCP_RING_BYTES;
}

static void eccp_write64(struct eccp_bus *bus, u32 reg, u64 value)
{
	eccp_write32(bus, reg, (u32)value);
	eccp_write32(bus, reg + sizeof(u32), (u32)(value >> 32));
}

static void eccp_ring_rewind(struct eccp_ring *ring)
{
	memzero_explicit(ring->requests.cpu, ECCP_RING_BYTES);
	memzero_explicit(ring->completions.cpu, ECCP_RING_BYTES);
	ring->request_head = 0;
	ring->request_kicked = 0;
	ring->request_tail = 0;
	ring->completion_head = 0;
}

void eccp_ring_init(struct eccp_ring *ring, struct eccp_bus *bus, u32 index,
		    struct eccp_ring_memory requests, struct eccp_ring_memory completions)
{
	u16 i;

	memset(ring, 0, sizeof(*ring));
	ring->bus = bus;
	ring->index = index;
	ring->requests = requests;
	ring->completions = completions;
	for (i = 0; i < ECCP_COMPLETION_SLOTS; i++)
		ring->free[i] = i;
	eccp_ring_rewind(ring);
}

void eccp_ring_start(struct eccp_ring *ring)
{
	eccp_write64(ring->bus, ECCP_REG_QUEUE_REQUEST_RING(ring->index), ring->requests.dma);
	eccp_write64(ring->bus, ECCP_REG_QUEUE_COMPLETION_RING(ring->index), ring->completions.dma);
	eccp_write32(ring->bus, ECCP_REG_QUEUE_ENABLE(ring->index), 1);
}

size_t eccp_request_length(const void *bytes, size_t available)
{
	struct eccp_header header;
	size_t length;

	if (available < sizeof(header))
		return 0;
	memcpy(&header, bytes, sizeof(header));
	length = le16_to_cpu(header.length);
	if (length > available || !eccp_is_record_length(length, ECCP_MAX_REQUEST_BYTES))
		return 0;
	return length;
}

int eccp_ring_submit(struct eccp_ring *ring, const void *request, size_t length, void *owner)
{
	struct eccp_ring_request *entry;
	struct eccp_header *placed;
	size_t done;
	u16 id;

	/* A wrong length would make the card take the next user's record as part of this one. */
	if (!length || eccp_request_length(request, length) != length)
		return -EINVAL;
	if (ring->in_flight == ECCP_COMPLETION_SLOTS ||
	    ring->request_tail + length - ring->request_head > ECCP_RING_BYTES)
		return -ENOSPC;

	/* A record may wrap around the end of the ring, but a unit never does. */
	for (done = 0; done < length; done += ECCP_RECORD_ALIGN)
		memcpy(eccp_request_at(ring, ring->request_tail + done), (const u8 *)request + done,
		       ECCP_RECORD_ALIGN);
	placed = (struct eccp_header *)eccp_request_at(ring, ring->request_tail);
	ring->request_tail += length;

	id = ring->free[ring->in_flight++];
	entry = &ring->entries[id];
	entry->owner = owner;
	memcpy(&entry->header, request, sizeof(entry->header));
	entry->cookie = ++ring->serial * ECCP_COOKIE_SPREAD * ECCP_COMPLETION_SLOTS + id;
	entry->end = ring->request_tail;
	placed->tag = cpu_to_le64(entry->cookie);
	return 0;
}

void eccp_ring_kick(struct eccp_ring *ring)
{
	if (ring->request_kicked == ring->request_tail)
		return;
	ring->request_kicked = ring->request_tail;
	eccp_write32(ring->bus, ECCP_REG_QUEUE_REQUEST_TAIL(ring->index),
		     (u16)(ring->request_tail / ECCP_RECORD_ALIGN));
}

/* Of the header, only the length and the status are the card's word. */
static void eccp_ring_finish(struct eccp_ring *ring, struct eccp_ring_request *entry,
			     union eccp_completion *completion, eccp_complete_fn *complete)
{
	void *owner = entry->owner;

	completion->header = (struct eccp_header){
		.version = ECCP_CONTRACT_VERSION,
		.op = entry->header.op,
		.curve = entry->header.curve,
		.length = completion->header.length,
		.status = completion->header.status,
		.tag = entry->header.tag,
	};
	/* The card takes requests in order, so it has read all those before this one too. */
	for (; ring->request_head < entry->end; ring->request_head += ECCP_RECORD_ALIGN)
		memzero_explicit(eccp_request_at(ring, ring->request_head), ECCP_RECORD_ALIGN);
	memset(entry, 0, sizeof(*entry));
	ring->free[--ring->in_flight] = (u16)(entry - ring->entries);

	complete(owner, &completion->header);
}

/* The request that a completion ends, or NULL if the completion makes no sense. */
static struct eccp_ring_request *eccp_ring_match(struct eccp_ring *ring,
						 const struct eccp_header *header)
{
	u64 cookie = le64_to_cpu(header->tag);
	struct eccp_ring_request *entry = &ring->entries[cookie % ECCP_COMPLETION_SLOTS];

	if (!cookie || cookie != entry->cookie || entry->end > ring->request_kicked)
		return NULL;
	if (header->op != entry->header.op || header->curve != entry->header.curve)
		return NULL;
	if (!eccp_is_record_length(le16_to_cpu(header->length), ECCP_MAX_COMPLETION_BYTES))
		return NULL;
	return le16_to_cpu(header->status) < ECCP_CHANNEL_STATUS_ABORTED ? entry : NULL;
}

static bool eccp_ring_reap_one(struct eccp_ring *ring, eccp_complete_fn *complete)
{
	size_t slot = ring->completion_head % ECCP_COMPLETION_SLOTS;
	u8 *written = ring->completions.cpu + slot * ECCP_MAX_COMPLETION_BYTES;
	struct eccp_ring_request *entry;
	union eccp_completion completion;

	/* Check a copy, which the card cannot change afterwards. */
	memcpy(&completion, written, sizeof(completion));
	memzero_explicit(written, sizeof(completion));
	entry = eccp_ring_match(ring, &completion.header);
	if (entry) {
		ring->completion_head++;
		eccp_ring_finish(ring, entry, &completion, complete);
	}
	memzero_explicit(&completion, sizeof(completion));
	return entry;
}

int eccp_ring_reap(struct eccp_ring *ring, eccp_complete_fn *complete)
{
	u16 count, i;
	u32 tail;

	if (!ring->in_flight)
		return 0;
	/* The answer to this read cannot overtake the completions that it counts. */
	tail = eccp_read32(ring->bus, ECCP_REG_QUEUE_COMPLETION_TAIL(ring->index));
	if (tail == ECCP_REG_GONE)
		return -ENODEV;
	count = (u16)(tail - ring->completion_head);
	if (tail != (u16)tail || count > ring->in_flight)
		return -EIO;

	for (i = 0; i < count; i++)
		if (!eccp_ring_reap_one(ring, complete))
			return -EIO;
	if (count)
		eccp_write32(ring->bus, ECCP_REG_QUEUE_COMPLETION_HEAD(ring->index), tail);
	return count;
}

u64 eccp_ring_oldest(const struct eccp_ring *ring)
{
	u64 oldest = 0;
	size_t id;

	for (id = 0; id < ECCP_COMPLETION_SLOTS; id++)
		if (ring->entries[id].cookie && (!oldest || ring->entries[id].end < oldest))
			oldest = ring->entries[id].end;
	return oldest;
}

void eccp_ring_abort(struct eccp_ring *ring, eccp_complete_fn *complete)
{
	union eccp_completion completion;
	size_t id;

	memset(&completion, 0, sizeof(completion));
	completion.header.length = cpu_to_le16(ECCP_RECORD_ALIGN);
	completion.header.status = cpu_to_le16(ECCP_CHANNEL_STATUS_ABORTED);
	for (id = 0; id < ECCP_COMPLETION_SLOTS; id++)
		if (ring->entries[id].cookie)
			eccp_ring_finish(ring, &ring->entries[id], &completion, complete);
	eccp_ring_rewind(ring);
}
