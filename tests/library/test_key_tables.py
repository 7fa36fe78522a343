"""Which keys the cache gives a table. The keys and the tables here are just bytes."""

import ctypes
import os
import random
import shutil
from collections import Counter

import pytest

from tests.support.card import BUILD

ABSENT, COPIED, WANTED = range(3)
PLACES = 256


class Cache:
    def __init__(self, path):
        self.c = ctypes.CDLL(path)
        self._draw = random.Random(1)
        self._room = ctypes.create_string_buffer(1024)

    def new_keys(self, count):
        return [self._draw.randbytes(64) for _ in range(count)]

    def look_up(self, key):
        state = self.c.key_tables_look_up(key, self._room)
        assert state != COPIED or self._room.raw == key * 16
        return state

    def use(self, keys):
        """Counts the answers, and delivers each table that is wanted."""
        states = Counter()
        for key in keys:
            states[state := self.look_up(key)] += 1
            if state == WANTED:
                self.c.key_tables_deliver(key, key * 16)
        return states


@pytest.fixture
def cache(tmp_path):
    return Cache(shutil.copy(BUILD / "tests/key_tables.so", tmp_path))


def test_keys_that_come_once_get_no_table_and_displace_none(cache):
    regulars = cache.new_keys(100)
    assert cache.use(regulars * 3) == {ABSENT: 100, WANTED: 100, COPIED: 100}
    assert cache.use(cache.new_keys(20_000)) == {ABSENT: 20_000}
    assert cache.use(regulars) == {COPIED: 100}


def test_keys_that_come_twice_only_fill_it(cache):
    assert cache.use(key for key in cache.new_keys(5000) for _ in range(2))[WANTED] == PLACES


def test_a_cycle_of_too_many_keys_does_not_churn_it(cache):
    keys = cache.new_keys(4 * PLACES)
    cache.use(keys * 3)
    assert cache.use(keys * 20) == {COPIED: 20 * PLACES, ABSENT: 20 * 3 * PLACES}


def test_too_many_keys_at_random_rarely_get_a_new_table(cache):
    keys = cache.new_keys(4 * PLACES)
    cache.use(keys * 3)
    states = cache.use(random.Random(2).choices(keys, k=40_000))
    assert states[WANTED] < states[COPIED] / 20


def test_a_busy_key_displaces_an_idle_one(cache):
    cache.use(cache.new_keys(4 * PLACES) * 3)
    assert cache.use(cache.new_keys(1) * 10) == {ABSENT: 7, WANTED: 1, COPIED: 2}


def test_a_key_that_differs_in_any_byte_does_not_get_the_table(cache):
    (key,) = cache.new_keys(1)
    cache.use([key] * 2)
    assert not cache.use(key[:i] + bytes([key[i] ^ 1]) + key[i + 1 :] for i in range(64))[COPIED]


def test_a_table_is_awaited_once_until_it_fails(cache):
    (key,) = cache.new_keys(1)
    assert [cache.look_up(key) for _ in range(20)] == [ABSENT, WANTED, *[ABSENT] * 18]
    cache.c.key_tables_deliver(key, None)
    assert [cache.look_up(key) for _ in range(2)] == [ABSENT, WANTED]


def test_a_child_keeps_the_tables_and_awaits_none_of_its_parents(cache):
    made, awaited = cache.new_keys(2)
    cache.use([made] * 2)
    assert [cache.look_up(awaited) for _ in range(2)] == [ABSENT, WANTED]
    if (child := os.fork()) == 0:
        room = ctypes.create_string_buffer(1024)
        states = [cache.c.key_tables_look_up(key, room) for key in (made, awaited, awaited)]
        os._exit(states != [COPIED, ABSENT, WANTED])
    assert os.waitpid(child, 0)[1] == 0
