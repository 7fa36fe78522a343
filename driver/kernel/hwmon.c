// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The card's temperature and supplies, under /sys/class/hwmon. */

#include <linux/hwmon.h>

#include "kernel/adapter.h"

/* How a supply sags under load can give a key away, so only root reads one. */
static umode_t eccp_hwmon_is_visible(const void *data, enum hwmon_sensor_types type, u32 attr,
				     int channel)
{
	return type == hwmon_in && attr == hwmon_in_input ? 0400 : 0444;
}

static int eccp_hwmon_temperature(const struct eccp_sensors_record *sensors, u32 attr, long *value)
{
	u32 flags = le32_to_cpu(sensors->flags);

	switch (attr) {
	case hwmon_temp_input:
		*value = (s32)le32_to_cpu(sensors->temperature);
		return flags & ECCP_SENSORS_HAS_TEMPERATURE ? 0 : -ENODATA;
	case hwmon_temp_max:
		*value = le32_to_cpu(sensors->shed_from);
		return 0;
	case hwmon_temp_max_hyst:
		*value = le32_to_cpu(sensors->resume_below);
		return 0;
	case hwmon_temp_crit:
		*value = le32_to_cpu(sensors->limit);
		return 0;
	case hwmon_temp_max_alarm:
		*value = !!(flags & ECCP_SENSORS_SHEDDING);
		return 0;
	default:
		return -EOPNOTSUPP;
	}
}

static int eccp_hwmon_read(struct device *dev, enum hwmon_sensor_types type, u32 attr, int channel,
			   long *value)
{
	struct eccp_sensors_record sensors;
	int err;

	err = eccp_device_read_sensors(dev_get_drvdata(dev), type == hwmon_in, &sensors);
	if (err)
		return err;
	if (type == hwmon_temp)
		return eccp_hwmon_temperature(&sensors, attr, value);
	*value = le32_to_cpu(sensors.supplies[channel]);
	return le32_to_cpu(sensors.flags) & ECCP_SENSORS_HAS_SUPPLIES ? 0 : -ENODATA;
}

static int eccp_hwmon_read_label(struct device *dev, enum hwmon_sensor_types type, u32 attr,
				 int channel, const char **label)
{
	static const char *const supplies[ECCP_RECORD_SUPPLIES] = {
		[ECCP_RECORD_VCCINT] = "vccint",
		[ECCP_RECORD_VCCAUX] = "vccaux",
		[ECCP_RECORD_VCCBRAM] = "vccbram",
	};

	*label = type == hwmon_in ? supplies[channel] : "junction";
	return 0;
}

static const struct hwmon_ops eccp_hwmon_ops = {
	.is_visible = eccp_hwmon_is_visible,
	.read = eccp_hwmon_read,
	.read_string = eccp_hwmon_read_label,
};

static const struct hwmon_channel_info *eccp_hwmon_channels[] = {
	HWMON_CHANNEL_INFO(temp, HWMON_T_INPUT | HWMON_T_LABEL | HWMON_T_MAX | HWMON_T_MAX_HYST |
				 HWMON_T_MAX_ALARM | HWMON_T_CRIT),
	HWMON_CHANNEL_INFO(in, HWMON_I_INPUT | HWMON_I_LABEL, HWMON_I_INPUT | HWMON_I_LABEL,
			   HWMON_I_INPUT | HWMON_I_LABEL),
	NULL
};

static const struct hwmon_chip_info eccp_hwmon_chip = {
	.ops = &eccp_hwmon_ops,
	.info = eccp_hwmon_channels,
};

/* A card works without its sensors' files. */
void eccp_hwmon_add(struct eccp_adapter *adapter)
{
	struct pci_dev *pdev = adapter->bus.pdev;

	if (!IS_REACHABLE(CONFIG_HWMON))
		return;
	adapter->hwmon = hwmon_device_register_with_info(&pdev->dev, KBUILD_MODNAME, &adapter->dev,
							 &eccp_hwmon_chip, NULL);
	if (IS_ERR(adapter->hwmon))
		pci_warn(pdev, "cannot register with hwmon: %pe\n", adapter->hwmon);
}

void eccp_hwmon_remove(struct eccp_adapter *adapter)
{
	if (IS_REACHABLE(CONFIG_HWMON) && !IS_ERR(adapter->hwmon))
		hwmon_device_unregister(adapter->hwmon);
}
