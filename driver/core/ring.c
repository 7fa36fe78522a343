// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

#include "core/ring.h"

/* Odd, so cookies stay unique. It sets those of neighbours many bits apart. */
#define ECCP_COOKIE_SPREAD 0x9e3779b97f4a7c15ULL
#define ECCP_TOKEN_SHIFT (64 - ECCP_ADMIN_TOKEN_BITS)

static u32 eccp_slots_for(size_t length)
{
	return DIV_ROUND_UP(length, ECCP_COMPLETION_SLOT_BYTES);
}

static u8 *eccp_request_at(const struct eccp_ring *ring, u64 position)
{
	return ring->requests.cpu + position % ECCP_RING_BYTES;
}

static u8 *eccp_slot_at(const struct eccp_ring *ring, size_t position)
{
	return ring->completions.cpu + position * ECCP_COMPLETION_SLOT_BYTES % ECCP_RING_BYTES;
}

static void eccp_ring_rewind(struct eccp_ring *ring)
{
	memzero_explicit(ring->requests.cpu, ECCP_RING_BYTES);
	memzero_explicit(ring->completions.cpu, ECCP_RING_BYTES);
	ring->request_head = 0;
	ring->request_kicked = 0;
	ring->request_tail = 0;
	ring->request_count = 0;
	ring->completion_head = 0;
	WRITE_ONCE(*ring->completion_tail, 0);
}

void eccp_ring_init(struct eccp_ring *ring, struct eccp_bus *bus, u32 index,
		    struct eccp_dma_memory requests, struct eccp_dma_memory completions,
		    struct eccp_status_block *status)
{
	u32 seed;
	u16 i;

	memset(ring, 0, sizeof(*ring));
	ring->bus = bus;
	ring->index = index;
	ring->depth = ECCP_QUEUE_DEPTH;
	ring->requests = requests;
	ring->completions = completions;
	ring->completion_tail = &status->completion_tails[index];
	/* So that no user can write another's cookie into a record of their own. */
	get_random_bytes(&seed, sizeof(seed));
	ring->serial = seed;
	for (i = 0; i < ECCP_QUEUE_DEPTH; i++)
		ring->free[i] = i;
	eccp_ring_rewind(ring);
}

void eccp_ring_fit(struct eccp_ring *ring, const struct eccp_description_record *card)
{
	u64 wanted = 2ULL * le32_to_cpu(card->cores) * le32_to_cpu(card->contexts);

	if (wanted < ECCP_SMALL_CARD_DEPTH)
		wanted = ECCP_SMALL_CARD_DEPTH;
	ring->depth = wanted < ECCP_QUEUE_DEPTH ? (u32)wanted : ECCP_QUEUE_DEPTH;
}

void eccp_ring_start(struct eccp_ring *ring)
{
	get_random_bytes(&ring->admin_token, sizeof(ring->admin_token));
	ring->admin_token |= 1; /* zero would match nothing */
	eccp_write32(ring->bus, ECCP_REG_QUEUE_ADMIN_TOKEN(ring->index), ring->admin_token);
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
	if (length > available || length > ECCP_MAX_REQUEST_BYTES || length % ECCP_RECORD_ALIGN)
		return 0;
	return length;
}

/* Its low bits are the entry's index. */
static u64 eccp_ring_next_cookie(struct eccp_ring *ring, const struct eccp_ring_request *entry)
{
	size_t index = entry - ring->entries;
	u64 cookie = ++ring->serial * ECCP_COOKIE_SPREAD * ECCP_QUEUE_DEPTH + index;

	if (!entry->has_token)
		return cookie;
	return (u64)ring->admin_token << ECCP_TOKEN_SHIFT | cookie % BIT_ULL(ECCP_TOKEN_SHIFT);
}

int eccp_ring_submit(struct eccp_ring *ring, const void *request, size_t length, void *owner,
		     bool privileged)
{
	struct eccp_ring_request *entry;
	struct eccp_header header, *placed;
	size_t completion_length, done;

	/* A wrong length would make the card take the next user's record as part of this one. */
	if (!length || eccp_request_length(request, length) != length)
		return -EINVAL;
	memcpy(&header, request, sizeof(header));
	completion_length = eccp_completion_length(&header);
	if (ring->in_flight >= ring->depth ||
	    ring->request_tail + length - ring->request_head > ECCP_RING_BYTES ||
	    ring->reserved_slots + eccp_slots_for(completion_length) > ECCP_COMPLETION_SLOTS)
		return -ENOSPC;

	/* A record may wrap around the end of the ring, but a unit never does. */
	for (done = 0; done < length; done += ECCP_RECORD_ALIGN)
		memcpy(eccp_request_at(ring, ring->request_tail + done), (const u8 *)request + done,
		       ECCP_RECORD_ALIGN);
	placed = (struct eccp_header *)eccp_request_at(ring, ring->request_tail);
	ring->request_tail += length;
	ring->request_count++;
	ring->reserved_slots += eccp_slots_for(completion_length);

	entry = &ring->entries[ring->free[ring->in_flight++]];
	*entry = (struct eccp_ring_request){
		.owner = owner,
		.header = header,
		.end = ring->request_tail,
		.completion_length = (u16)completion_length,
		.has_token = privileged && eccp_op_is_administrative(header.op),
	};
	entry->cookie = eccp_ring_next_cookie(ring, entry);
	placed->tag = cpu_to_le64(entry->cookie);
	return 0;
}

void eccp_ring_kick(struct eccp_ring *ring)
{
	u16 tail = (u16)(ring->request_tail / ECCP_RECORD_ALIGN);
	u32 count = (u32)ring->request_count << ECCP_POSITION_BITS & ECCP_QUEUE_DOORBELL_COUNT;

	if (ring->request_kicked == ring->request_tail)
		return;
	ring->request_kicked = ring->request_tail;
	eccp_write32(ring->bus, ECCP_REG_QUEUE_DOORBELL(ring->index), count | tail);
}

/* Hands ring->completion to the request's owner, and wipes both. */
static void eccp_ring_finish(struct eccp_ring *ring, struct eccp_ring_request *entry,
			     eccp_complete_fn *complete)
{
	struct eccp_header *completion = &ring->completion.header;
	void *owner = entry->owner;

	completion->tag = entry->header.tag;
	/* The card takes requests in order, so it has read all those before this one too. */
	for (; ring->request_head < entry->end; ring->request_head += ECCP_RECORD_ALIGN)
		memzero_explicit(eccp_request_at(ring, ring->request_head), ECCP_RECORD_ALIGN);
	ring->reserved_slots -= eccp_slots_for(entry->completion_length);
	memset(entry, 0, sizeof(*entry));
	ring->free[--ring->in_flight] = (u16)(entry - ring->entries);

	complete(owner, completion);
	memzero_explicit(completion, le16_to_cpu(completion->length));
}

/* Replaces ring->completion by one that has only a status. */
static void eccp_ring_refuse(struct eccp_ring *ring, const struct eccp_ring_request *entry,
			     u16 status)
{
	memzero_explicit(&ring->completion, entry->completion_length);
	eccp_answer(&ring->completion.header, &entry->header, status, ECCP_RECORD_ALIGN);
}

/* The request that a completion ends, or NULL if the completion's header makes no sense. */
static struct eccp_ring_request *eccp_ring_match(struct eccp_ring *ring,
						 const struct eccp_header *header)
{
	u64 cookie = le64_to_cpu(header->tag);
	struct eccp_ring_request *entry = &ring->entries[cookie % ECCP_QUEUE_DEPTH];
	u16 status = le16_to_cpu(header->status);
	u16 length = status == ECCP_RECORD_STATUS_OK ? entry->completion_length : ECCP_RECORD_ALIGN;

	if (!cookie || cookie != entry->cookie || entry->end > ring->request_kicked)
		return NULL;
	if (le16_to_cpu(header->length) != length || status >= ECCP_CHANNEL_STATUS_ABORTED)
		return NULL;
	/* The card has lost the token, which no checksum covers. */
	if (entry->has_token && status == ECCP_RECORD_STATUS_FORBIDDEN)
		return NULL;
	if (eccp_is_checksummed(&entry->header))
		return entry;
	if (header->op != entry->header.op || header->curve != entry->header.curve)
		return NULL;
	return entry;
}

/* Without a checksum, only the status and the results are the card's word. */
static void eccp_ring_verify(struct eccp_ring *ring, const struct eccp_ring_request *entry)
{
	struct eccp_header *completion = &ring->completion.header;
	u16 status = le16_to_cpu(completion->status);

	if (!eccp_is_checksummed(&entry->header)) {
		eccp_answer(completion, &entry->header, status, le16_to_cpu(completion->length));
		if (status == ECCP_RECORD_STATUS_OK)
			completion->data_length = entry->header.data_length;
	} else if (!eccp_completion_is_intact(completion, &entry->header)) {
		eccp_ring_refuse(ring, entry, ECCP_RECORD_STATUS_CORRUPTED);
	}
}

/* Moves the bytes from @start to @end of the next completion into ring->completion. */
static void eccp_ring_take(struct eccp_ring *ring, size_t start, size_t end)
{
	size_t at;

	for (at = start; at < end; at += ECCP_RECORD_ALIGN) {
		size_t slot = ring->completion_head + at / ECCP_COMPLETION_SLOT_BYTES;
		u8 *unit = eccp_slot_at(ring, slot) + at % ECCP_COMPLETION_SLOT_BYTES;

		memcpy(ring->completion.bytes + at, unit, ECCP_RECORD_ALIGN);
		memzero_explicit(unit, ECCP_RECORD_ALIGN);
	}
}

static bool eccp_ring_reap_one(struct eccp_ring *ring, u16 filled, eccp_complete_fn *complete)
{
	struct eccp_ring_request *entry;
	size_t length;

	eccp_ring_take(ring, 0, ECCP_RECORD_ALIGN);
	entry = eccp_ring_match(ring, &ring->completion.header);
	length = le16_to_cpu(ring->completion.header.length);
	if (!entry || eccp_slots_for(length) > filled) {
		memzero_explicit(&ring->completion, ECCP_RECORD_ALIGN);
		return false;
	}
	eccp_ring_take(ring, ECCP_RECORD_ALIGN, length);
	ring->completion_head += eccp_slots_for(length);
	eccp_ring_verify(ring, entry);
	eccp_ring_finish(ring, entry, complete);
	return true;
}

int eccp_ring_reap(struct eccp_ring *ring, eccp_complete_fn *complete)
{
	int count;
	u16 tail;

	if (!ring->in_flight)
		return 0;
	tail = le16_to_cpu(READ_ONCE(*ring->completion_tail));
	if ((u16)(tail - ring->completion_head) > ring->reserved_slots)
		return -EIO;
	dma_rmb(); /* the card wrote the slots before their count */

	for (count = 0; ring->completion_head != tail; count++)
		if (!eccp_ring_reap_one(ring, (u16)(tail - ring->completion_head), complete))
			return -EIO;
	return count;
}

u64 eccp_ring_oldest(const struct eccp_ring *ring)
{
	u64 oldest = 0;
	size_t id;

	for (id = 0; id < ECCP_QUEUE_DEPTH; id++)
		if (ring->entries[id].cookie && (!oldest || ring->entries[id].end < oldest))
			oldest = ring->entries[id].end;
	return oldest;
}

void eccp_ring_abort(struct eccp_ring *ring, eccp_complete_fn *complete)
{
	struct eccp_ring_request *entry;

	for (entry = ring->entries; entry < ring->entries + ECCP_QUEUE_DEPTH; entry++) {
		if (!entry->cookie)
			continue;
		eccp_ring_refuse(ring, entry, ECCP_CHANNEL_STATUS_ABORTED);
		eccp_ring_finish(ring, entry, complete);
	}
	eccp_ring_rewind(ring);
}
