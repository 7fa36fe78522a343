/* SPDX-License-Identifier: BSD-2-Clause */
#include <stdlib.h>
#include <string.h>

#include "client.h"

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		scenario *run;
	} scenarios[] = {
		{ "crowd", crowd },	    { "abandon", abandon },	{ "unpausable", unpausable },
		{ "forks", forks },	    { "many_keys", many_keys }, { "contexts", contexts },
		{ "odd_calls", odd_calls }, { "batch", batch },	{ "x25519", x25519 },
		{ "threads", threads },	    { "inherited_context", inherited_context },
		{ "key_checks", key_checks }, { "own_library", own_library },
		{ "key_stream", key_stream }, { "restarts", restarts },
		{ "new_keys", new_keys }, { "wrapped", wrapped },
		{ "public_key", print_public_key }, { "wrapped_signer", wrapped_signer },
		{ "ed25519", ed25519 }, { "rsa", rsa }, { "rsa_providers", rsa_providers },
	};

	setvbuf(stdout, NULL, _IOLBF, 0);
	CHECK(OPENSSL_init_crypto(OPENSSL_INIT_LOAD_CONFIG, NULL));
	for (size_t i = 0; argc > 1 && i < sizeof(scenarios) / sizeof(scenarios[0]); i++) {
		if (strcmp(argv[1], scenarios[i].name) == 0) {
			scenarios[i].run(argv + 2);
			return EXIT_SUCCESS;
		}
	}
	fail("the scenario is known", __FILE__, __LINE__);
}
