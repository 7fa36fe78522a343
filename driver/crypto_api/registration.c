// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * An algorithm is registered when the first card with its curve has passed its
 * test. It stays until the module goes, because transforms may outlive any card.
 */

#include "crypto_api/crypto_api.h"

static const struct eccp_family *const eccp_families[] = { &eccp_ecdsa_family, &eccp_ecdh_family };

static DEFINE_MUTEX(eccp_registration_lock);
static unsigned long eccp_registered[ARRAY_SIZE(eccp_families)];

static void eccp_register_family(const struct eccp_device *edev, const struct eccp_family *family,
				 unsigned long *registered)
{
	size_t i;
	int err;

	for (i = 0; i < family->count; i++) {
		if (test_bit(i, registered) ||
		    !eccp_has_curve(&edev->description, family->curve(i)))
			continue;
		/* The card is still of use without this one: FIPS mode refuses P-192, say. */
		err = family->add(i);
		if (err)
			pci_warn(edev->pdev, "cannot register an algorithm for %s: %pe\n",
				 family->curve(i)->name, ERR_PTR(err));
		else
			__set_bit(i, registered);
	}
}

void eccp_crypto_register(const struct eccp_device *edev)
{
	size_t i;

	mutex_lock(&eccp_registration_lock);
	for (i = 0; i < ARRAY_SIZE(eccp_families); i++)
		eccp_register_family(edev, eccp_families[i], &eccp_registered[i]);
	mutex_unlock(&eccp_registration_lock);
}

void eccp_crypto_unregister(void)
{
	size_t i, index;

	for (i = 0; i < ARRAY_SIZE(eccp_families); i++)
		for_each_set_bit(index, &eccp_registered[i], BITS_PER_LONG)
			eccp_families[i]->remove(index);
}
