// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

#include "core/sensors.h"

#define ECCP_MILLI 1000
/* A card that hovers around its threshold is in one spell, until it has stopped for this long. */
#define ECCP_QUIET_CHECKS 60

static u32 eccp_share_of(u32 span, u32 reading)
{
	return (u32)((u64)span * reading >> ECCP_READING_BITS);
}

static __le32 eccp_get_threshold(struct eccp_reading *card, u32 reg)
{
	return cpu_to_le32(ECCP_MILLI * eccp_get32(card, reg));
}

/* Returns whether every one has been converted. */
static bool eccp_get_supplies(struct eccp_reading *card, struct eccp_sensors_record *sensors)
{
	static const u32 regs[ECCP_RECORD_SUPPLIES] = {
		[ECCP_RECORD_VCCINT] = ECCP_REG_SENSOR_VCCINT,
		[ECCP_RECORD_VCCAUX] = ECCP_REG_SENSOR_VCCAUX,
		[ECCP_RECORD_VCCBRAM] = ECCP_REG_SENSOR_VCCBRAM,
	};
	bool converted = true;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(regs); i++) {
		u32 reading = eccp_get32(card, regs[i]);

		sensors->supplies[i] = cpu_to_le32(eccp_share_of(ECCP_SUPPLY_SPAN_MV, reading));
		converted = converted && reading;
	}
	return converted;
}

int eccp_sensors_read(struct eccp_bus *bus, bool with_supplies, struct eccp_sensors_record *sensors)
{
	struct eccp_reading card = { bus, 0 };
	u32 reading = eccp_get32(&card, ECCP_REG_SENSOR_TEMPERATURE);
	u32 flags = eccp_get32(&card, ECCP_REG_SENSOR_SHEDDING) ? ECCP_SENSORS_SHEDDING : 0;

	*sensors = (struct eccp_sensors_record){
		.limit = eccp_get_threshold(&card, ECCP_REG_SENSOR_LIMIT_CELSIUS),
		.shed_from = eccp_get_threshold(&card, ECCP_REG_SENSOR_SHED_CELSIUS),
		.resume_below = eccp_get_threshold(&card, ECCP_REG_SENSOR_RESUME_CELSIUS),
		.sheddings = cpu_to_le32(eccp_get32(&card, ECCP_REG_SENSOR_SHEDDINGS)),
	};
	if (reading) {
		u32 span = eccp_get32(&card, ECCP_REG_SENSOR_TEMPERATURE_SPAN);
		u32 offset = eccp_get32(&card, ECCP_REG_SENSOR_TEMPERATURE_OFFSET);

		sensors->temperature = cpu_to_le32(eccp_share_of(span, reading) - offset);
		flags |= ECCP_SENSORS_HAS_TEMPERATURE;
	}
	if (with_supplies && eccp_get_supplies(&card, sensors))
		flags |= ECCP_SENSORS_HAS_SUPPLIES;
	sensors->flags = cpu_to_le32(flags);
	return card.err;
}

void eccp_heat_log_init(struct eccp_heat_log *log, struct eccp_bus *bus)
{
	u32 begun = eccp_read32(bus, ECCP_REG_SENSOR_SHEDDINGS);
	u32 under_way = eccp_read32(bus, ECCP_REG_SENSOR_SHEDDING);

	*log = (struct eccp_heat_log){ .sheddings = begun - min(begun, under_way) };
}

void eccp_heat_check(struct eccp_heat_log *log, struct eccp_bus *bus)
{
	u32 sheddings = eccp_read32(bus, ECCP_REG_SENSOR_SHEDDINGS);

	if (sheddings == ECCP_REG_GONE)
		return;
	if (sheddings > log->sheddings) { /* a power cycle lowers it */
		if (!log->quiet_checks_left)
			eccp_warn(bus, "too hot: shedding load from %u C, until below %u C\n",
				  eccp_read32(bus, ECCP_REG_SENSOR_SHED_CELSIUS),
				  eccp_read32(bus, ECCP_REG_SENSOR_RESUME_CELSIUS));
		log->quiet_checks_left = ECCP_QUIET_CHECKS;
	} else if (log->quiet_checks_left && !eccp_read32(bus, ECCP_REG_SENSOR_SHEDDING)) {
		log->quiet_checks_left--;
	}
	log->sheddings = sheddings;
}
