/* SPDX-License-Identifier: BSD-2-Clause */
#include <stdlib.h>

#include "key_file.h"
#include "output.h"
#include "passphrase.h"
#include "scheme.h"

int run_sign(const struct arguments *arguments)
{
	struct signing signing = {
		.arguments = arguments,
		.key_name = arguments->option[OPTION_KEY],
		.message = message_open(arguments),
	};

	signing.key = key_file_read_private(signing.key_name, passphrase_from_options(arguments));

	struct output *output = output_plan(arguments->option[OPTION_OUT], OUTPUT_PUBLIC);

	scheme_for(&signing, ECCP_OP_SIGN)->sign(&signing);
	output_write(output, signing.signature.bytes, signing.signature.size);
	output_commit(output);
	return EXIT_SUCCESS;
}
