/* SPDX-License-Identifier: BSD-2-Clause */
/* eccp rewrap: replaces each wrapped key in a file, and keeps every other byte. */
#include <stdlib.h>
#include <string.h>

#include "failure.h"
#include "input.h"
#include "lock.h"
#include "output.h"
#include "pem_block.h"
#include "wrapped_key.h"

/* One file on its way. The functions below return what is wrong with it, or NULL. */
struct rewriting {
	BIO *result;
	bool changed;
	struct key_ids ids; /* of its new blobs */
};

static void keep(struct rewriting *file, const void *bytes, size_t size)
{
	must(!size || BIO_write(file->result, bytes, (int)size) > 0);
}

static const char *rewrap_blob(struct rewriting *file, const uint8_t *old, size_t old_size,
			       struct blob *blob)
{
	const struct eccp_key *old_key;
	int status = wrapped_key_parse(&old_key, old, old_size);

	*blob = EMPTY_BLOB;
	if (status == ECCP_OK)
		status = eccp_rewrap_key(old, old_size, blob->bytes, &blob->size);
	if (status != ECCP_OK)
		return wrapped_key_trouble(old_key, status);

	struct key key = blob_key(blob);
	struct key_ids old_ids = wrapped_key_ids(old_key);

	file->ids = wrapped_key_ids(key.wrapped);
	if (ids_equal(&file->ids, &old_ids))
		return NULL;
	file->changed = true;
	return wrapped_key_try_new(&key);
}

/* With the line ends of the block that it replaces. */
static void keep_as_pem(struct rewriting *file, const struct blob *blob, const struct pem_block *old)
{
	bool crlf = memchr(old->start, '\r', (size_t)(old->end - old->start));
	BIO *pem = blob_pem(blob);
	char *text = NULL;
	long size = BIO_get_mem_data(pem, &text);

	for (const char *next = text; next < text + size - strlen("\n"); next++) {
		if (crlf && *next == '\n')
			keep(file, "\r", 1);
		keep(file, next, 1);
	}
	BIO_free(pem);
}

static const char *rewrap_der(struct rewriting *file, const struct contents *old)
{
	const struct eccp_key *key;
	struct blob blob;

	if (wrapped_key_parse(&key, old->bytes, old->size) != ECCP_OK)
		return text_mentions(old->bytes, old->size, ECCP_WRAPPED_KEY_LABEL) ?
			       UNREADABLE_WRAPPED_KEY :
			       "holds no wrapped key in PEM or DER";

	const char *trouble = rewrap_blob(file, old->bytes, old->size, &blob);

	if (!trouble)
		keep(file, blob.bytes, blob.size);
	return trouble;
}

static const char *rewrap_contents(struct rewriting *file, const struct contents *old)
{
	const uint8_t *next = old->bytes;
	const uint8_t *end = old->bytes + old->size;
	struct pem_block block;
	struct blob blob;

	if (old->size > MAX_KEY_FILE_BYTES)
		return "is too large for a key";
	for (; pem_block_find(next, end, ECCP_WRAPPED_KEY_LABEL, &block); next = block.end) {
		const char *trouble = rewrap_blob(file, block.bytes, block.size, &blob);

		if (trouble)
			return trouble;
		keep(file, next, (size_t)(block.start - next));
		keep_as_pem(file, &blob, &block);
	}
	if (next == old->bytes)
		return rewrap_der(file, old);
	keep(file, next, (size_t)(end - next));
	return NULL;
}

static void write_result(struct output *output, struct rewriting *file)
{
	output_write_bio(output, file->result);
	file->result = NULL;
}

static const char *replace(const char *path, const struct input *input, struct rewriting *file)
{
	if (strcmp(path, "-") == 0 || !S_ISREG(input->status.st_mode))
		return "is not a file that can be replaced; use --out";
	if (input->status.st_nlink > 1)
		return "has other hard links, which would keep the old key; use --out";

	struct output *output = output_plan(path, OUTPUT_SAME_KEY);

	write_result(output, file);
	if (!is_unchanged(path, &input->status)) {
		output_abandon(output);
		return "was changed by another program meanwhile, and is left as that wrote it; "
		       "run this again";
	}
	output_commit(output);
	return NULL;
}

static const char *rewrap_file(const char *path, const char *new_path, struct input *input)
{
	const char *trouble = input_try_open(path, input);

	if (trouble)
		return trouble;

	struct contents old = input_contents(input);
	struct output *output = new_path ? output_plan(new_path, OUTPUT_PRIVATE_KEY) : NULL;
	struct rewriting file = { .result = must_have(BIO_new(BIO_s_secmem())) };

	trouble = rewrap_contents(&file, &old);
	if (!trouble && output) {
		write_result(output, &file);
		output_commit(output);
	} else if (!trouble && file.changed) {
		trouble = replace(path, input, &file);
	}
	BIO_free(file.result);
	if (!trouble && !(output && output_is_standard(output)))
		say("%s: %s the wrapping key %s", new_path ? new_path : input->name,
		    file.changed ? "moved to" : "already under", ids_text(&file.ids));
	return trouble;
}

int run_rewrap(const struct arguments *arguments)
{
	const char *new_path = arguments->option[OPTION_OUT];
	int status = EXIT_SUCCESS;

	if (new_path && arguments->operand_count > 1)
		fail("--out goes with one KEY; without it, each is replaced");
	require_wrapping_key();
	for (size_t i = 0; i < arguments->operand_count; i++) {
		const char *path = arguments->operands[i];
		int lock = new_path ? NO_LOCK : lock_take(path);
		struct input input;
		const char *trouble = rewrap_file(path, new_path, &input);

		lock_release(lock);
		if (trouble) {
			complain("%s: %s", input.name, trouble);
			status = EXIT_ERROR;
		}
	}
	return status;
}
