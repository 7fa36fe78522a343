/* SPDX-License-Identifier: BSD-2-Clause */
#include <stdio.h>
#include <stdlib.h>

#include "cards.h"
#include "failure.h"
#include "key_file.h"
#include "message.h"
#include "passphrase.h"

int run_verify(const struct arguments *arguments)
{
	struct message message = message_open(arguments);
	struct input signature_file = input_open(arguments->option[OPTION_SIGNATURE]);
	const struct key *key = key_file_read_public(arguments->option[OPTION_KEY],
						     passphrase_from_options(arguments));
	struct value der;
	struct value signature;

	/* A file that fills the buffer is longer than any signature, and fails as malformed. */
	der.size = input_read(&signature_file, der.bytes, sizeof(der.bytes));
	cards_require(key->curve, ECCP_OP_VERIFY);

	struct value digest = message_digest(&message);

	if (!signature_from_der(key->curve, &der, &signature)) {
		complain("%s: the signature is not valid: it is not a %s signature in strict DER",
			 signature_file.name, eccp_curve_name(key->curve));
		return EXIT_WRONG;
	}

	int status = eccp_verify(key->curve, key->public_key.bytes, key->public_key.size,
				 digest.bytes, digest.size, signature.bytes, signature.size);

	if (status == ECCP_ERR_BAD_SIGNATURE) {
		complain("%s: the signature is not valid for this file, key and hash",
			 message.input.name);
		return EXIT_WRONG;
	}
	must_succeed(status);
	puts("Verified OK");
	return EXIT_SUCCESS;
}
