/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A set-associative cache with an admission rule, since a table costs the card most of a
 * verification. A key takes a free place at its second use. It displaces another only after many
 * uses in which that one had none, so neither passing keys nor too many regular ones churn it.
 */
#include "key_tables.h"

#include <pthread.h>
#include <string.h>

#define SETS 16
#define WAYS 16
#define CANDIDATE_SETS 1024
#define CANDIDATE_WAYS 4

#define USES_TO_ENTER 2
#define USES_TO_DISPLACE 8

enum place_state { FREE, AWAITED, FILLED };

struct place {
	uint32_t tag;
	enum place_state state;
	uint64_t last_used;
};

/* A key without a table, known only by its tag: a collision merely makes a table early. */
struct candidate {
	uint32_t tag;
	uint32_t uses;
	uint64_t since; /* the first of those uses */
};

struct entry {
	struct table_key key;
	uint8_t table[ECCP_KEY_TABLE_BYTES];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t now; /* counts look-ups */
static struct place places[SETS * WAYS];
static struct entry entries[SETS * WAYS]; /* apart, so that only those in use take memory */
static struct candidate candidates[CANDIDATE_SETS][CANDIDATE_WAYS];

/* A point's coordinates are as good as random. Keys that are made to collide only stay slow. */
static uint64_t hash_of(const struct table_key *key)
{
	uint64_t x;
	uint64_t y;

	memcpy(&x, key->x + sizeof(key->x) - sizeof(x), sizeof(x));
	memcpy(&y, key->y + sizeof(key->y) - sizeof(y), sizeof(y));
	return x ^ y;
}

static uint32_t tag_of(uint64_t hash)
{
	return (uint32_t)(hash >> 32);
}

static struct place *set_of(uint64_t hash)
{
	return &places[hash % SETS * WAYS];
}

static struct entry *entry_at(const struct place *place)
{
	return &entries[place - places];
}

static struct place *find_place(const struct table_key *key, uint64_t hash)
{
	struct place *set = set_of(hash);

	for (struct place *place = set; place < set + WAYS; place++)
		if (place->tag == tag_of(hash) && place->state != FREE &&
		    memcmp(&entry_at(place)->key, key, sizeof(*key)) == 0)
			return place;
	return NULL;
}

/* A free place, or else the least recently used table. NULL if all are awaited. */
static struct place *choose_victim(uint64_t hash)
{
	struct place *set = set_of(hash);
	struct place *victim = NULL;

	for (struct place *place = set; place < set + WAYS; place++) {
		if (place->state == FREE)
			return place;
		if (place->state == FILLED && (!victim || place->last_used < victim->last_used))
			victim = place;
	}
	return victim;
}

/* A new one replaces the oldest of its set. */
static struct candidate *find_candidate(uint64_t hash)
{
	struct candidate *set = candidates[hash % CANDIDATE_SETS];
	struct candidate *oldest = set;

	for (struct candidate *candidate = set; candidate < set + CANDIDATE_WAYS; candidate++) {
		if (candidate->uses && candidate->tag == tag_of(hash))
			return candidate;
		if (candidate->since < oldest->since)
			oldest = candidate;
	}
	*oldest = (struct candidate){ .tag = tag_of(hash), .since = now };
	return oldest;
}

/* Counts a use of a key that has no place, and returns whether that has earned it one. */
static bool admit(const struct table_key *key, uint64_t hash)
{
	struct candidate *candidate = find_candidate(hash);

	if (++candidate->uses < USES_TO_ENTER)
		return false;

	struct place *victim = choose_victim(hash);

	if (!victim || (victim->state == FILLED && victim->last_used > candidate->since)) {
		*candidate = (struct candidate){ candidate->tag, 1, now };
		return false;
	}
	if (victim->state == FILLED && candidate->uses < USES_TO_DISPLACE)
		return false;
	*candidate = (struct candidate){ 0 };
	*victim = (struct place){ tag_of(hash), AWAITED, now };
	entry_at(victim)->key = *key;
	return true;
}

enum key_table_state key_tables_look_up(const struct table_key *key, uint8_t *table)
{
	uint64_t hash = hash_of(key);
	enum key_table_state state = KEY_TABLE_ABSENT;

	pthread_mutex_lock(&lock);
	now++;

	struct place *place = find_place(key, hash);

	if (place)
		place->last_used = now;
	if (place && place->state == FILLED) {
		memcpy(table, entry_at(place)->table, ECCP_KEY_TABLE_BYTES);
		state = KEY_TABLE_COPIED;
	} else if (!place && admit(key, hash)) {
		state = KEY_TABLE_WANTED;
	}
	pthread_mutex_unlock(&lock);
	return state;
}

void key_tables_deliver(const struct table_key *key, const uint8_t *table)
{
	pthread_mutex_lock(&lock);

	struct place *place = find_place(key, hash_of(key));

	if (place)
		place->state = table ? FILLED : FREE;
	if (place && table)
		memcpy(entry_at(place)->table, table, ECCP_KEY_TABLE_BYTES);
	pthread_mutex_unlock(&lock);
}

void key_tables_forget(const struct table_key *key)
{
	uint64_t hash = hash_of(key);

	pthread_mutex_lock(&lock);

	struct place *place = find_place(key, hash);

	if (place && place->state == FILLED)
		place->state = FREE;
	*find_candidate(hash) = (struct candidate){ 0 };
	pthread_mutex_unlock(&lock);
}

static void take_lock(void)
{
	pthread_mutex_lock(&lock);
}

static void release_lock(void)
{
	pthread_mutex_unlock(&lock);
}

/* The child keeps the tables, but those in the making will go to the parent. */
static void after_fork_in_child(void)
{
	for (size_t i = 0; i < sizeof(places) / sizeof(places[0]); i++)
		if (places[i].state == AWAITED)
			places[i].state = FREE;
	release_lock();
}

__attribute__((constructor)) static void watch_forks(void)
{
	pthread_atfork(take_lock, release_lock, after_fork_in_child);
}
