/* SPDX-License-Identifier: BSD-2-Clause */
#include <stdlib.h>

#include "cards.h"
#include "failure.h"
#include "key_file.h"
#include "output.h"
#include "passphrase.h"

int run_derive(const struct arguments *arguments)
{
	const char *passphrase = passphrase_from_options(arguments);
	const struct key *key = key_file_read_private(arguments->option[OPTION_KEY], passphrase);
	const struct key *peer = key_file_read_public(arguments->option[OPTION_PEER], passphrase);
	struct output *output = output_plan(arguments->option[OPTION_OUT], OUTPUT_SECRET);
	struct value *secret = allocate_secret(sizeof(*secret));

	/* OpenSSL takes parameters that are nearly a known curve's for that curve. */
	if (peer->explicit_parameters)
		fail("the peer's key has explicit parameters; it must name its curve (RFC 5480)");
	if (peer->curve != key->curve)
		fail("the key is on the curve %s, but the peer's is on %s",
		     eccp_curve_name(key->curve), eccp_curve_name(peer->curve));
	cards_require(key->curve, ECCP_OP_ECDH);
	must_succeed(eccp_ecdh(key->curve, key->private_key.bytes, key->private_key.size,
			       peer->public_key.bytes, peer->public_key.size, secret->bytes,
			       value_room(secret)));
	output_write(output, secret->bytes, secret->size);
	output_commit(output);
	return EXIT_SUCCESS;
}
