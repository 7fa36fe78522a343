/* SPDX-License-Identifier: BSD-2-Clause */
#include <stdlib.h>

#include "cards.h"
#include "failure.h"
#include "key_file.h"
#include "output.h"
#include "passphrase.h"
#include "private_key.h"

int run_derive(const struct arguments *arguments)
{
	const char *passphrase = passphrase_from_options(arguments);
	const char *key_path = arguments->option[OPTION_KEY];
	const struct key *key = key_file_read_private(key_path, passphrase);
	const struct key *peer = key_file_read_public(arguments->option[OPTION_PEER], passphrase);
	struct output *output = output_plan(arguments->option[OPTION_OUT], OUTPUT_SECRET);
	struct value *secret = allocate_secret(sizeof(*secret));

	curve_require(key->curve, ECCP_OP_ECDH);
	/* OpenSSL takes parameters that are nearly a known curve's for that curve. */
	if (peer->explicit_parameters)
		fail("the peer's key has explicit parameters; it must name its curve (RFC 5480)");
	if (peer->curve != key->curve)
		fail("the key is on the curve %s, but the peer's is on %s",
		     key_kind(key), key_kind(peer));

	const struct eccp_key *on_card = key_on_card(key, key_path, ECCP_OP_ECDH);
	const struct value *point = &peer->public_key;

	key_must_succeed(key, key_path,
			 eccp_key_ecdh(on_card, point->bytes, point->size, secret->bytes,
				       value_room(secret)));
	output_write(output, secret->bytes, secret->size);
	output_commit(output);
	return EXIT_SUCCESS;
}
