/* SPDX-License-Identifier: BSD-2-Clause */
#include "channel.h"

#include <endian.h>
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "queue.h"
#include "record.h"

#define MAX_WRITE_RECORDS (ECCP_MAX_BATCH_BYTES / ECCP_MAX_REQUEST_BYTES)
#define SUSPECT_SECONDS 2

static long monotonic_second(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	return now.tv_sec;
}

static void note_trouble(struct channel *channel, int error)
{
	channel->trouble_second = monotonic_second();
	channel->trouble = error;
}

bool channel_is_suspect(const struct channel *channel)
{
	return channel->trouble && monotonic_second() - channel->trouble_second < SUSPECT_SECONDS;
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
	channel->fd = -1;
	TAILQ_INIT(&channel->backlog);
	for (size_t slot = 0; slot < ECCP_CHANNEL_DEPTH; slot++) {
		channel->slots[slot] = NULL;
		channel->free_slots[slot] = slot;
	}
	channel->free_count = ECCP_CHANNEL_DEPTH;
}

static void disconnect(struct channel *channel, struct request_list *returned)
{
	for (size_t slot = 0; slot < ECCP_CHANNEL_DEPTH; slot++)
		if (channel->slots[slot])
			hand_back(returned, channel->slots[slot], ECCP_ERR_CARD_GONE);
	hand_back_backlog(channel, returned, ECCP_ERR_CARD_GONE);
	if (channel->fd >= 0)
		close(channel->fd);
	reset(channel);
}

/* Tags the head of the backlog for the next free slots, and drops what nobody waits for. */
static size_t gather(struct channel *channel, struct iovec *records, struct request_list *returned)
{
	struct eccp_request *next = TAILQ_FIRST(&channel->backlog);
	size_t count = 0;

	while (next && count < MAX_WRITE_RECORDS && count < channel->free_count) {
		struct eccp_request *request = next;
		struct eccp_header *header = &request->record.header;
		size_t slot = channel->free_slots[channel->free_count - 1 - count];

		next = TAILQ_NEXT(request, link);
		if (queue_abandoned(request)) {
			TAILQ_REMOVE(&channel->backlog, request, link);
			hand_back(returned, request, ECCP_ERR_INVALID);
			continue;
		}
		header->tag = htole64(++channel->serial * ECCP_CHANNEL_DEPTH + slot);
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
		ssize_t written = transport_write(&channel->transport, channel->fd, records, count);

		if (written == -EAGAIN && channel->free_count < ECCP_CHANNEL_DEPTH)
			return;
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

/* False if the bytes are not whole completions of requests in flight. */
static bool match(struct channel *channel, const uint8_t *bytes, size_t size,
		  struct request_list *returned)
{
	while (size >= ECCP_RECORD_ALIGN) {
		struct eccp_header header;

		memcpy(&header, bytes, sizeof(header));

		size_t length = le16toh(header.length);
		size_t slot = le64toh(header.tag) % ECCP_CHANNEL_DEPTH;
		struct eccp_request *request = channel->slots[slot];

		if (!request || request->record.header.tag != header.tag || length > size ||
		    length < ECCP_RECORD_ALIGN || length > ECCP_MAX_COMPLETION_BYTES)
			return false;
		channel->slots[slot] = NULL;
		channel->free_slots[channel->free_count++] = slot;
		memcpy(request->record.bytes, bytes, length);
		hand_back(returned, request, record_status(&header));
		bytes += length;
		size -= length;
	}
	return size == 0;
}

/* Sleeps until completions come. False when the channel has ended. */
static bool receive(struct channel *channel, int fd, struct request_list *returned)
{
	uint8_t bytes[ECCP_MAX_BATCH_BYTES];
	ssize_t size = TEMP_FAILURE_RETRY(read(fd, bytes, sizeof(bytes)));
	int error = size < 0 ? errno : ECONNRESET;

	pthread_mutex_lock(&channel->lock);
	if (size > 0) {
		error = match(channel, bytes, (size_t)size, returned) ? 0 : EPROTO;
		explicit_bzero(bytes, (size_t)size);
	}
	if (error) {
		note_trouble(channel, error);
		disconnect(channel, returned);
	} else {
		channel->trouble = 0;
		flush(channel, returned);
	}
	pthread_mutex_unlock(&channel->lock);
	return !error;
}

static void *read_completions(void *argument)
{
	struct channel *channel = argument;
	bool connected = true;

	pthread_setname_np(pthread_self(), "eccp");
	pthread_mutex_lock(&channel->lock);
	int fd = channel->fd;
	pthread_mutex_unlock(&channel->lock);

	while (connected) {
		struct request_list returned = TAILQ_HEAD_INITIALIZER(returned);

		connected = receive(channel, fd, &returned);
		channel->on_return(&returned);
	}
	return NULL;
}

/* Returns an errno value. The thread inherits a full mask, so it takes no signal. */
static int start_thread(struct channel *channel)
{
	sigset_t all;
	sigset_t previous;
	pthread_t thread;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &previous);
	int error = pthread_create(&thread, NULL, read_completions, channel);
	pthread_sigmask(SIG_SETMASK, &previous, NULL);

	return error ? error : pthread_detach(thread);
}

static bool connect_channel(struct channel *channel)
{
	if (channel->transport.fd < 0)
		return false;

	int fd = transport_new_channel(&channel->transport);
	int error = fd < 0 ? -fd : start_thread(channel);

	if (error) {
		if (fd >= 0)
			close(fd);
		note_trouble(channel, error);
		return false;
	}
	channel->fd = fd;
	return true;
}

void channel_send(struct channel *channel, struct request_list *requests)
{
	pthread_mutex_lock(&channel->lock);
	TAILQ_CONCAT(&channel->backlog, requests, link);
	if (channel->fd >= 0 || connect_channel(channel))
		flush(channel, requests);
	else
		hand_back_backlog(channel, requests, ECCP_ERR_NO_CARD);
	pthread_mutex_unlock(&channel->lock);
}

void channel_open(struct channel *channel, const char *path,
		  void (*on_return)(struct request_list *requests))
{
	pthread_mutex_init(&channel->lock, NULL);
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

	disconnect(channel, &inherited);
	while ((request = request_list_take(&inherited)))
		request_wipe(request);
	pthread_mutex_unlock(&channel->lock);
}
