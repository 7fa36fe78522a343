/*
 * Plays a card that mostly works and now and then writes nonsense, against the ring logic.
 * Usage: ring_fuzz SEED STEPS. Aborts unless every request ends once, for its owner, with nothing
 * of another's, and leaves nothing in the rings. Prints how the requests ended.
 */
#include <stdio.h>
#include <stdlib.h>

#include "core/ring.h"

/* Every word of a request's operands, and so of its results, is this plus its number. */
#define SECRET 0x5ec2e70000000000ULL
#define SECRET_MASK 0xffffff0000000000ULL
#define SLOT_BYTES ECCP_COMPLETION_SLOT_BYTES

struct eccp_bus {
	u16 request_tail, request_head, completion_tail;
};

union record {
	struct eccp_header header;
	u8 bytes[ECCP_MAX_REQUEST_BYTES];
};

struct owner {
	struct eccp_header request;
	u64 number;
};

static struct eccp_ring ring;
static struct eccp_bus card;
static struct eccp_status_block status;
static union record admitted[ECCP_QUEUE_DEPTH];
static u8 last_slot[SLOT_BYTES];
static u16 last_position; /* of the newest completion */
static bool has_lied; /* since the last reset */
static size_t admitted_count;
static u64 submitted, answered, aborted, resets;

void eccp_write32(struct eccp_bus *bus, u32 reg, u32 value)
{
	if (reg == ECCP_REG_QUEUE_DOORBELL(0))
		bus->request_tail = (u16)value;
}

void get_random_bytes(void *bytes, size_t size)
{
	for (u8 *byte = bytes; size--; byte++)
		*byte = (u8)random();
}

static size_t below(size_t limit)
{
	return (size_t)random() % limit;
}

static u64 *words_of(union record *record)
{
	return (u64 *)(&record->header + 1);
}

/* The sanitizer reports an owner that is freed twice, or never. */
static void complete(void *context, const struct eccp_header *completion)
{
	size_t length = le16toh(completion->length);
	const u64 *words = (const u64 *)(completion + 1);
	struct owner *owner = context;

	assert(le64toh(completion->tag) == owner->number);
	assert(length >= ECCP_RECORD_ALIGN && length <= le16toh(owner->request.length));
	assert(eccp_completion_is_intact(completion, &owner->request));
	assert(has_lied || le16toh(completion->status) != ECCP_RECORD_STATUS_CORRUPTED);
	for (size_t i = 0; i < (length - ECCP_HEADER_BYTES) / sizeof(u64); i++)
		assert((words[i] & SECRET_MASK) != SECRET || words[i] == SECRET + owner->number);
	if (le16toh(completion->status) == ECCP_CHANNEL_STATUS_ABORTED)
		aborted++;
	else
		answered++;
	free(owner);
}

/* Most requests are short, or the rings would never hold many. */
static void submit(void)
{
	size_t limit = below(50) ? ECCP_MAX_FIXED_BYTES : ECCP_MAX_REQUEST_BYTES;
	size_t length = ECCP_RECORD_ALIGN * (1 + below(limit / ECCP_RECORD_ALIGN));
	struct owner *owner = malloc(sizeof(*owner));
	static union record request;

	request.header = (struct eccp_header){
		.op = ECCP_RECORD_OP_ECHO,
		.length = htole16(length),
		.tag = htole64(submitted),
		.data_length = htole16(length - ECCP_HEADER_BYTES),
	};
	for (size_t i = 0; i < (length - ECCP_HEADER_BYTES) / sizeof(u64); i++)
		words_of(&request)[i] = SECRET + submitted;
	eccp_seal_request(&request.header, (u32)submitted);
	*owner = (struct owner){ request.header, submitted };
	if (eccp_ring_submit(&ring, &request, length, owner, false) == 0)
		submitted++;
	else
		free(owner);
}

static void admit(void)
{
	union record *request = &admitted[admitted_count];
	size_t done = 0;

	if (card.request_head == card.request_tail)
		return;
	do {
		size_t at = (size_t)card.request_head++ * ECCP_RECORD_ALIGN % ECCP_RING_BYTES;

		memcpy(request->bytes + done, ring.requests.cpu + at, ECCP_RECORD_ALIGN);
		done += ECCP_RECORD_ALIGN;
	} while (done < le16toh(request->header.length));
	admitted_count++;
}

static u8 *slot_at(size_t position)
{
	return ring.completions.cpu + position % ECCP_COMPLETION_SLOTS * SLOT_BYTES;
}

/* Echoes any one request. */
static void answer(void)
{
	if (!admitted_count)
		return;
	union record *chosen = &admitted[below(admitted_count)];
	union record *newest = &admitted[--admitted_count];
	size_t length = le16toh(chosen->header.length);

	eccp_seal_completion(&chosen->header);
	memcpy(last_slot, chosen, SLOT_BYTES);
	last_position = card.completion_tail;
	for (size_t at = 0; at < length; at += SLOT_BYTES) {
		memcpy(slot_at(card.completion_tail), chosen->bytes + at,
		       length - at < SLOT_BYTES ? length - at : SLOT_BYTES);
		card.completion_tail = (u16)(card.completion_tail + 1);
	}
	memmove(chosen, newest, le16toh(newest->header.length));
}

static void lie(void)
{
	u8 *newest = slot_at(last_position);
	u8 *any = slot_at(below(ECCP_COMPLETION_SLOTS));

	has_lied = true;
	switch (below(7)) {
	case 0:
		for (size_t flips = 1 + below(3); flips; flips--)
			newest[below(ECCP_HEADER_BYTES)] ^= 1 << below(8);
		break;
	case 1:
		for (size_t i = below(ECCP_HEADER_BYTES); i < SLOT_BYTES; i++)
			newest[i] = (u8)random();
		break;
	case 2:
		for (size_t i = 0; i < SLOT_BYTES; i++)
			any[i] = (u8)random();
		break;
	case 3:
		memcpy(slot_at(card.completion_tail), last_slot, SLOT_BYTES);
		card.completion_tail = (u16)(card.completion_tail + 1);
		break;
	case 4:
		card.completion_tail = (u16)(card.completion_tail + below(9) - 4);
		break;
	case 5:
		((struct eccp_header *)newest)->length = htole16(ECCP_RECORD_ALIGN * below(16));
		break;
	default:
		card.completion_tail = (u16)random();
	}
}

static bool is_wiped(const u8 *bytes, size_t size)
{
	return !bytes[0] && !memcmp(bytes, bytes + 1, size - 1);
}

static void reset(void)
{
	card = (struct eccp_bus){ 0 };
	admitted_count = 0;
	eccp_ring_abort(&ring, complete);
	has_lied = false;
	assert(answered + aborted == submitted && !eccp_ring_oldest(&ring));
	assert(is_wiped(ring.requests.cpu, ECCP_RING_BYTES));
	assert(is_wiped(ring.completions.cpu, ECCP_RING_BYTES));
	resets++;
}

static void reap(void)
{
	status.completion_tails[0] = htole16(card.completion_tail);

	int reaped = eccp_ring_reap(&ring, complete);

	assert(reaped >= 0 || has_lied);
	if (reaped < 0)
		reset();
	assert(has_lied || is_wiped(ring.completions.cpu, ECCP_RING_BYTES));
	assert(is_wiped(ring.completion.bytes, sizeof(ring.completion)));
	assert(ring.in_flight || is_wiped(ring.requests.cpu, ECCP_RING_BYTES));
}

static void kick(void)
{
	eccp_ring_kick(&ring);
}

int main(int argc, char **argv)
{
	static void (*const moves[])(void) = { submit, kick, admit, answer, reap };

	if (argc != 3)
		return 2;
	srandom(strtoul(argv[1], NULL, 0));
	eccp_ring_init(&ring, &card, 0, (struct eccp_dma_memory){ malloc(ECCP_RING_BYTES), 0 },
		       (struct eccp_dma_memory){ malloc(ECCP_RING_BYTES), 0 }, &status);

	/* Runs of one move, short and long, let the rings fill, drain and wrap. */
	for (size_t steps = strtoul(argv[2], NULL, 0); steps; steps--) {
		void (*move)(void) = moves[below(ARRAY_SIZE(moves))];

		for (size_t run = move == reap ? 1 : 1 + below(1U << below(10)); run; run--)
			move();
		if (!below(40))
			lie();
	}
	reset();
	printf("%llu %llu %llu\n", (unsigned long long)answered, (unsigned long long)aborted,
	       (unsigned long long)resets);
	return 0;
}
