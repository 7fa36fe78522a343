/* SPDX-License-Identifier: BSD-2-Clause */
#include <stdlib.h>
#include <string.h>

#include "failure.h"
#include "key_file.h"
#include "passphrase.h"
#include "private_key.h"
#include "rsa_key.h"
#include "wrapped_key.h"

static void require_card_takes(const struct key *key, const char *path)
{
	struct eccp_key *converted = NULL;

	if (rsa_is_pss_only(key->rsa))
		fail("%s: an RSA-PSS key cannot be wrapped: the card could not limit it to PSS, and "
		     "its certificates would no longer match",
		     path);

	int status = key_to_libeccp(key, &converted);

	eccp_key_free(converted);
	if (status == ECCP_ERR_RSA_SHAPE)
		fail("%s: this %s key cannot be wrapped: %s", path, key_kind(key),
		     eccp_strerror(status));
}

int run_wrap(const struct arguments *arguments)
{
	const char *path = arguments->option[OPTION_KEY];
	const char *passphrase = passphrase_from_options(arguments);
	const struct key *key = key_file_read_private(path, passphrase);
	unsigned int uses = uses_from_options(arguments, key->curve);
	struct blob blob;

	if (key->wrapped)
		fail("%s: is wrapped already; `eccp rewrap` moves it to a new wrapping key", path);
	if (key->rsa)
		require_card_takes(key, path);

	struct output *output = output_plan(arguments->option[OPTION_OUT], OUTPUT_PRIVATE_KEY);

	require_wrapping_on(key->curve);
	key_must_succeed(key, path, key_wrap(key, uses, &blob));

	struct key wrapped = blob_key(&blob);
	/* libeccp has tried an RSA key itself. */
	const char *trouble = key->rsa ? NULL : wrapped_key_try_new(&wrapped);

	if (trouble)
		fail("%s: %s", path, trouble);
	output_write_bio(output, blob_pem(&blob));
	output_commit(output);
	if (strcmp(path, "-") != 0)
		complain("%s still holds the plain key, and only its first key was wrapped; save any "
			 "other key or certificate in it, back up the wrapping key's file, and then "
			 "remove it and its copies",
			 path);
	return EXIT_SUCCESS;
}
