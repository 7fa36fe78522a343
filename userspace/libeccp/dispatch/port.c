/* SPDX-License-Identifier: BSD-2-Clause */
#include "port.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <time.h>

#include <eccp.h>

#include "cards.h"

#define NAP_MS 1

/* With this many out, a request waits far longer for the card than it does for a batch to gather. */
#define DEEP_LOAD 128
#define GATHER_NS 50000
#define SMALL_BATCH_DIVISOR 8

struct port *port_new(size_t index)
{
	struct port *port = calloc(1, sizeof(*port) + eccp_card_count() * sizeof(struct channel));

	if (!port)
		return NULL;
	port->index = index;
	pthread_mutex_init(&port->lock, NULL);
	for (size_t card = 0; card < eccp_card_count(); card++)
		channel_init(&port->channels[card], cards_link(card));
	return port;
}

bool port_connect(struct port *port)
{
	FOR_EACH_CHANNEL(channel, port) {
		int error = channel_connect(channel);

		if (error == EMFILE || error == ENFILE || error == ENOMEM || error == EAGAIN ||
		    error == EPERM || error == CHANNEL_SANDBOXED)
			return false;
	}
	return true;
}

void port_close(struct port *port)
{
	FOR_EACH_CHANNEL(channel, port)
		channel_close(channel);
}

static void set_poller(struct port *port, struct descriptor poller)
{
	if (port->poller.serial == poller.serial)
		return;
	port->poller = poller;
	FOR_EACH_CHANNEL(channel, port)
		channel_set_poller(channel, poller);
}

void port_set_poller(struct port *port, struct descriptor poller)
{
	pthread_mutex_lock(&port->lock);
	if (!port->served)
		set_poller(port, poller);
	pthread_mutex_unlock(&port->lock);
}

void port_drop_poller(struct port *port, struct descriptor poller)
{
	pthread_mutex_lock(&port->lock);
	if (port->poller.serial == poller.serial)
		set_poller(port, (struct descriptor){ 0 });
	pthread_mutex_unlock(&port->lock);
}

/* Returns whether the holder may read. */
static bool set_reading(struct port *port, bool reading)
{
	pthread_mutex_lock(&port->lock);
	reading = port->reading = reading && !port->served;
	pthread_mutex_unlock(&port->lock);
	return reading;
}

/* Unless it has seen which channels are ready, it leaves them all to be tried. */
static void await_completion(struct pollfd *watches, size_t count, int timeout_ms)
{
	/* Another thread may connect a channel at any time, and send on it. */
	for (size_t i = 0; i < count; i++)
		if (watches[i].fd < 0)
			timeout_ms = NAP_MS;

	int ready = poll(watches, count, timeout_ms);

	/* A process that may open no file may not poll one either. */
	if (ready < 0 && errno == EINVAL)
		poll(NULL, 0, NAP_MS);
	for (size_t i = 0; ready > 0 && i < count; i++)
		if (!watches[i].revents)
			watches[i].fd = -1;
}

/* A reader that keeps up with the card would make its system calls for each few completions. */
static void let_completions_gather(const struct port *port)
{
	size_t load = port->load;

	if (load >= DEEP_LOAD && port->last_batch < load / SMALL_BATCH_DIVISOR)
		nanosleep(&(struct timespec){ 0, GATHER_NS }, NULL);
}

static void wait_and_read(struct port *port, int timeout_ms)
{
	struct pollfd watches[MAX_CARDS];
	size_t count = eccp_card_count();

	let_completions_gather(port);
	for (size_t i = 0; i < count; i++)
		watches[i] = (struct pollfd){ channel_descriptor(&port->channels[i]), POLLIN, 0 };
	await_completion(watches, count, timeout_ms);
	port->last_batch = 0;
	for (size_t i = 0; i < count; i++)
		if (watches[i].fd >= 0)
			port->last_batch += channel_receive(&port->channels[i]);
}

void port_read(struct port *port, int timeout_ms)
{
	if (!timeout_ms) {
		FOR_EACH_CHANNEL(channel, port)
			channel_receive(channel);
	} else if (set_reading(port, true)) {
		wait_and_read(port, timeout_ms);
		set_reading(port, false);
	}
}

void port_serve(struct port *port, struct descriptor poller)
{
	pthread_mutex_lock(&port->lock);
	port->served = true;
	if (!port->reading)
		set_poller(port, poller);
	pthread_mutex_unlock(&port->lock);
}

bool port_has_work(struct port *port)
{
	if (port->load)
		return true;
	FOR_EACH_CHANNEL(channel, port)
		if (port->served && channel_is_probing(channel))
			return true;
	return false;
}

bool port_retire(struct port *port)
{
	if (port_has_work(port))
		return false;
	if (!port->served)
		return true;
	pthread_mutex_lock(&port->lock);
	port->served = false;
	set_poller(port, (struct descriptor){ 0 });
	pthread_mutex_unlock(&port->lock);
	return true;
}

void port_after_fork_in_child(struct port *port)
{
	FOR_EACH_CHANNEL(channel, port)
		channel_after_fork_in_child(channel);
	pthread_mutex_init(&port->lock, NULL);
	port->poller = (struct descriptor){ 0 };
	port->load = port->holders = 0;
	port->served = port->reading = port->is_connected = false;
}
