/* SPDX-License-Identifier: BSD-2-Clause */
#include "pool.h"

#include <sys/resource.h>

#include <eccp.h>

#include "cards.h"
#include "process/sandbox.h"

#define MAX_PORTS 256
#define WORD_BITS 64

/* The descriptors are the program's, so channels take only one in this many. */
#define DESCRIPTOR_SHARE 16

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct port *ports[MAX_PORTS];
static atomic_size_t port_count;
static size_t port_limit; /* 0 until it is needed */
static rlim_t file_limit; /* known with that */
static size_t connected_count; /* of ports beyond the first */
static uint64_t free_ports[MAX_PORTS / WORD_BITS];

static bool is_free(const struct port *port)
{
	return free_ports[port->index / WORD_BITS] >> port->index % WORD_BITS & 1;
}

static void set_free(const struct port *port, bool free)
{
	if (is_free(port) != free)
		free_ports[port->index / WORD_BITS] ^= UINT64_C(1) << port->index % WORD_BITS;
}

/* The lowest, so that a process with one request at a time keeps to the first. */
static struct port *find_free(void)
{
	for (size_t word = 0; word < MAX_PORTS / WORD_BITS; word++)
		if (free_ports[word])
			return ports[word * WORD_BITS + (size_t)__builtin_ctzll(free_ports[word])];
	return NULL;
}

static size_t affordable_ports(void)
{
	struct rlimit files;

	if (!eccp_card_count() || sandbox_confines_thread() || getrlimit(RLIMIT_NOFILE, &files) != 0)
		return 1;

	file_limit = files.rlim_cur;

	rlim_t count = 1 + file_limit / DESCRIPTOR_SHARE / eccp_card_count();

	return count < MAX_PORTS ? count : MAX_PORTS;
}

/* Once half of them are in use, the program may need the rest. */
static bool descriptors_are_scarce(void)
{
	if (!port_limit)
		port_limit = affordable_ports();
	return (rlim_t)descriptor_crowding() >= file_limit / 2;
}

static struct port *add_port(void)
{
	if (port_count && (descriptors_are_scarce() || port_count >= port_limit))
		return NULL;
	cards_freeze();

	struct port *port = ports[port_count] = port_new(port_count);

	port_count += port != NULL;
	return port;
}

/* The first port connects as it sends. Another is no use unless it can do as well. */
static bool is_usable(struct port *port)
{
	if (!port->index || port->is_connected)
		return true;
	if (descriptors_are_scarce())
		return false;
	port->is_connected = port_connect(port);
	connected_count += port->is_connected;
	if (!port->is_connected)
		port_close(port);
	return port->is_connected;
}

static void close_spare_ports(bool even_if_used)
{
	for (size_t i = 1; i < port_count; i++) {
		struct port *port = ports[i];

		if (port->is_connected && is_free(port) && (even_if_used || !port->was_used)) {
			port_close(port);
			port->is_connected = false;
			connected_count--;
		}
	}
}

static struct port *lend(struct port *port)
{
	if (port) {
		set_free(port, false);
		port->holders++;
		port->was_used = true;
	}
	return port;
}

struct port *pool_borrow(struct port *preferred, bool *shared)
{
	pthread_mutex_lock(&lock);

	struct port *port = preferred && is_free(preferred) ? preferred : find_free();

	if (!port)
		port = add_port();
	if (port && !is_usable(port)) {
		set_free(port, true);
		port = NULL;
	}
	*shared = !port && port_count && !is_free(ports[0]);
	port = lend(port ? port : ports[0]);
	pthread_mutex_unlock(&lock);
	return port;
}

struct port *pool_share(void)
{
	pthread_mutex_lock(&lock);

	struct port *port = lend(port_count ? ports[0] : add_port());

	pthread_mutex_unlock(&lock);
	return port;
}

static void reclaim(struct port *port)
{
	if (!port->holders && port_retire(port))
		set_free(port, true);
	if (connected_count && descriptors_are_scarce())
		close_spare_ports(true);
}

void pool_return(struct port *port)
{
	pthread_mutex_lock(&lock);
	port->holders--;
	reclaim(port);
	pthread_mutex_unlock(&lock);
}

void pool_reclaim(struct port *port)
{
	pthread_mutex_lock(&lock);
	reclaim(port);
	pthread_mutex_unlock(&lock);
}

struct port *pool_port(size_t index)
{
	return index < port_count ? ports[index] : NULL;
}

void pool_trim(void)
{
	pthread_mutex_lock(&lock);
	close_spare_ports(false);
	for (size_t i = 0; i < port_count; i++)
		ports[i]->was_used = false;
	descriptor_forget_crowding();
	pthread_mutex_unlock(&lock);
}

bool pool_is_busy(void)
{
	bool is_busy = false;

	pthread_mutex_lock(&lock);
	for (size_t i = 0; i < port_count && !is_busy; i++)
		is_busy = ports[i]->was_used || port_has_work(ports[i]) ||
			  (ports[i]->is_connected && is_free(ports[i]));
	pthread_mutex_unlock(&lock);
	return is_busy;
}

static void before_fork(void)
{
	pthread_mutex_lock(&lock);
	for (size_t i = 0; i < port_count; i++)
		FOR_EACH_CHANNEL(channel, ports[i])
			channel_before_fork(channel);
}

static void after_fork_in_parent(void)
{
	for (size_t i = 0; i < port_count; i++)
		FOR_EACH_CHANNEL(channel, ports[i])
			channel_after_fork_in_parent(channel);
	pthread_mutex_unlock(&lock);
}

static void after_fork_in_child(void)
{
	for (size_t i = 0; i < port_count; i++) {
		port_after_fork_in_child(ports[i]);
		set_free(ports[i], true);
	}
	port_limit = connected_count = 0;
	pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void watch_forks(void)
{
	pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}
