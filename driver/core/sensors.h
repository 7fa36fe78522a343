/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The card's temperature and supplies. It sheds load by itself, and the driver only reports it. */
#ifndef ECCP_SENSORS_H
#define ECCP_SENSORS_H

#include "core/card.h"

/* It starts as zeros. */
struct eccp_heat_log {
	u32 sheddings;
	unsigned int quiet_checks_left;
};

/* Fills in all but the header. Returns 0 or -ENODEV. */
int eccp_sensors_read(struct eccp_bus *bus, bool with_supplies,
		      struct eccp_sensors_record *sensors);

/* The card's count outlives a reboot, so spells that are already over get no line. */
void eccp_heat_log_init(struct eccp_heat_log *log, struct eccp_bus *bus);

/* The watchdog's look at the card. It logs one line for each spell of shedding. */
void eccp_heat_check(struct eccp_heat_log *log, struct eccp_bus *bus);

#endif
