// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * An algorithm is registered when the first card with its curve has passed its
 * test. It stays until the module goes, because transforms may outlive any card.
 */

#include "crypto_api/crypto_api.h"

static const struct eccp_alg_set *const eccp_alg_sets[] = { &eccp_ecdsa_set, &eccp_ecdh_set };

static DEFINE_MUTEX(eccp_registration_lock);
static unsigned long eccp_registered[ARRAY_SIZE(eccp_alg_sets)];

static void eccp_register_set(const struct eccp_adapter *adapter,
			      const struct eccp_alg_set *set, unsigned long *registered)
{
	size_t i;
	int err;

	for (i = 0; i < set->count; i++) {
		if (test_bit(i, registered) ||
		    !eccp_has_curve(&adapter->dev.description, set->curve(i)))
			continue;
		/* The card is still of use without this one: FIPS mode refuses P-192, say. */
		err = set->add(i);
		if (err)
			pci_warn(adapter->bus.pdev, "cannot register an algorithm for %s: %pe\n",
				 set->curve(i)->name, ERR_PTR(err));
		else
			__set_bit(i, registered);
	}
}

void eccp_crypto_register(const struct eccp_adapter *adapter)
{
	size_t i;

	mutex_lock(&eccp_registration_lock);
	for (i = 0; i < ARRAY_SIZE(eccp_alg_sets); i++)
		eccp_register_set(adapter, eccp_alg_sets[i], &eccp_registered[i]);
	mutex_unlock(&eccp_registration_lock);
}

void eccp_crypto_unregister(void)
{
	size_t i, index;

	for (i = 0; i < ARRAY_SIZE(eccp_alg_sets); i++)
		for_each_set_bit(index, &eccp_registered[i], BITS_PER_LONG)
			eccp_alg_sets[i]->remove(index);
}
