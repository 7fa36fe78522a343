/* SPDX-License-Identifier: BSD-2-Clause */
#include "shortcut.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

#include "cards.h"
#include "process/container.h"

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
static const struct verification_by_key *verification_of(const struct task *task)
{
	const struct operation *operation = &task->job.operation;

	if (operation->op != ECCP_RECORD_OP_VERIFY || operation->algorithm->id != ECCP_CURVE_P256)
		return NULL;
	return (const struct verification_by_key *)operation->request;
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
	const struct verification_by_key *plain = verification_of(task);

	if (!plain || (cards_without_tables & card_bit(task)) || cards_link(task->card)->error)
		return NULL;

	struct verification_by_table *shortcut = &task->shortcut;
	enum key_table_state state = key_tables_look_up(&plain->key, shortcut->table);

	if (state != KEY_TABLE_COPIED)
		return state == KEY_TABLE_WANTED ? new_table_task(task, &plain->key) : NULL;
	shortcut->header = plain->header;
	shortcut->header.op = ECCP_RECORD_OP_VERIFY_BY_TABLE;
	shortcut->header.length = htole16(sizeof(*shortcut));
	shortcut->claim = plain->claim;
	task->transfer.request = &shortcut->header;
	return NULL;
}

int shortcut_end(struct task *task, int status)
{
	/* A key off the curve deserves no table, and a table off the curve has been corrupted. */
	if (status == ECCP_ERR_BAD_POINT && verification_of(task))
		key_tables_forget(&verification_of(task)->key);
	if (task->transfer.request != &task->shortcut.header)
		return status;
	explicit_bzero(&task->shortcut.claim, sizeof(task->shortcut.claim));
	if (status == ECCP_ERR_UNSUPPORTED)
		cards_without_tables |= card_bit(task);
	return status == ECCP_ERR_BAD_POINT || status == ECCP_ERR_UNSUPPORTED ? ECCP_ERR_PENDING : status;
}
