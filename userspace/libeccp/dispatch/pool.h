/* SPDX-License-Identifier: BSD-2-Clause */
/* The process's ports. Queues borrow them, and share the first when they have run out. */
#ifndef POOL_H
#define POOL_H

#include "port.h"

/*
 * Lends a port, `preferred` if that is free. If `shared` is set, the port has other holders or
 * tasks, and the caller must have it served. NULL without memory.
 */
struct port *pool_borrow(struct port *preferred, bool *shared);

/* Lends the first port, which the caller must have served. NULL without memory. */
struct port *pool_share(void);

/* If the port still has tasks, it must be served. */
void pool_return(struct port *port);

/* For the service thread, which may have finished the last task of a port that was returned. */
void pool_reclaim(struct port *port);

/* NULL past the last port. Ports are only ever added. */
struct port *pool_port(size_t index);

/* Closes the channels of spare ports that nobody has used since the last call. */
void pool_trim(void);

/* Whether any port has been used since the last trim, or has channels to watch or trim. */
bool pool_is_busy(void);

#endif
