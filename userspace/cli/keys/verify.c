/* SPDX-License-Identifier: BSD-2-Clause */
#include <stdio.h>
#include <stdlib.h>

#include "failure.h"
#include "key_file.h"
#include "passphrase.h"
#include "scheme.h"

int run_verify(const struct arguments *arguments)
{
	struct signing signing = {
		.arguments = arguments,
		.key_name = arguments->option[OPTION_KEY],
		.message = message_open(arguments),
	};
	struct input signature_file = input_open(arguments->option[OPTION_SIGNATURE]);
	struct signature *signature = &signing.signature;

	signing.key = key_file_read_public(signing.key_name, passphrase_from_options(arguments));
	signature->name = signature_file.name;
	signature->size = input_read(&signature_file, signature->bytes, sizeof(signature->bytes));
	if (!scheme_for(&signing, ECCP_OP_VERIFY)->verify(&signing))
		return EXIT_WRONG;
	puts("Verified OK");
	return EXIT_SUCCESS;
}
