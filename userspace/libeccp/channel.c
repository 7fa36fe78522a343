/* SPDX-License-Identifier: BSD-2-Clause */
#include "channel.h"

#include <endian.h>
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <time.h>

#include "queue.h"
#include "record.h"
#include "wipe.h"

#define MAX_WRITE_RECORDS (ECCP_MAX_BATCH_BYTES / ECCP_MAX_FIXED_BYTES)
#define PROBE_SLOT CHANNEL_SLOTS
#define SUSPECT_MS 2000

static void note_trouble(struct channel *channel, int error)
{
	channel->trouble_ms = monotonic_ms();
	channel->trouble = error;
	if (!channel->in_outage)
		channel->unreported_outage = error;
	channel->in_outage = true;
}

static void note_health(struct channel *channel)
{
	channel->trouble = 0;
	channel->in_outage = false;
	channel->silent = false;
}

bool channel_is_suspect(const struct channel *channel)
{
	return channel->trouble && monotonic_ms() - channel->trouble_ms < SUSPECT_MS;
}

static void hand_back(struct request_list *returned, struct eccp_request *request, int status)
{
	request->status = status;
	TAILQ_INSERT_TAIL(returned, request, link);
}

static void hand_back_backlog(struct channel *channel, struct request_list *returned, int status)
{
	struct eccp_request *request;

	while ((request = request_list_take(&channel->backlog)))
		hand_back(returned, request, status);
}

static void reset(struct channel *channel)
{
	channel->probe_tag = 0;
	watchdog_note_progress(&channel->watchdog);
	TAILQ_INIT(&channel->backlog);
	for (size_t slot = 0; slot < CHANNEL_SLOTS; slot++) {
		channel->slots[slot] = NULL;
		channel->free_slots[slot] = slot;
	}
	channel->free_count = CHANNEL_SLOTS;
}

/* Closing the channel is what keeps a late answer from ending a request a second time. */
static void disconnect(struct channel *channel, struct request_list *returned, int status)
{
	for (size_t slot = 0; slot < CHANNEL_SLOTS; slot++)
		if (channel->slots[slot])
			hand_back(returned, channel->slots[slot], status);
	hand_back_backlog(channel, returned, status);
	descriptor_release(&channel->descriptor);
	reset(channel);
}

/* The program has closed the descriptor. The card is not to blame, so its requests start over. */
static void start_over(struct channel *channel, struct request_list *returned)
{
	disconnect(channel, returned, ECCP_ERR_PENDING);
}

static bool is_connected(const struct channel *channel)
{
	return descriptor_is_set(&channel->descriptor);
}

/* ---- The way out ---- */

static uint64_t new_tag(struct channel *channel, size_t slot)
{
	return htole64(++channel->serial * ECCP_CHANNEL_DEPTH + slot);
}

/* Tags the head of the backlog for the next free slots, and drops what nobody waits for. */
static size_t gather(struct channel *channel, struct iovec *records, struct request_list *returned)
{
	struct eccp_request *next = TAILQ_FIRST(&channel->backlog);
	size_t count = 0;

	while (next && count < MAX_WRITE_RECORDS && count < channel->free_count) {
		struct eccp_request *request = next;
		struct eccp_header *header = &request->record.header;

		next = TAILQ_NEXT(request, link);
		if (queue_abandoned(request)) {
			TAILQ_REMOVE(&channel->backlog, request, link);
			hand_back(returned, request, ECCP_ERR_INVALID);
			continue;
		}
		header->tag = new_tag(channel, channel->free_slots[channel->free_count - 1 - count]);
		records[count++] = (struct iovec){ header, le16toh(header->length) };
	}
	return count;
}

/*
 * Writes as much of the backlog as the card takes. A card without room has requests of
 * ours, so a completion is due, and the thread comes back here after reading it.
 */
static void flush(struct channel *channel, struct request_list *returned)
{
	struct iovec records[MAX_WRITE_RECORDS];
	size_t count;

	while ((count = gather(channel, records, returned))) {
		ssize_t written = transport_write(&channel->transport, &channel->descriptor, records,
						  count);

		if (written == -EAGAIN)
			return;
		if (written == -EBADF) {
			start_over(channel, returned);
			return;
		}
		if (written <= 0) {
			note_trouble(channel, written ? (int)-written : EIO);
			hand_back_backlog(channel, returned, ECCP_ERR_CARD_GONE);
			return;
		}
		for (size_t i = 0; i < count && written > 0; i++) {
			size_t slot = channel->free_slots[--channel->free_count];

			channel->slots[slot] = request_list_take(&channel->backlog);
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

/* If the simulator is too busy to give a channel, the backlog waits for the next look. */
static void connect_and_flush(struct channel *channel, struct request_list *returned)
{
	int error = connect_channel(channel);

	if (!error) {
		flush(channel, returned);
	} else if (error != EAGAIN) {
		note_trouble(channel, error);
		hand_back_backlog(channel, returned, ECCP_ERR_NO_CARD);
	}
}

/* One that cannot be sent goes unanswered, which is all that the watchdog needs to know. */
static void send_probe(struct channel *channel, uint8_t op)
{
	if (channel->probe_tag || !is_connected(channel))
		return;

	union record probe = { .bytes = { 0 } };

	probe.header.version = ECCP_CONTRACT_VERSION;
	probe.header.op = op;
	probe.header.length = htole16(ECCP_RECORD_ALIGN);
	probe.header.tag = new_tag(channel, PROBE_SLOT);
	if (transport_write(&channel->transport, &channel->descriptor,
			    &(struct iovec){ &probe, ECCP_RECORD_ALIGN }, 1) > 0)
		channel->probe_tag = probe.header.tag;
}

/* ---- The way back ---- */

static bool has_work_on_card(const struct channel *channel)
{
	for (size_t slot = 0; slot < CHANNEL_SLOTS; slot++)
		if (channel->slots[slot] && channel->slots[slot]->task != TASK_QUERY)
			return true;
	return false;
}

static void take_probe(struct channel *channel, const uint8_t *bytes, size_t length)
{
	union record answer = { .bytes = { 0 } };

	memcpy(answer.bytes, bytes, length);
	channel->probe_tag = 0;
	if (le16toh(answer.header.status) != ECCP_RECORD_STATUS_OK)
		return;
	if (channel->silent)
		note_health(channel);
	else if (has_work_on_card(channel))
		watchdog_note_counters(&channel->watchdog, &answer.counters);
	else if (channel->free_count == CHANNEL_SLOTS) /* or a query has been overtaken */
		watchdog_note_progress(&channel->watchdog);
}

static void take_completion(struct channel *channel, size_t slot, const uint8_t *bytes,
			    size_t length, struct request_list *returned)
{
	struct eccp_request *request = channel->slots[slot];

	channel->slots[slot] = NULL;
	channel->free_slots[channel->free_count++] = slot;
	memcpy(request->record.bytes, bytes, length);
	hand_back(returned, request, record_status(request));

	/* The host answers a query, so that says nothing of the card's health. */
	if (request->task != TASK_QUERY || !has_work_on_card(channel))
		watchdog_note_progress(&channel->watchdog);
	if (request->status == ECCP_ERR_CARD_GONE)
		note_trouble(channel, ECANCELED);
	else if (request->task != TASK_QUERY)
		note_health(channel);
	else
		channel->trouble = 0;
}

/* False if the bytes are not whole completions of requests in flight. */
static bool match(struct channel *channel, const uint8_t *bytes, size_t size,
		  struct request_list *returned)
{
	while (size >= ECCP_RECORD_ALIGN) {
		struct eccp_header header;

		memcpy(&header, bytes, sizeof(header));

		size_t length = le16toh(header.length);
		size_t slot = le64toh(header.tag) % ECCP_CHANNEL_DEPTH;
		const struct eccp_request *request = channel->slots[slot];

		if (!length || length % ECCP_RECORD_ALIGN || length > size ||
		    length > ECCP_MAX_FIXED_BYTES)
			return false;
		if (request && header.tag == request->record.header.tag)
			take_completion(channel, slot, bytes, length, returned);
		else if (channel->probe_tag && header.tag == channel->probe_tag)
			take_probe(channel, bytes, length);
		else
			return false;
		bytes += length;
		size -= length;
	}
	return size == 0;
}

/* ---- The thread. Its functions hold the lock, except while they sleep. ---- */

static void receive(struct channel *channel, struct request_list *returned)
{
	uint8_t bytes[ECCP_MAX_BATCH_BYTES];
	struct descriptor polled = channel->descriptor;
	int delay = watchdog_delay(&channel->watchdog);

	pthread_mutex_unlock(&channel->lock);
	ssize_t size = transport_read(&polled, bytes, sizeof(bytes), delay);
	pthread_mutex_lock(&channel->lock);

	/* A sender may have found the descriptor closed, and started over. */
	bool is_current = polled.serial == channel->descriptor.serial;
	int error = size < 0 ? (int)-size : 0;

	if (size > 0) {
		if (is_current && !match(channel, bytes, (size_t)size, returned))
			error = EPROTO;
		explicit_bzero(bytes, (size_t)size);
	}
	if (!size || !is_current)
		return;
	if (error == EBADF) {
		start_over(channel, returned);
	} else if (error) {
		note_trouble(channel, error);
		disconnect(channel, returned, ECCP_ERR_CARD_GONE);
	} else {
		flush(channel, returned);
	}
}

static void await_next_look(struct channel *channel)
{
	int64_t due = channel->watchdog.next_look_ms;

	pthread_cond_clockwait(&channel->needed, &channel->lock, CLOCK_MONOTONIC,
			       &(struct timespec){ due / 1000, due % 1000 * 1000000 });
}

static void look_at_card(struct channel *channel, struct request_list *returned)
{
	enum verdict verdict = watchdog_look(&channel->watchdog);

	if (channel->silent) {
		/* An empty request passes through the card, so its answer shows that it is back. */
		watchdog_note_progress(&channel->watchdog);
		if (connect_channel(channel) == 0)
			send_probe(channel, ECCP_RECORD_OP_NOP);
	} else if (channel->free_count == CHANNEL_SLOTS && TAILQ_EMPTY(&channel->backlog)) {
		watchdog_note_progress(&channel->watchdog);
		channel->thread = THREAD_DOZING;
	} else if (verdict == CARD_IS_SILENT) {
		note_trouble(channel, ETIMEDOUT);
		disconnect(channel, returned, ECCP_ERR_CARD_GONE);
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
		struct request_list returned = TAILQ_HEAD_INITIALIZER(returned);

		pthread_mutex_lock(&channel->lock);
		while (channel->thread == THREAD_DOZING)
			pthread_cond_wait(&channel->needed, &channel->lock);
		if (is_connected(channel))
			receive(channel, &returned);
		else
			await_next_look(channel);
		if (!watchdog_delay(&channel->watchdog))
			look_at_card(channel, &returned);
		pthread_mutex_unlock(&channel->lock);
		channel->on_return(&returned);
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
	channel->thread = THREAD_DOZING;
	return pthread_detach(thread);
}

/* ---- Senders ---- */

/* A process that never reaches its card gets no thread for it. Returns an errno value. */
static int prepare_to_send(struct channel *channel)
{
	if (channel->thread == THREAD_DOZING && is_connected(channel) &&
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

void channel_send(struct channel *channel, struct request_list *requests)
{
	pthread_mutex_lock(&channel->lock);
	int error = channel->silent ? channel->trouble : prepare_to_send(channel);

	if (error) {
		struct eccp_request *request;

		note_trouble(channel, error);
		TAILQ_FOREACH(request, requests, link)
			request->status = ECCP_ERR_NO_CARD;
	} else {
		TAILQ_CONCAT(&channel->backlog, requests, link);
		if (is_connected(channel))
			flush(channel, requests);
	}
	pthread_mutex_unlock(&channel->lock);
}

void channel_start(struct channel *channel)
{
	pthread_mutex_lock(&channel->lock);
	int error = start_thread(channel);

	if (!error)
		error = prepare_to_send(channel);
	if (error)
		note_trouble(channel, error);
	pthread_mutex_unlock(&channel->lock);
}

void channel_open(struct channel *channel, const char *path,
		  void (*on_return)(struct request_list *requests))
{
	pthread_mutex_init(&channel->lock, NULL);
	pthread_cond_init(&channel->needed, NULL);
	reset(channel);
	channel->on_return = on_return;
	channel->trouble = -transport_open(&channel->transport, path);
}

void channel_before_fork(struct channel *channel)
{
	pthread_mutex_lock(&channel->lock);
}

void channel_after_fork_in_parent(struct channel *channel)
{
	pthread_mutex_unlock(&channel->lock);
}

/* The child may be about to drop its privileges, so it keeps none of the parent's nonces. */
void channel_after_fork_in_child(struct channel *channel)
{
	struct request_list inherited = TAILQ_HEAD_INITIALIZER(inherited);
	struct eccp_request *request;

	disconnect(channel, &inherited, ECCP_ERR_FORKED);
	while ((request = request_list_take(&inherited)))
		request_wipe(request);
	channel->thread = THREAD_ABSENT;
	channel->in_outage = false;
	channel->unreported_outage = 0;
	channel->silent = false;
	pthread_cond_init(&channel->needed, NULL); /* the parent's thread may have been waiting */
	pthread_mutex_unlock(&channel->lock);
}
