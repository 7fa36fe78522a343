/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Prints as JSON the operations a second of Intel's crypto_mb on one core, eight to a call. On a
 * CPU that cannot run the library, there are no rates.
 */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include <crypto_mb/cpu_features.h>
#include <crypto_mb/version.h>

#include "families.h"

static bool runs_here(void)
{
	static const enum MBX_ALGO needed[] = {
		MBX_ALGO_EC_NIST_P256, MBX_ALGO_EC_NIST_P384, MBX_ALGO_EC_NIST_P521, MBX_ALGO_X25519,
		MBX_ALGO_ED25519, MBX_ALGO_RSA_2K, MBX_ALGO_RSA_3K, MBX_ALGO_RSA_4K,
	};

	for (size_t i = 0; i < sizeof(needed) / sizeof(*needed); i++)
		if (!mbx_get_algo_info(needed[i]))
			return false;
	return true;
}

int main(void)
{
	const mbxVersion *version = mbx_getversion();

	printf("{\"version\": \"crypto_mb %d.%d.%d\", \"rates\": {", version->major, version->minor,
	       version->patch);
	if (runs_here()) {
		measure_curves();
		measure_ed25519();
		measure_rsa();
	}
	puts("}}");
	return EXIT_SUCCESS;
}
