/* SPDX-License-Identifier: BSD-2-Clause */
#include "channel.h"

#include <endian.h>
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "eccp_checksum.h"
#include "process/sandbox.h"
#include "process/wipe.h"

#define MAX_WRITE_RECORDS 64
#define PROBE_SLOT CHANNEL_SLOTS
#define SUSPECT_MS 2000

static void note_error(struct channel *channel, int error)
{
	channel->error_ms = monotonic_ms();
	channel->error = error;
	if (!channel->in_outage)
		channel->unreported_outage = error;
	channel->in_outage = true;
}

static void note_health(struct channel *channel)
{
	channel->error = 0;
	channel->in_outage = false;
	channel->silent = false;
}

bool channel_is_suspect(const struct channel *channel)
{
	return channel->error && monotonic_ms() - channel->error_ms < SUSPECT_MS;
}

static void hand_back(struct transfer_list *returned, struct transfer *transfer,
		      enum transfer_outcome outcome)
{
	transfer->outcome = outcome;
	TAILQ_INSERT_TAIL(returned, transfer, link);
}

static void hand_back_backlog(struct channel *channel, struct transfer_list *returned,
			      enum transfer_outcome outcome)
{
	struct transfer *transfer;

	while ((transfer = transfer_list_take(&channel->backlog)))
		hand_back(returned, transfer, outcome);
}

static void announce_returns(struct transfer_list *returned)
{
	struct transfer *transfer;

	while ((transfer = transfer_list_take(returned)))
		transfer->on_return(transfer);
}

static void reset(struct channel *channel)
{
	channel->probe.tag = 0;
	watchdog_note_progress(&channel->watchdog);
	TAILQ_INIT(&channel->backlog);
	for (size_t slot = 0; slot < CHANNEL_SLOTS; slot++) {
		channel->slots[slot] = NULL;
		channel->free_slots[slot] = slot;
	}
	channel->free_count = CHANNEL_SLOTS;
}

/* Closing the channel is what keeps a late answer from ending a request a second time. */
static void disconnect(struct channel *channel, struct transfer_list *returned,
		       enum transfer_outcome outcome)
{
	for (size_t slot = 0; slot < CHANNEL_SLOTS; slot++)
		if (channel->slots[slot])
			hand_back(returned, channel->slots[slot], outcome);
	hand_back_backlog(channel, returned, outcome == TRANSFER_CORRUPTED ? TRANSFER_INTERRUPTED : outcome);
	descriptor_release(&channel->descriptor);
	reset(channel);
}

static bool is_connected(const struct channel *channel)
{
	return descriptor_is_set(&channel->descriptor);
}

static bool is_query(const struct transfer *transfer)
{
	return transfer->request->op >= ECCP_CHANNEL_OP_DESCRIBE;
}

/* ---- Sending ---- */

static void seal(struct channel *channel, struct eccp_header *request, size_t slot)
{
	request->tag = htole64(++channel->serial * ECCP_CHANNEL_DEPTH + slot);
	eccp_seal_request(request, (uint32_t)channel->serial);
}

/* Seals the head of the backlog for the next free slots, and drops what nobody waits for. */
static size_t gather(struct channel *channel, struct iovec *records, struct transfer_list *returned)
{
	struct transfer *next = TAILQ_FIRST(&channel->backlog);
	size_t room = ECCP_MAX_BATCH_BYTES;
	size_t count = 0;

	while (next && count < MAX_WRITE_RECORDS && count < channel->free_count &&
	       le16toh(next->request->length) <= room) {
		struct transfer *transfer = next;

		next = TAILQ_NEXT(transfer, link);
		if (transfer->abandoned) {
			TAILQ_REMOVE(&channel->backlog, transfer, link);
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
	if (error == EBADF) { /* the program has closed the descriptor */
		disconnect(channel, returned, TRANSFER_INTERRUPTED);
	} else if (error == EINVAL) { /* the driver has seen a length that we did not write */
		hand_back_backlog(channel, returned, TRANSFER_CORRUPTED);
	} else if (error != EAGAIN) {
		note_error(channel, error);
		hand_back_backlog(channel, returned, TRANSFER_DROPPED);
	}
}

/*
 * Writes as much of the backlog as the card takes. A card without room has requests of
 * ours, so a completion is due, and the thread comes back here after reading it.
 */
static void flush(struct channel *channel, struct transfer_list *returned)
{
	struct iovec records[MAX_WRITE_RECORDS];
	size_t count;

	while ((count = gather(channel, records, returned))) {
		ssize_t written = transport_write(&channel->transport, &channel->descriptor, records,
						  count);

		if (written <= 0) {
			handle_write_error(channel, returned, written ? (int)-written : EIO);
			return;
		}
		for (size_t i = 0; i < count && written > 0; i++) {
			size_t slot = channel->free_slots[--channel->free_count];

			channel->slots[slot] = transfer_list_take(&channel->backlog);
			written -= (ssize_t)records[i].iov_len;
		}
	}
}

/* Returns an errno value. */
static int connect_channel(struct channel *channel)
{
	if (is_connected(channel))
		return 0;
	return -transport_new_channel(&channel->transport, &channel->descriptor);
}

/* If the simulator is too busy to give a channel, the backlog waits for the next check. */
static void connect_and_flush(struct channel *channel, struct transfer_list *returned)
{
	int error = connect_channel(channel);

	if (!error) {
		flush(channel, returned);
	} else if (error != EAGAIN) {
		note_error(channel, error);
		hand_back_backlog(channel, returned, TRANSFER_UNSENT);
	}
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
	if (transport_write(&channel->transport, &channel->descriptor,
			    &(struct iovec){ record, sizeof(record) }, 1) > 0)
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
	if (channel->silent)
		note_health(channel);
	else if (has_work_on_card(channel) && answer->op == ECCP_CHANNEL_OP_COUNTERS &&
		 le16toh(answer->length) >= sizeof(struct eccp_counters_record))
		watchdog_note_counters(&channel->watchdog, (const struct eccp_counters_record *)answer);
	else if (channel->free_count == CHANNEL_SLOTS) /* or a query has been overtaken */
		watchdog_note_progress(&channel->watchdog);
}

static struct transfer *free_slot(struct channel *channel, size_t slot)
{
	struct transfer *transfer = channel->slots[slot];

	channel->slots[slot] = NULL;
	channel->free_slots[channel->free_count++] = slot;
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
		note_error(channel, ECANCELED);
	else if (!is_query(transfer))
		note_health(channel);
	else
		channel->error = 0;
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
		note_error(channel, EPROTONOSUPPORT);
	if (size)
		disconnect(channel, returned, TRANSFER_CORRUPTED);
}

/* ---- The thread. Its functions hold the lock, except while they sleep. ---- */

static void receive(struct channel *channel, struct transfer_list *returned)
{
	_Alignas(struct eccp_header) uint8_t bytes[ECCP_MAX_BATCH_BYTES];
	struct descriptor polled = channel->descriptor;
	int delay = watchdog_delay(&channel->watchdog);

	pthread_mutex_unlock(&channel->lock);
	ssize_t size = transport_read(&polled, bytes, sizeof(bytes), delay);
	pthread_mutex_lock(&channel->lock);

	/* A sender may have found the descriptor closed, and made another. */
	if (size && polled.serial == channel->descriptor.serial) {
		if (size > 0) {
			match(channel, bytes, (size_t)size, returned);
			flush(channel, returned);
		} else if (size == -EBADF) {
			disconnect(channel, returned, TRANSFER_INTERRUPTED);
		} else {
			note_error(channel, (int)-size);
			disconnect(channel, returned, TRANSFER_DROPPED);
		}
	}
	if (size > 0)
		explicit_bzero(bytes, (size_t)size);
}

static void await_next_check(struct channel *channel)
{
	int64_t due = channel->watchdog.next_check_ms;

	pthread_cond_clockwait(&channel->needed, &channel->lock, CLOCK_MONOTONIC,
			       &(struct timespec){ due / 1000, due % 1000 * 1000000 });
}

static void check_card(struct channel *channel, struct transfer_list *returned)
{
	enum verdict verdict = watchdog_check(&channel->watchdog);

	if (channel->silent) {
		/* An empty request passes through the card, so its answer shows that it is back. */
		watchdog_note_progress(&channel->watchdog);
		if (connect_channel(channel) == 0)
			send_probe(channel, ECCP_RECORD_OP_NOP);
	} else if (channel->free_count == CHANNEL_SLOTS && TAILQ_EMPTY(&channel->backlog)) {
		watchdog_note_progress(&channel->watchdog);
		channel->thread = THREAD_IDLE;
	} else if (verdict == CARD_IS_SILENT) {
		note_error(channel, ETIMEDOUT);
		disconnect(channel, returned, TRANSFER_DROPPED);
		channel->silent = true;
	} else if (verdict == CARD_IS_QUIET) {
		connect_and_flush(channel, returned);
		send_probe(channel, ECCP_CHANNEL_OP_COUNTERS);
	}
}

static void *watch_channel(void *argument)
{
	struct channel *channel = argument;

	pthread_setname_np(pthread_self(), "eccp");
	for (;;) {
		struct transfer_list returned = TAILQ_HEAD_INITIALIZER(returned);

		pthread_mutex_lock(&channel->lock);
		while (channel->thread == THREAD_IDLE)
			pthread_cond_wait(&channel->needed, &channel->lock);
		if (is_connected(channel))
			receive(channel, &returned);
		else
			await_next_check(channel);
		if (!watchdog_delay(&channel->watchdog))
			check_card(channel, &returned);
		pthread_mutex_unlock(&channel->lock);
		announce_returns(&returned);
		wipe_scratch();
	}
	return NULL;
}

/*
 * Returns an errno value. The thread inherits a full mask, so it takes no signal. It also
 * inherits the registers, in which the sender has just had a key.
 */
static int start_thread(struct channel *channel)
{
	sigset_t all;
	sigset_t previous;
	pthread_t thread;

	if (channel->thread != THREAD_ABSENT)
		return 0;
	wipe_scratch();
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &previous);
	int error = pthread_create(&thread, NULL, watch_channel, channel);
	pthread_sigmask(SIG_SETMASK, &previous, NULL);

	if (error)
		return error;
	channel->thread = THREAD_IDLE;
	return pthread_detach(thread);
}

/* ---- Senders ---- */

/* A process that never reaches its card gets no thread for it. Returns an errno value. */
static int prepare_to_send(struct channel *channel)
{
	if (channel->thread == THREAD_IDLE && is_connected(channel) &&
	    transport_has_ended(&channel->descriptor)) {
		descriptor_release(&channel->descriptor);
		reset(channel);
	}

	int error = connect_channel(channel);

	if (error && error != EAGAIN)
		return error;
	error = start_thread(channel);
	if (error)
		return error;
	channel->thread = THREAD_WATCHING;
	pthread_cond_signal(&channel->needed);
	return 0;
}

/* Making a channel and a thread takes system calls that a sandbox could kill for. */
static bool is_sandboxed(const struct channel *channel)
{
	return !is_connected(channel) && sandbox_confines_thread();
}

static void set_outcomes(struct transfer_list *transfers, enum transfer_outcome outcome)
{
	struct transfer *transfer;

	TAILQ_FOREACH(transfer, transfers, link)
		transfer->outcome = outcome;
}

static void send_unconfined(struct channel *channel, struct transfer_list *transfers)
{
	int error = channel->silent ? channel->error : prepare_to_send(channel);

	if (error) {
		note_error(channel, error);
		set_outcomes(transfers, TRANSFER_UNSENT);
	} else {
		TAILQ_CONCAT(&channel->backlog, transfers, link);
		if (is_connected(channel))
			flush(channel, transfers);
	}
}

void channel_send(struct channel *channel, struct transfer_list *transfers)
{
	pthread_mutex_lock(&channel->lock);
	if (is_sandboxed(channel))
		set_outcomes(transfers, TRANSFER_SANDBOXED);
	else
		send_unconfined(channel, transfers);
	pthread_mutex_unlock(&channel->lock);
}

void channel_start(struct channel *channel)
{
	pthread_mutex_lock(&channel->lock);
	if (!is_sandboxed(channel)) {
		int error = start_thread(channel);

		if (!error)
			error = prepare_to_send(channel);
		if (error)
			note_error(channel, error);
	}
	pthread_mutex_unlock(&channel->lock);
}

/* Processes number their requests apart, so that one's completion never fits another's request. */
static void choose_first_serial(struct channel *channel)
{
	channel->serial = (uint32_t)((uint64_t)getpid() * 0x9e3779b1);
}

void channel_open(struct channel *channel, const char *path)
{
	pthread_mutex_init(&channel->lock, NULL);
	pthread_cond_init(&channel->needed, NULL);
	reset(channel);
	choose_first_serial(channel);
	channel->error = -transport_open(&channel->transport, path);
}

void channel_close(struct channel *channel)
{
	descriptor_release(&channel->transport.descriptor);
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

	disconnect(channel, &inherited, TRANSFER_INHERITED);
	choose_first_serial(channel);
	channel->thread = THREAD_ABSENT;
	channel->in_outage = false;
	channel->unreported_outage = 0;
	channel->silent = false;
	pthread_cond_init(&channel->needed, NULL); /* the parent's thread may have been waiting */
	pthread_mutex_unlock(&channel->lock);
	announce_returns(&inherited);
}
