import os
import random
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from graphd.facts.packed import PackedFacts
from graphd.workspace.cache import MAX_ROOTS, FactCache, Stamp

ROOT = Path("/some/root")
STAMP = Stamp(2**63 + 5, 2, -3, 4, 5, "id")


def entries(numbers, size=10):
    return {(f"id{number}", "v1"): PackedFacts(f"name{number}", uses=b"u" * size) for number in numbers}


SOME = entries(range(1200))


@pytest.fixture
def file(tmp_path):
    return tmp_path / "cache" / "facts.sqlite"


@pytest.fixture
def cache(file):
    with closing(FactCache(file)) as cache:
        yield cache


def fill(file):
    with closing(FactCache(file)) as cache:
        cache.put_many(SOME)
        cache.save_stamps(ROOT, {"a.py": STAMP})


def execute(file, script):
    with closing(sqlite3.connect(file)) as database:
        database.executescript(script)


def assert_works(cache):
    cache.put_many(SOME)
    assert cache.get_many(SOME) == SOME and cache.problem is None


def test_facts_are_kept_by_content_and_version(file, cache):
    fill(file)
    assert cache.get_many([*SOME, ("id1", "v2"), ("other", "v1")]) == SOME


def test_stamps_belong_to_their_root(file, cache):
    fill(file)
    latin = os.fsdecode(b"caf\xe9.py")
    cache.save_stamps(ROOT, {"a.py": None, latin: STAMP})
    assert (cache.load_stamps(ROOT), cache.load_stamps(ROOT / "other")) == ({latin: STAMP}, {})
    for number in range(MAX_ROOTS):
        cache.save_stamps(ROOT / str(number), {"a.py": STAMP})
    assert (cache.load_stamps(ROOT), cache.load_stamps(ROOT / "0")) == ({}, {"a.py": STAMP})


@pytest.mark.parametrize("script", ["PRAGMA user_version = 7", "DROP TABLE facts", None])
def test_a_foreign_or_ruined_file_is_replaced(file, cache, script):
    fill(file)
    execute(file, script) if script else file.write_bytes(b"ruined" * 999)
    assert cache.get_many(SOME) == {}
    assert_works(cache)


def test_a_damaged_row_is_a_miss(file, cache):
    fill(file)
    execute(file, "UPDATE facts SET data = (SELECT data FROM facts WHERE rowid = 2) WHERE rowid = 1")
    execute(file, "UPDATE stamps SET path = CAST('b.py' AS BLOB)")
    assert (cache.get_many(SOME), cache.load_stamps(ROOT)) == (entries(range(1, 1200)), {})
    assert_works(cache)


def test_random_damage_never_gives_wrong_facts(file):
    fill(file)
    sound, dice = file.read_bytes(), random.Random(0)
    for _ in range(30):
        data = bytearray(sound)
        for _ in range(dice.choice([1, 20, 500])):
            data[dice.randrange(dice.choice([100, 8192, len(data)]))] = dice.randrange(256)
        file.write_bytes(data)
        with closing(FactCache(file)) as cache:
            assert cache.get_many(SOME).items() <= SOME.items()
            assert cache.load_stamps(ROOT) in ({}, {"a.py": STAMP})
            assert_works(cache)


def test_the_size_is_bounded_and_what_is_used_stays(file):
    favourite = entries([0], 5000)
    with closing(FactCache(file, max_bytes=1 << 20)) as cache:
        for start in range(0, 1000, 10):
            cache.put_many(entries(range(start, start + 10), 5000))
            assert cache.get_many(favourite) == favourite
        assert cache.get_many(entries([1, 999])).keys() == entries([999]).keys()
    assert file.stat().st_size < 1.2 * (1 << 20)


def test_a_locked_cache_is_read_but_not_written(file, cache):
    fill(file)
    with closing(sqlite3.connect(file)) as other:
        other.execute("BEGIN IMMEDIATE")
        cache.put_many(entries([5000]))
        assert "locked" in cache.problem
        assert cache.get_many(SOME | entries([5000])) == SOME


@pytest.mark.parametrize("pragma, words", [("max_page_count = 1", "full"), ("query_only = 1", "readonly")])
def test_a_full_or_read_only_cache_keeps_what_it_has(cache, pragma, words):
    assert_works(cache)
    cache._database.execute(f"PRAGMA {pragma}")  # the faults themselves, which root would not meet otherwise
    cache.put_many(entries([5000], 100_000))
    assert words in cache.problem
    assert cache.get_many(SOME) == SOME


def test_a_folder_that_goes_or_cannot_be_made(file, cache):
    assert_works(cache)
    shutil.rmtree(file.parent)
    file.parent.touch()
    cache.put_many(SOME)
    assert cache.get_many(SOME) == {} and cache.problem
    file.parent.unlink()
    assert_works(cache)


def test_several_users_at_once(file, cache):
    def use(start):
        with closing(FactCache(file)) as own:
            for number in range(start, start + 300, 10):
                own.put_many(entries(range(number, number + 10)))

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(use, range(0, 1200, 300)))
    assert cache.get_many(SOME) == SOME
