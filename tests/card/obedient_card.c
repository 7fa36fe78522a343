/*
 * Plays a card of two cores that does only what it is told, behind the whole of the driver's core.
 * Each line in is a command, and gets one line out:
 *
 *   write CHANNEL OP ID N   the channel, a letter, writes N requests
 *   finish OP ID N          the card completes its N oldest requests of that kind
 *   held OP ID              prints the channel of each that the card holds, oldest first
 *   read CHANNEL            prints the status of each unread completion
 *   close CHANNEL           reset           stop
 *   pending                 prints the device's count
 *   pass CYCLES PRODUCTS    the counters advance, and the watchdog runs; prints if it saw a hang
 */
#include <stdlib.h>

#include "core/channel.h"
#include "core/recovery.h"

#define QUEUES 3
#define CHANNELS 26

struct held {
	struct eccp_header header;
	u32 queue;
	char channel;
};

struct eccp_bus {
	u16 request_heads[QUEUES];
	u16 completion_tails[QUEUES];
	struct held held[QUEUES * ECCP_QUEUE_DEPTH];
	size_t held_count;
	u32 busy_cycles, products;
};

static struct eccp_bus card;
static struct eccp_queue queues[QUEUES];
static struct eccp_device dev;
static struct eccp_channel *channels[CHANNELS];

static union {
	struct eccp_header header;
	u8 bytes[ECCP_MAX_REQUEST_BYTES];
} record;

/* The OS layer. */

bool copy_from_iter_full(void *to, size_t size, struct iov_iter *from)
{
	memcpy(to, from->next, size);
	*from = (struct iov_iter){ from->next + size, from->count - size };
	return true;
}

size_t copy_to_iter(const void *from, size_t size, struct iov_iter *to)
{
	memcpy(to->next, from, size);
	*to = (struct iov_iter){ to->next + size, to->count - size };
	return size;
}

const void *memchr_inv(const void *bytes, int value, size_t size)
{
	(void)bytes, (void)value, (void)size;
	abort(); /* only a query needs it */
}

void get_random_bytes(void *bytes, size_t size)
{
	memset(bytes, 0x5a, size);
}

void *eccp_os_alloc(size_t size)
{
	return calloc(1, size);
}

void eccp_os_free(void *memory)
{
	free(memory);
}

struct eccp_request *eccp_os_alloc_request(void)
{
	return malloc(sizeof(struct eccp_request));
}

void eccp_os_free_request(struct eccp_request *request)
{
	free(request);
}

unsigned int eccp_os_request_timeout_us(void)
{
	return ECCP_REQUEST_TIMEOUT_US;
}

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
void eccp_os_wake(void *owner, enum eccp_channel_event event) {}
void eccp_os_restore_config(struct eccp_bus *bus) {}
void eccp_os_set_bus_master(struct eccp_bus *bus, bool enabled) {}
void eccp_os_block_interrupt(struct eccp_bus *bus, bool blocked) {}
void eccp_os_pause(struct eccp_bus *bus) {}
#pragma GCC diagnostic pop

/* The card. */

static void take_requests(u32 queue, u16 tail)
{
	for (u16 *head = &card.request_heads[queue]; *head != tail;) {
		const u8 *unit = queues[queue].ring.requests.cpu +
				 (size_t)*head * ECCP_RECORD_ALIGN % ECCP_RING_BYTES;
		struct held *held = &card.held[card.held_count++];

		memcpy(&held->header, unit, sizeof(held->header));
		held->queue = queue;
		held->channel = (char)unit[ECCP_HEADER_BYTES];
		*head += le16toh(held->header.length) / ECCP_RECORD_ALIGN;
	}
}

void eccp_write32(struct eccp_bus *bus, u32 reg, u32 value)
{
	for (u32 queue = 0; queue < QUEUES; queue++)
		if (reg == ECCP_REG_QUEUE_DOORBELL(queue))
			take_requests(queue, (u16)value);
	if (reg == ECCP_REG_CONTROL_RESET)
		memset(bus, 0, sizeof(*bus));
}

u32 eccp_read32(struct eccp_bus *bus, u32 reg)
{
	if (reg == ECCP_REG_COUNTER_BUSY_CYCLES)
		return bus->busy_cycles;
	if (reg == ECCP_REG_COUNTER_PRODUCTS)
		return bus->products;
	return reg == ECCP_REG_INTERRUPT_ENABLE;
}

static bool is_kind(const struct held *held, unsigned int op, unsigned int id)
{
	return held->header.op == op && le16toh(held->header.curve) == id;
}

/* A refusal takes one slot, and the driver treats it as any other completion. */
static void finish_oldest(unsigned int op, unsigned int id)
{
	struct held *held = card.held, *end = card.held + card.held_count;
	struct eccp_ring *ring;
	size_t slot;

	while (held < end && !is_kind(held, op, id))
		held++;
	assert(held < end);
	ring = &queues[held->queue].ring;
	slot = card.completion_tails[held->queue]++ % ECCP_COMPLETION_SLOTS;
	eccp_answer((void *)(ring->completions.cpu + slot * ECCP_COMPLETION_SLOT_BYTES),
		    &held->header, ECCP_RECORD_STATUS_BAD_KEY, ECCP_RECORD_ALIGN);
	*ring->completion_tail = htole16(card.completion_tails[held->queue]);
	memmove(held, held + 1, (size_t)(end - held - 1) * sizeof(*held));
	card.held_count--;
}

/* The host. */

static struct eccp_channel *channel_named(char name)
{
	struct eccp_channel **channel = &channels[name - 'a'];

	if (!*channel)
		*channel = eccp_channel_open(&dev, channel);
	return *channel;
}

static void write_request(char name, u8 op, u16 id)
{
	size_t length = eccp_layout_length(&eccp_format_of(op, id)->operands, 0);
	struct iov_iter from = { record.bytes, length };

	record.header = (struct eccp_header){
		.version = ECCP_CONTRACT_VERSION,
		.op = op,
		.curve = htole16(id),
		.length = htole16(length),
	};
	record.bytes[ECCP_HEADER_BYTES] = (u8)name;
	if (eccp_channel_write(channel_named(name), &from, false) != (ssize_t)length)
		abort();
}

static void print_completions(char name)
{
	while (eccp_channel_read(channel_named(name),
				 &(struct iov_iter){ record.bytes, ECCP_RECORD_ALIGN }) > 0)
		printf("%d ", le16toh(record.header.status));
}

/* As a fault does, but with no self-test, which this card would fail. */
static void reset(void)
{
	eccp_begin_suspend(&dev);
	eccp_suspend(&dev);
	if (eccp_start_untested(&dev))
		abort();
}

static void obey(const char *line)
{
	unsigned int op, id, count, cycles;
	char name;

	if (sscanf(line, "write %c %u %u %u", &name, &op, &id, &count) == 4) {
		while (count--)
			write_request(name, op, id);
	} else if (sscanf(line, "finish %u %u %u", &op, &id, &count) == 3) {
		while (count--)
			finish_oldest(op, id);
		eccp_handle_interrupt(&dev);
	} else if (sscanf(line, "held %u %u", &op, &id) == 2) {
		for (size_t i = 0; i < card.held_count; i++)
			if (is_kind(&card.held[i], op, id))
				putchar(card.held[i].channel);
	} else if (sscanf(line, "read %c", &name) == 1) {
		print_completions(name);
	} else if (sscanf(line, "close %c", &name) == 1) {
		eccp_channel_close(channel_named(name));
		channels[name - 'a'] = NULL;
	} else if (sscanf(line, "pass %u %u", &cycles, &count) == 2) {
		card.busy_cycles += cycles;
		card.products += count;
		eccp_watchdog(&dev);
		printf("%d", dev.state != ECCP_STATE_RUNNING);
	} else if (!strcmp(line, "pending\n")) {
		printf("%u", eccp_device_pending(&dev));
	} else if (!strcmp(line, "reset\n")) {
		reset();
	} else if (!strcmp(line, "stop\n")) {
		eccp_stop(&dev);
	} else {
		abort();
	}
}

int main(void)
{
	static _Alignas(8) u8 rings[QUEUES][2][ECCP_RING_BYTES];
	static struct eccp_status_block status;
	char line[64];

	dev.description.cores = htole32(2);
	dev.description.clock_hz = htole32(USEC_PER_SEC); /* so a cycle is a microsecond */
	dev.status_block.cpu = (u8 *)&status;
	eccp_device_init(&dev, &card, queues, QUEUES);
	for (u32 i = 0; i < QUEUES; i++)
		eccp_ring_init(&queues[i].ring, &card, i, (struct eccp_dma_memory){ rings[i][0], 0 },
			       (struct eccp_dma_memory){ rings[i][1], 0 }, &status);
	if (eccp_start_untested(&dev))
		abort();

	while (fgets(line, sizeof(line), stdin)) {
		obey(line);
		putchar('\n');
		fflush(stdout);
	}
	/* Whatever is left after this has leaked. */
	eccp_stop(&dev);
	for (size_t i = 0; i < CHANNELS; i++)
		eccp_channel_close(channel_named((char)('a' + i)));
	return 0;
}
