/* SPDX-License-Identifier: BSD-2-Clause */
#include "cards.h"

#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <eccp.h>

#define DEVICE_PATTERN "/dev/eccp*"
#define BLANKS " \t"
#define QUOTE(text) #text
#define QUOTE_VALUE(macro) QUOTE(macro)
#define TOO_MANY_CARDS "ECCP_DEVICE names more than " QUOTE_VALUE(MAX_CARDS) " cards"

struct card {
	atomic_uint load; /* the weight of its requests that are not back; not kept for an only card */
	struct link link;
	char path[];
};

/* Fixed from first use on, and never freed: the service thread runs until the process ends. */
static atomic_bool in_use;
static struct card *cards[MAX_CARDS];
static size_t card_count;
static const char *list_error;
static char *chosen_list; /* the last one given to eccp_set_devices() */

static atomic_uint turn; /* where the search starts, so that idle cards take turns */

static void add_card(const char *path, size_t length)
{
	struct card *card = calloc(1, sizeof(*card) + length + 1);

	if (!card) {
		list_error = "out of memory";
		return;
	}
	memcpy(card->path, path, length);
	link_open(&card->link, card->path);
	cards[card_count++] = card;
}

static void add_named_cards(const char *list)
{
	struct { const char *start; size_t length; } paths[MAX_CARDS];
	size_t count = 0;

	while (*(list += strspn(list, "," BLANKS))) {
		size_t length = strcspn(list, ",");

		if (count == MAX_CARDS) {
			list_error = TOO_MANY_CARDS;
			return;
		}
		while (strchr(BLANKS, list[length - 1]))
			length--;
		paths[count].start = list;
		paths[count].length = length;
		list += paths[count++].length;
	}
	if (!count)
		list_error = "ECCP_DEVICE names no card";
	for (size_t i = 0; i < count; i++)
		add_card(paths[i].start, paths[i].length);
}

static void add_present_cards(void)
{
	glob_t found;

	if (glob(DEVICE_PATTERN, 0, NULL, &found) != 0) {
		list_error = "there is no " DEVICE_PATTERN " and ECCP_DEVICE is not set";
		return;
	}
	for (size_t i = 0; i < found.gl_pathc && i < MAX_CARDS; i++)
		add_card(found.gl_pathv[i], strlen(found.gl_pathv[i]));
	globfree(&found);
}

static void after_fork_in_child(void)
{
	turn = (unsigned int)getpid();
	for (size_t i = 0; i < card_count; i++) {
		cards[i]->load = 0;
		link_after_fork_in_child(&cards[i]->link);
	}
}

/* A server's workers may have neither the environment nor the right to open a card later. */
__attribute__((constructor)) static void open_cards(void)
{
	const char *list = secure_getenv("ECCP_DEVICE");
	int saved_errno = errno;

	if (pthread_atfork(NULL, NULL, after_fork_in_child) != 0)
		list_error = "out of memory";
	else if (list && *list)
		add_named_cards(list);
	else
		add_present_cards();
	turn = (unsigned int)getpid();
	errno = saved_errno;
}

int eccp_set_devices(const char *list)
{
	if (list && chosen_list && strcmp(list, chosen_list) == 0)
		return ECCP_OK;
	if (!list || in_use)
		return ECCP_ERR_INVALID;
	for (; card_count > 0; card_count--) {
		struct card *card = cards[card_count - 1];

		link_close(&card->link);
		free(card);
	}
	free(chosen_list);
	chosen_list = strdup(list);
	list_error = NULL;
	if (*list)
		add_named_cards(list);
	else
		add_present_cards();
	return ECCP_OK;
}

void cards_freeze(void)
{
	in_use = true;
}

bool cards_include_any(uint32_t set)
{
	return set & ((UINT64_C(1) << card_count) - 1);
}

bool cards_assign(uint32_t set, unsigned int weight, size_t *chosen)
{
	if (card_count == 1) {
		*chosen = 0;
		return set & 1;
	}

	size_t first = turn++;
	unsigned long long least = ULLONG_MAX;

	for (size_t i = 0; i < card_count; i++) {
		size_t index = (first + i) % card_count;
		const struct card *card = cards[index];
		unsigned long long load = card->load;

		if (!(set >> index & 1))
			continue;
		if (link_is_suspect(&card->link))
			load += UINT_MAX;
		if (load < least) {
			least = load;
			*chosen = index;
		}
	}
	if (least == ULLONG_MAX)
		return false;
	cards[*chosen]->load += weight;
	return true;
}

void cards_release(size_t card, unsigned int weight)
{
	if (card_count > 1)
		cards[card]->load -= weight;
}

struct link *cards_link(size_t card)
{
	return &cards[card]->link;
}

const char *cards_list_error(void)
{
	return list_error;
}

size_t eccp_card_count(void)
{
	return card_count;
}

const char *eccp_card_path(size_t card)
{
	return card < card_count ? cards[card]->path : NULL;
}
