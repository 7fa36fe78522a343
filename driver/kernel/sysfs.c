// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The files under /sys/class/misc/eccpN. */

#include <linux/sysfs.h>

#include "core/curve.h"
#include "kernel/adapter.h"

/* One little-endian number of a description or of the counters. */
struct eccp_attribute {
	struct device_attribute attr;
	size_t offset;
};

#define ECCP_ATTRIBUTE(file, show, record, member)			\
	(&((struct eccp_attribute[]){ {					\
		.attr = __ATTR(file, 0444, show, NULL),			\
		.offset = offsetof(struct record, member),		\
	} })->attr.attr)
#define ECCP_PROPERTY(file, member) \
	ECCP_ATTRIBUTE(file, property_show, eccp_description_record, member)
#define ECCP_COUNTER(file, member) ECCP_ATTRIBUTE(file, counter_show, eccp_counters_record, member)
#define ECCP_COMPLETED(symbol, file, ...) ECCP_COUNTER(file, completed[ECCP_RECORD_OP_##symbol]),

static struct eccp_adapter *eccp_adapter_of(struct device *dev)
{
	struct miscdevice *misc = dev_get_drvdata(dev);

	return container_of(misc, struct eccp_adapter, misc);
}

static struct eccp_device *eccp_device_of(struct device *dev)
{
	return &eccp_adapter_of(dev)->dev;
}

static const void *eccp_member(const void *record, struct device_attribute *attr)
{
	return record + container_of(attr, struct eccp_attribute, attr)->offset;
}

static ssize_t property_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	const struct eccp_description_record *description = &eccp_device_of(dev)->description;

	return sysfs_emit(buf, "%u\n", le32_to_cpup(eccp_member(description, attr)));
}

static ssize_t counter_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	struct eccp_counters_record counters;
	int err;

	err = eccp_device_read_counters(eccp_device_of(dev), &counters);
	if (err)
		return err;
	return sysfs_emit(buf, "%llu\n", le64_to_cpup(eccp_member(&counters, attr)));
}

static ssize_t pending_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%u\n", eccp_device_pending(eccp_device_of(dev)));
}
static DEVICE_ATTR_RO(pending);

static ssize_t curves_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	const struct eccp_adapter *adapter = eccp_adapter_of(dev);
	int length = 0;
	size_t i;

	for (i = 0; i < ECCP_CURVE_COUNT; i++)
		if (eccp_has_curve(&adapter->dev.description, &eccp_curves[i]))
			length += sysfs_emit_at(buf, length, "%s%s", length ? " " : "",
						eccp_curves[i].name);
	return length + sysfs_emit_at(buf, length, "\n");
}
static DEVICE_ATTR_RO(curves);

static ssize_t rsa_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	u64 algorithms = le64_to_cpu(eccp_device_of(dev)->description.curves);
	int length = 0;
	size_t i;

	for (i = 0; i < ECCP_RSA_SIZE_COUNT; i++)
		if (algorithms & BIT_ULL(eccp_rsa_sizes[i].id))
			length += sysfs_emit_at(buf, length, "%s%s", length ? " " : "",
						eccp_rsa_sizes[i].name);
	return length + sysfs_emit_at(buf, length, "\n");
}
static DEVICE_ATTR_RO(rsa);

static ssize_t state_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	static const char *const names[] = {
		[ECCP_STATE_REMOVED] = "removed",
		[ECCP_STATE_STARTING] = "starting",
		[ECCP_STATE_RUNNING] = "running",
		[ECCP_STATE_SUSPENDED] = "suspended",
		[ECCP_STATE_FAILED] = "failed",
	};

	return sysfs_emit(buf, "%s\n", names[READ_ONCE(eccp_device_of(dev)->state)]);
}
static DEVICE_ATTR_RO(state);

static ssize_t resets_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%u\n", READ_ONCE(eccp_device_of(dev)->resets));
}
static DEVICE_ATTR_RO(resets);

static ssize_t checksum_errors_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%llu\n", eccp_device_checksum_errors(eccp_device_of(dev)));
}
static DEVICE_ATTR_RO(checksum_errors);

static ssize_t reset_store(struct device *dev, struct device_attribute *attr, const char *buf,
			   size_t count)
{
	if (!sysfs_streq(buf, "1"))
		return -EINVAL;
	return eccp_service_reset(eccp_adapter_of(dev)) ?: count;
}
static DEVICE_ATTR_WO(reset);

static struct attribute *eccp_card_attrs[] = {
	&dev_attr_state.attr,
	&dev_attr_reset.attr,
	&dev_attr_resets.attr,
	&dev_attr_checksum_errors.attr,
	&dev_attr_pending.attr,
	&dev_attr_curves.attr,
	&dev_attr_rsa.attr,
	ECCP_PROPERTY(contract_version, contract_version),
	ECCP_PROPERTY(cores, cores),
	ECCP_PROPERTY(contexts, contexts),
	ECCP_PROPERTY(queues, queues),
	ECCP_PROPERTY(clock_hz, clock_hz),
	NULL
};

static struct attribute *eccp_counter_attrs[] = {
	ECCP_FOR_EACH_OPERATION(ECCP_COMPLETED)
	ECCP_COMPLETED(WRAP, wrap)
	ECCP_COMPLETED(REWRAP, rewrap)
	ECCP_COMPLETED(HASH, hash)
	ECCP_COMPLETED(RANDOM, random)
	ECCP_COUNTER(refused, refused),
	ECCP_COUNTER(faults, faults),
	ECCP_COUNTER(corrupted, corrupted),
	ECCP_COUNTER(busy_cycles, busy_cycles),
	ECCP_COUNTER(products, products),
	ECCP_COUNTER(additions, additions),
	ECCP_COUNTER(stall_empty, stall_empty),
	ECCP_COUNTER(stall_port, stall_port),
	ECCP_COUNTER(stall_adder, stall_adder),
	ECCP_COUNTER(stall_latency, stall_latency),
	NULL
};

static const struct attribute_group eccp_card_group = {
	.attrs = eccp_card_attrs,
};

static const struct attribute_group eccp_counter_group = {
	.name = "counters",
	.attrs = eccp_counter_attrs,
};

const struct attribute_group *eccp_sysfs_groups[] = {
	&eccp_card_group,
	&eccp_counter_group,
	NULL
};
