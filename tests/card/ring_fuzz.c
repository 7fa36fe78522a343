/*
 * Plays a card that mostly works and now and then writes nonsense, against the ring logic.
 * Usage: ring_fuzz SEED STEPS. Aborts unless every request ends once, for its owner, with nothing
 * of another's, and leaves nothing in the rings. Prints how the requests ended.
 */
#include <stdio.h>
#include <stdlib.h>

#include "core/record.h"
#include "core/ring.h"

/* Every word of a request's operands, and so of its results, is this plus its number. */
#define SECRET 0x5ec2e70000000000ULL
#define SECRET_MASK 0xffffff0000000000ULL
#define SLOT_BYTES ECCP_MAX_COMPLETION_BYTES

struct eccp_bus {
	u16 request_tail, request_head;
	u32 completion_tail;
};

struct owner {
	u64 number;
};

static struct eccp_ring ring;
static struct eccp_bus card;
static union eccp_record admitted[ECCP_COMPLETION_SLOTS], last_completion;
static size_t admitted_count;
static u64 submitted, answered, aborted, resets;

u32 eccp_read32(struct eccp_bus *bus, u32 reg)
{
	return reg == ECCP_REG_QUEUE_COMPLETION_TAIL(0) ? bus->completion_tail : ECCP_REG_GONE;
}

void eccp_write32(struct eccp_bus *bus, u32 reg, u32 value)
{
	if (reg == ECCP_REG_QUEUE_REQUEST_TAIL(0))
		bus->request_tail = (u16)value;
}

static size_t below(size_t limit)
{
	return (size_t)random() % limit;
}

static u64 *words_of(union eccp_record *record)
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
	assert(length >= ECCP_RECORD_ALIGN && length <= SLOT_BYTES);
	for (size_t i = 0; i < (length - ECCP_HEADER_BYTES) / sizeof(u64); i++)
		assert((words[i] & SECRET_MASK) != SECRET || words[i] == SECRET + owner->number);
	if (le16toh(completion->status) == ECCP_CHANNEL_STATUS_ABORTED)
		aborted++;
	else
		answered++;
	free(owner);
}

static void submit(void)
{
	size_t length = ECCP_RECORD_ALIGN * (1 + below(ECCP_MAX_REQUEST_BYTES / ECCP_RECORD_ALIGN));
	union eccp_record request = { .header = { .length = htole16(length) } };
	struct owner *owner = malloc(sizeof(*owner));

	owner->number = submitted;
	request.header.tag = htole64(submitted);
	for (size_t i = 0; i < (length - ECCP_HEADER_BYTES) / sizeof(u64); i++)
		words_of(&request)[i] = SECRET + submitted;
	if (eccp_ring_submit(&ring, &request, length, owner) == 0)
		submitted++;
	else
		free(owner);
}

static void admit(void)
{
	union eccp_record *request = &admitted[admitted_count];
	size_t done = 0;

	if (card.request_head == card.request_tail)
		return;
	do {
		size_t at = (size_t)card.request_head++ * ECCP_RECORD_ALIGN % ECCP_RING_BYTES;

		memcpy(request->bytes + done, ring.requests.cpu + at, ECCP_RECORD_ALIGN);
		done += ECCP_RECORD_ALIGN;
	} while (done < eccp_record_length(request));
	admitted_count++;
}

static u8 *slot_at(size_t position)
{
	return ring.completions.cpu + position % ECCP_COMPLETION_SLOTS * SLOT_BYTES;
}

/* Answers any one request, with as much of itself as a slot holds. */
static void answer(void)
{
	if (!admitted_count)
		return;
	size_t chosen = below(admitted_count);

	last_completion = admitted[chosen];
	admitted[chosen] = admitted[--admitted_count];
	if (eccp_record_length(&last_completion) > SLOT_BYTES)
		last_completion.header.length = htole16(SLOT_BYTES);
	memcpy(slot_at(card.completion_tail), &last_completion,
	       eccp_record_length(&last_completion));
	card.completion_tail = (u16)(card.completion_tail + 1);
}

static void lie(void)
{
	u8 *newest = slot_at(card.completion_tail - 1);
	u8 *any = slot_at(below(ECCP_COMPLETION_SLOTS));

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
		memcpy(slot_at(card.completion_tail), &last_completion, SLOT_BYTES);
		card.completion_tail = (u16)(card.completion_tail + 1);
		break;
	case 4:
		card.completion_tail = (u16)(card.completion_tail + below(9) - 4);
		break;
	case 5:
		((struct eccp_header *)newest)->length = htole16(ECCP_RECORD_ALIGN * below(16));
		break;
	default:
		card.completion_tail = below(2) ? (u32)random() : ECCP_REG_GONE;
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
	assert(answered + aborted == submitted && !eccp_ring_oldest(&ring));
	assert(is_wiped(ring.requests.cpu, ECCP_RING_BYTES));
	assert(is_wiped(ring.completions.cpu, ECCP_RING_BYTES));
	resets++;
}

static void reap(void)
{
	int reaped = eccp_ring_reap(&ring, complete);

	if (reaped < 0)
		reset();
	for (; reaped > 0; reaped--)
		assert(is_wiped(slot_at(card.completion_tail - reaped), SLOT_BYTES));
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
	eccp_ring_init(&ring, &card, 0, (struct eccp_ring_memory){ malloc(ECCP_RING_BYTES), 0 },
		       (struct eccp_ring_memory){ malloc(ECCP_RING_BYTES), 0 });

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
