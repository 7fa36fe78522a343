/* SPDX-License-Identifier: BSD-2-Clause */
#include "shortcut.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

#include "algorithms/key_tables.h"
#include "cards.h"
#include "process/container.h"

/* The two requests for a verification. They differ only in how they give the key. */
struct signed_digest {
	uint8_t r[ECCP_CHUNK_BYTES], s[ECCP_CHUNK_BYTES], digest[ECCP_CHUNK_BYTES];
};

struct plain_request {
	struct eccp_header header;
	struct table_key key;
	struct signed_digest claim;
};

struct shortcut {
	struct eccp_header header;
	uint8_t table[ECCP_KEY_TABLE_BYTES];
	struct signed_digest claim;
};

_Static_assert(sizeof(struct shortcut) == ECCP_MAX_TABLE_RECORD_BYTES, "the contract's layout");

struct table_task {
	struct task task;
	struct table_key key;
};

static _Atomic uint32_t cards_without_tables;

static uint32_t card_bit(const struct task *task)
{
	return UINT32_C(1) << task->card;
}

/* NULL for any other job, so the check of a deterministic signature relies on no cache. */
static const struct plain_request *verification_of(const struct task *task)
{
	const struct operation *operation = &task->job.operation;

	if (operation->op != ECCP_RECORD_OP_VERIFY || operation->algorithm->id != ECCP_CURVE_P256)
		return NULL;
	return (const struct plain_request *)operation->request;
}

static void deliver_table(struct task *task)
{
	struct table_task *own = CONTAINER_OF(task, struct table_task, task);
	const struct operation *operation = &task->job.operation;

	if (task->status == ECCP_ERR_UNSUPPORTED)
		cards_without_tables |= card_bit(task);
	if (task->status == ECCP_OK)
		key_tables_deliver(&own->key, operation_result(operation, ECCP_OPERAND_TABLE));
	else if (task->status != ECCP_ERR_FORKED) /* the cache sees to that itself */
		key_tables_deliver(&own->key, NULL);
	job_end(&task->job);
	free(own);
}

static struct task *new_table_task(const struct task *user, const struct table_key *key)
{
	struct table_task *own = calloc(1, sizeof(*own));

	if (!own || operation_start(&own->task.job.operation, ECCP_RECORD_OP_KEY_TABLE,
				    user->job.operation.algorithm, 0) != ECCP_OK) {
		key_tables_deliver(key, NULL);
		free(own);
		return NULL;
	}
	own->key = *key;
	memcpy(operation_operand(&own->task.job.operation, ECCP_OPERAND_X), key->x, sizeof(key->x));
	memcpy(operation_operand(&own->task.job.operation, ECCP_OPERAND_Y), key->y, sizeof(key->y));
	own->task.placement = (struct placement){ .cards = card_bit(user), .software = false };
	own->task.on_finished = deliver_table;
	return &own->task;
}

struct task *shortcut_take(struct task *task)
{
	const struct plain_request *plain = verification_of(task);

	if (!plain || (cards_without_tables & card_bit(task)) || cards_link(task->card)->error)
		return NULL;

	struct shortcut *shortcut = malloc(sizeof(*shortcut));
	enum key_table_state state =
		shortcut ? key_tables_look_up(&plain->key, shortcut->table) : KEY_TABLE_ABSENT;

	if (state != KEY_TABLE_COPIED) {
		free(shortcut);
		return state == KEY_TABLE_WANTED ? new_table_task(task, &plain->key) : NULL;
	}
	shortcut->header = plain->header;
	shortcut->header.op = ECCP_RECORD_OP_VERIFY_BY_TABLE;
	shortcut->header.length = htole16(sizeof(*shortcut));
	shortcut->claim = plain->claim;
	task->shortcut = shortcut;
	task->transfer.request = &shortcut->header;
	return NULL;
}

int shortcut_end(struct task *task, int status)
{
	/* A key off the curve deserves no table, and a table off the curve has been corrupted. */
	if (status == ECCP_ERR_BAD_POINT && verification_of(task))
		key_tables_forget(&verification_of(task)->key);
	if (!task->shortcut)
		return status;
	shortcut_drop(task);
	if (status == ECCP_ERR_UNSUPPORTED)
		cards_without_tables |= card_bit(task);
	return status == ECCP_ERR_BAD_POINT || status == ECCP_ERR_UNSUPPORTED ? ECCP_ERR_PENDING : status;
}

void shortcut_drop(struct task *task)
{
	if (task->shortcut)
		explicit_bzero(&task->shortcut->claim, sizeof(task->shortcut->claim));
	free(task->shortcut);
	task->shortcut = NULL;
}
