/* SPDX-License-Identifier: BSD-2-Clause */
#include "channel.h"

#include <endian.h>
#include <errno.h>
#include <string.h>
#include <sys/epoll.h>

#include "eccp_checksum.h"
#include "process/sandbox.h"
#include "process/wipe.h"

#define MAX_WRITE_RECORDS 128
#define SERIAL_BLOCK 256
#define PROBE_SLOT CHANNEL_SLOTS

static void hand_back(struct transfer_list *returned, struct transfer *transfer,
		      enum transfer_outcome outcome)
{
	transfer->outcome = outcome;
	TAILQ_INSERT_TAIL(returned, transfer, link);
}

static void hand_back_all(struct transfer_list *transfers, struct transfer_list *returned,
			  enum transfer_outcome outcome)
{
	struct transfer *transfer;

	while ((transfer = transfer_list_take(transfers)))
		hand_back(returned, transfer, outcome);
}

/* Returns how many there were. */
static size_t announce_returns(struct transfer_list *returned)
{
	struct transfer *transfer;
	size_t count = 0;

	for (; (transfer = transfer_list_take(returned)); count++)
		transfer->on_return(transfer);
	return count;
}

static bool has_backlog(const struct channel *channel)
{
	return !TAILQ_EMPTY(&channel->backlog) || !TAILQ_EMPTY(&channel->slow_backlog);
}

static void hand_back_backlog(struct channel *channel, struct transfer_list *returned,
			      enum transfer_outcome outcome)
{
	hand_back_all(&channel->backlog, returned, outcome);
	hand_back_all(&channel->slow_backlog, returned, outcome);
}

static void reset(struct channel *channel)
{
	channel->probe.tag = 0;
	watchdog_note_progress(&channel->watchdog);
	TAILQ_INIT(&channel->backlog);
	TAILQ_INIT(&channel->slow_backlog);
	channel->slow_count = 0;
	for (uint16_t slot = 0; slot < CHANNEL_SLOTS; slot++) {
		channel->slots[slot] = NULL;
		channel->free_slots[slot] = slot;
	}
	channel->free_count = CHANNEL_SLOTS;
}

static bool is_connected(const struct channel *channel)
{
	return descriptor_is_set(&channel->endpoint.descriptor);
}

/* If this fails, nobody reads the channel until the next check, which takes it for a quiet one. */
static void tell_poller(struct channel *channel, int change)
{
	struct epoll_event event = { EPOLLIN, { .ptr = channel } };

	if (is_connected(channel) && descriptor_is_ours(&channel->poller) &&
	    descriptor_is_ours(&channel->endpoint.descriptor))
		epoll_ctl(channel->poller.number, change, channel->endpoint.descriptor.number, &event);
}

/* Closing the channel is what keeps a late answer from ending a request a second time. */
static void disconnect(struct channel *channel, struct transfer_list *returned,
		       enum transfer_outcome outcome)
{
	for (size_t slot = 0; slot < CHANNEL_SLOTS; slot++)
		if (channel->slots[slot])
			hand_back(returned, channel->slots[slot], outcome);
	hand_back_backlog(channel, returned, outcome == TRANSFER_CORRUPTED ? TRANSFER_INTERRUPTED : outcome);
	tell_poller(channel, EPOLL_CTL_DEL); /* a child may still have a copy */
	descriptor_release(&channel->endpoint.descriptor);
	reset(channel);
}

static bool has_nothing_out(const struct channel *channel)
{
	return channel->free_count == CHANNEL_SLOTS;
}

static bool has_transfers(const struct channel *channel)
{
	return !has_nothing_out(channel) || has_backlog(channel);
}

static bool is_query(const struct transfer *transfer)
{
	return transfer->request->op >= ECCP_CHANNEL_OP_DESCRIBE;
}

/* ---- Sending ---- */

/* Takes them from the link in blocks, since all threads share that. */
static uint64_t next_serial(struct channel *channel)
{
	if (!channel->serials_left) {
		channel->serial = atomic_fetch_add(&channel->link->serial, SERIAL_BLOCK);
		channel->serials_left = SERIAL_BLOCK;
	}
	channel->serials_left--;
	return ++channel->serial;
}

static void seal(struct channel *channel, struct eccp_header *request, size_t slot)
{
	uint64_t serial = next_serial(channel);

	request->tag = htole64(serial * ECCP_CHANNEL_DEPTH + slot);
	eccp_seal_request(request, (uint32_t)serial);
}

static size_t slots_for(const struct channel *channel, const struct transfer_list *backlog)
{
	size_t slow_slots = CHANNEL_SLOW_SLOTS - channel->slow_count;

	return backlog == &channel->slow_backlog && slow_slots < channel->free_count ? slow_slots :
										       channel->free_count;
}

/* Seals the head of a backlog for the next free slots, and drops what nobody waits for. */
static size_t gather(struct channel *channel, struct transfer_list *backlog, struct iovec *records,
		     struct transfer_list *returned)
{
	struct transfer *next = TAILQ_FIRST(backlog);
	size_t slots = slots_for(channel, backlog);
	size_t room = ECCP_MAX_BATCH_BYTES;
	size_t count = 0;

	while (next && count < MAX_WRITE_RECORDS && count < slots && le16toh(next->request->length) <= room) {
		struct transfer *transfer = next;

		next = TAILQ_NEXT(transfer, link);
		if (transfer->abandoned) {
			TAILQ_REMOVE(backlog, transfer, link);
			hand_back(returned, transfer, TRANSFER_UNSENT);
			continue;
		}
		seal(channel, transfer->request, channel->free_slots[channel->free_count - 1 - count]);
		records[count] = (struct iovec){ transfer->request, le16toh(transfer->request->length) };
		room -= records[count++].iov_len;
	}
	return count;
}

static void handle_write_error(struct channel *channel, struct transfer_list *returned, int error)
{
	/* The card may have gone and come back while the channel was idle, with nobody reading it. */
	bool may_be_stale = !channel->is_new && has_nothing_out(channel);

	if (error == EAGAIN)
		return;
	if (error == EINVAL) { /* the driver has seen a length that we did not write */
		hand_back_backlog(channel, returned, TRANSFER_CORRUPTED);
	} else if (error == EBADF || may_be_stale) {
		disconnect(channel, returned, TRANSFER_INTERRUPTED);
	} else {
		link_note_error(channel->link, error);
		hand_back_backlog(channel, returned, TRANSFER_DROPPED);
		if (has_nothing_out(channel))
			disconnect(channel, returned, TRANSFER_DROPPED);
	}
}

static void flush_backlog(struct channel *channel, struct transfer_list *backlog,
			  struct transfer_list *returned)
{
	struct iovec records[MAX_WRITE_RECORDS];
	size_t count;

	while ((count = gather(channel, backlog, records, returned))) {
		ssize_t written = transport_write(&channel->endpoint, records, count);

		if (written < 0) {
			handle_write_error(channel, returned, (int)-written);
			return;
		}
		for (size_t i = 0; i < count && written > 0; i++) {
			size_t slot = channel->free_slots[--channel->free_count];

			channel->slots[slot] = transfer_list_take(backlog);
			channel->slow_count += channel->slots[slot]->is_slow;
			written -= (ssize_t)records[i].iov_len;
		}
	}
}

/*
 * Writes as much as the card takes. A card without room has requests of ours, so a completion is
 * due, and its reader comes back here. Slow transfers go first, or others could keep every slot.
 */
static void flush(struct channel *channel, struct transfer_list *returned)
{
	flush_backlog(channel, &channel->slow_backlog, returned);
	flush_backlog(channel, &channel->backlog, returned);
}

/* Returns an errno value, or CHANNEL_SANDBOXED. */
static int connect_channel(struct channel *channel)
{
	if (is_connected(channel))
		return 0;
	/* Making a channel takes system calls that a sandbox could kill for. */
	if (sandbox_confines_thread())
		return CHANNEL_SANDBOXED;

	int error = link_connect(channel->link, &channel->endpoint);

	tell_poller(channel, EPOLL_CTL_ADD);
	return error;
}

void channel_refuse(struct channel *channel, struct transfer_list *transfers, int error)
{
	struct transfer *transfer;

	if (error != CHANNEL_SANDBOXED)
		link_note_error(channel->link, error);
	TAILQ_FOREACH(transfer, transfers, link)
		transfer->outcome = error == CHANNEL_SANDBOXED ? TRANSFER_SANDBOXED : TRANSFER_UNSENT;
}

/* If the simulator is too busy to give a channel, the backlog waits for a check. */
static void connect_and_flush(struct channel *channel, struct transfer_list *returned)
{
	channel->is_new = !is_connected(channel);

	int error = connect_channel(channel);

	if (!error) {
		flush(channel, returned);
	} else if (error != EAGAIN) {
		TAILQ_CONCAT(&channel->backlog, &channel->slow_backlog, link);
		channel_refuse(channel, &channel->backlog, error);
		TAILQ_CONCAT(returned, &channel->backlog, link);
	}
	channel->is_new = false;
}

int channel_connect(struct channel *channel)
{
	pthread_mutex_lock(&channel->lock);

	int error = connect_channel(channel);

	pthread_mutex_unlock(&channel->lock);
	return error;
}

void channel_send(struct channel *channel, struct transfer_list *transfers)
{
	struct transfer *transfer;

	if (channel->link->silent) {
		channel_refuse(channel, transfers, ETIMEDOUT);
		return;
	}
	pthread_mutex_lock(&channel->lock);
	while ((transfer = transfer_list_take(transfers))) {
		struct transfer_list *backlog =
			transfer->is_slow ? &channel->slow_backlog : &channel->backlog;

		TAILQ_INSERT_TAIL(backlog, transfer, link);
	}
	connect_and_flush(channel, transfers);
	pthread_mutex_unlock(&channel->lock);
}

void channel_defer(struct channel *channel, struct transfer *transfer)
{
	pthread_mutex_lock(&channel->lock);
	TAILQ_INSERT_TAIL(&channel->deferred, transfer, link);
	pthread_mutex_unlock(&channel->lock);
}

/* One that cannot be sent goes unanswered, which is all that the watchdog needs to know. */
static void send_probe(struct channel *channel, uint8_t op)
{
	if (channel->probe.tag || !is_connected(channel))
		return;

	struct eccp_header record[ECCP_RECORD_ALIGN / sizeof(struct eccp_header)] = {
		{ .version = ECCP_CONTRACT_VERSION, .op = op, .length = htole16(sizeof(record)) },
	};

	seal(channel, record, PROBE_SLOT);
	if (transport_write(&channel->endpoint, &(struct iovec){ record, sizeof(record) }, 1) > 0)
		channel->probe = *record;
}

/* ---- Receiving ---- */

static bool has_work_on_card(const struct channel *channel)
{
	for (size_t slot = 0; slot < CHANNEL_SLOTS; slot++)
		if (channel->slots[slot] && !is_query(channel->slots[slot]))
			return true;
	return false;
}

static void take_probe(struct channel *channel, const struct eccp_header *answer)
{
	channel->probe.tag = 0;
	if (le16toh(answer->status) != ECCP_RECORD_STATUS_OK)
		return;
	if (answer->op == ECCP_RECORD_OP_NOP)
		link_note_health(channel->link);
	else if (has_work_on_card(channel) && answer->op == ECCP_CHANNEL_OP_COUNTERS &&
		 le16toh(answer->length) >= sizeof(struct eccp_counters_record))
		watchdog_note_counters(&channel->watchdog, (const struct eccp_counters_record *)answer);
	else if (has_nothing_out(channel)) /* or a query has been overtaken */
		watchdog_note_progress(&channel->watchdog);
}

static struct transfer *free_slot(struct channel *channel, size_t slot)
{
	struct transfer *transfer = channel->slots[slot];

	channel->slots[slot] = NULL;
	channel->slow_count -= transfer->is_slow;
	channel->free_slots[channel->free_count++] = (uint16_t)slot;
	return transfer;
}

static void take_completion(struct channel *channel, struct transfer *transfer,
			    const struct eccp_header *completion, struct transfer_list *returned)
{
	size_t length = le16toh(completion->length);
	bool aborted = le16toh(completion->status) == ECCP_CHANNEL_STATUS_ABORTED;

	memcpy(transfer->completion, completion,
	       length < transfer->completion_size ? length : transfer->completion_size);
	hand_back(returned, transfer, aborted ? TRANSFER_DROPPED : TRANSFER_COMPLETED);

	/* The host answers a query, so that says nothing of the card's health. */
	if (!is_query(transfer) || !has_work_on_card(channel))
		watchdog_note_progress(&channel->watchdog);
	if (aborted)
		link_note_error(channel->link, ECANCELED);
	else if (!is_query(transfer))
		link_note_health(channel->link);
	else
		channel->link->error = 0;
}

static bool answers(const struct eccp_header *completion, const struct eccp_header *request)
{
	return request->tag && completion->tag == request->tag &&
	       eccp_completion_is_intact(completion, request);
}

/* We write no malformed record. One whose length has flipped is refused before it can be checked. */
static bool reports_corruption(const struct eccp_header *completion)
{
	uint16_t status = le16toh(completion->status);

	return status == ECCP_RECORD_STATUS_CORRUPTED || status == ECCP_RECORD_STATUS_BAD_RECORD;
}

/* Release 0.1.0 answers every record so. A flip of the flag does it once. */
static bool refuses_checksums(const struct eccp_header *completion)
{
	return !eccp_is_checksummed(completion) && !completion->checksum &&
	       le16toh(completion->status) == ECCP_RECORD_STATUS_BAD_RECORD;
}

/*
 * Any sign of corruption ends the channel, and all that is in flight goes again on a new one.
 * A flipped length could have hidden another record, which would never be answered.
 */
static void match(struct channel *channel, const uint8_t *bytes, size_t size,
		  struct transfer_list *returned)
{
	while (size >= ECCP_RECORD_ALIGN) {
		const struct eccp_header *completion = (const struct eccp_header *)bytes;
		size_t length = le16toh(completion->length);
		size_t slot = le64toh(completion->tag) % ECCP_CHANNEL_DEPTH;
		const struct transfer *transfer = channel->slots[slot];

		if (!length || length % ECCP_RECORD_ALIGN || length > size ||
		    !answers(completion, transfer ? transfer->request : &channel->probe))
			break;
		if (reports_corruption(completion)) {
			if (transfer)
				hand_back(returned, free_slot(channel, slot), TRANSFER_CORRUPTED);
			disconnect(channel, returned, TRANSFER_INTERRUPTED);
			return;
		}
		if (transfer)
			take_completion(channel, free_slot(channel, slot), completion, returned);
		else
			take_probe(channel, completion);
		bytes += length;
		size -= length;
	}
	if (size >= ECCP_RECORD_ALIGN && refuses_checksums((const struct eccp_header *)bytes))
		link_note_error(channel->link, EPROTONOSUPPORT);
	if (size)
		disconnect(channel, returned, TRANSFER_CORRUPTED);
}

static void receive(struct channel *channel, struct transfer_list *returned)
{
	if (!is_connected(channel))
		return;

	ssize_t size = transport_read(&channel->endpoint, channel->inbox, sizeof(channel->inbox));

	if (size > 0) {
		match(channel, channel->inbox, (size_t)size, returned);
		explicit_bzero(channel->inbox, (size_t)size);
		flush(channel, returned);
	} else if (size == -EBADF) {
		disconnect(channel, returned, TRANSFER_INTERRUPTED);
	} else if (size != -EAGAIN) {
		if (has_transfers(channel))
			link_note_error(channel->link, (int)-size);
		disconnect(channel, returned, TRANSFER_DROPPED);
	}
}

/* The usual batch of signatures has none. */
static bool may_have_secrets(const struct transfer_list *returned)
{
	const struct transfer *transfer;

	TAILQ_FOREACH(transfer, returned, link)
		if (transfer->completion_is_secret || transfer->outcome != TRANSFER_COMPLETED)
			return true;
	return false;
}

size_t channel_receive(struct channel *channel)
{
	struct transfer_list returned = TAILQ_HEAD_INITIALIZER(returned);

	pthread_mutex_lock(&channel->lock);

	bool may_send = has_backlog(channel);

	receive(channel, &returned);
	pthread_mutex_unlock(&channel->lock);
	if (may_send || may_have_secrets(&returned))
		wipe_scratch();
	return announce_returns(&returned);
}

int channel_descriptor(struct channel *channel)
{
	pthread_mutex_lock(&channel->lock);

	int fd = is_connected(channel) ? channel->endpoint.descriptor.number : -1;

	pthread_mutex_unlock(&channel->lock);
	return fd;
}

void channel_set_poller(struct channel *channel, struct descriptor poller)
{
	pthread_mutex_lock(&channel->lock);
	tell_poller(channel, EPOLL_CTL_DEL);
	channel->poller = poller;
	tell_poller(channel, EPOLL_CTL_ADD);
	pthread_mutex_unlock(&channel->lock);
}

/* ---- Watching ---- */

bool channel_is_quiet(struct channel *channel)
{
	pthread_mutex_lock(&channel->lock);

	bool is_quiet = has_transfers(channel) && watchdog_check(&channel->watchdog) != CARD_IS_WORKING;

	pthread_mutex_unlock(&channel->lock);
	return is_quiet;
}

static void check(struct channel *channel, struct transfer_list *returned)
{
	enum verdict verdict = watchdog_check(&channel->watchdog);

	channel->gave_up = channel->gave_up && channel->link->silent;
	if (channel->gave_up) {
		/* An empty request passes through the card, so its answer shows that it is back. */
		watchdog_note_progress(&channel->watchdog);
		if (connect_channel(channel) == 0)
			send_probe(channel, ECCP_RECORD_OP_NOP);
	} else if (!has_transfers(channel)) {
		watchdog_note_progress(&channel->watchdog);
		if (channel->probe.tag)
			disconnect(channel, returned, TRANSFER_INTERRUPTED);
	} else if (verdict == CARD_IS_SILENT) {
		link_note_error(channel->link, ETIMEDOUT);
		channel->link->silent = channel->gave_up = true;
		disconnect(channel, returned, TRANSFER_DROPPED);
	} else if (verdict == CARD_IS_QUIET) {
		connect_and_flush(channel, returned);
		send_probe(channel, ECCP_CHANNEL_OP_COUNTERS);
	}
}

void channel_check(struct channel *channel)
{
	struct transfer_list returned = TAILQ_HEAD_INITIALIZER(returned);

	pthread_mutex_lock(&channel->lock);
	check(channel, &returned);
	hand_back_all(&channel->deferred, &returned, TRANSFER_INTERRUPTED);
	pthread_mutex_unlock(&channel->lock);
	wipe_scratch();
	announce_returns(&returned);
}

bool channel_is_probing(struct channel *channel)
{
	pthread_mutex_lock(&channel->lock);

	bool is_probing = channel->probe.tag || (channel->gave_up && channel->link->silent);

	pthread_mutex_unlock(&channel->lock);
	return is_probing;
}

/* ---- Life cycle ---- */

void channel_init(struct channel *channel, struct link *link)
{
	channel->link = link;
	pthread_mutex_init(&channel->lock, NULL);
	TAILQ_INIT(&channel->deferred);
	reset(channel);
}

void channel_close(struct channel *channel)
{
	struct transfer_list none = TAILQ_HEAD_INITIALIZER(none);

	pthread_mutex_lock(&channel->lock);
	disconnect(channel, &none, TRANSFER_INTERRUPTED);
	pthread_mutex_unlock(&channel->lock);
}

void channel_before_fork(struct channel *channel)
{
	pthread_mutex_lock(&channel->lock);
}

void channel_after_fork_in_parent(struct channel *channel)
{
	pthread_mutex_unlock(&channel->lock);
}

void channel_after_fork_in_child(struct channel *channel)
{
	struct transfer_list inherited = TAILQ_HEAD_INITIALIZER(inherited);

	channel->poller = (struct descriptor){ 0 }; /* the parent still uses it */
	channel->gave_up = false;
	channel->serials_left = 0;
	disconnect(channel, &inherited, TRANSFER_INHERITED);
	hand_back_all(&channel->deferred, &inherited, TRANSFER_INHERITED);
	pthread_mutex_unlock(&channel->lock);
	announce_returns(&inherited);
}
