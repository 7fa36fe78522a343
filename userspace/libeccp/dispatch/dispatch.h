/* SPDX-License-Identifier: BSD-2-Clause */
/* Sees a job through its round trips to the cards, and decides whether software takes over. */
#ifndef DISPATCH_H
#define DISPATCH_H

#include "port.h"
#include "task.h"

/*
 * Takes the transfers of tasks whose job, placement and on_finished are set, and which the
 * port's load already counts. Each gets its on_finished() once, perhaps before this returns.
 */
void dispatch_start(struct port *port, struct transfer_list *transfers);

#endif
