"""A packed collection answers as a `dict` does, and takes less room."""

import pickle
import tracemalloc
from uuid import UUID

import pytest
from hypothesis import given, strategies

from loopwarden import packed
from loopwarden.engine.worklog import Work
from loopwarden.packed import Numbering, Pages

KEYS = strategies.sampled_from([*range(6), *"012345", "\ud800", "\ud801", None, ("a", "main", 1), ("a", "main", 2)])
NUMBERS = strategies.integers(0, 40)


@pytest.fixture(autouse=True, scope="module")
def pack_early():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(packed, "_MAX_UNPACKED", 5)
        patch.setattr(packed, "_PAGE", 4)
        yield


@given(strategies.lists(KEYS, min_size=10, max_size=60))
def test_a_key_keeps_the_number_that_it_got_first(keys):
    numbering, expected = Numbering(), {}
    for key in keys:
        assert numbering.number_of(key) == expected.get(key)
        assert numbering.add(key) == (key not in expected)
        expected.setdefault(key, len(expected))
    numbering = pickle.loads(pickle.dumps(numbering))
    assert {key: numbering.number_of(key) for key in keys} == expected
    assert len(numbering) == len(expected)


@given(strategies.lists(strategies.tuples(NUMBERS, NUMBERS, strategies.booleans()), min_size=10, max_size=80))
def test_pages_keep_the_latest_value_under_each_number(steps):
    pages, expected = Pages(), {}
    for value, (written, read, lists_all) in enumerate(steps):
        pages[written] = expected[written] = value
        assert pages.get(read, "none") == expected.get(read, "none")
        if lists_all:
            assert list(pages.items()) == sorted(expected.items())
    assert list(pickle.loads(pickle.dumps(pages)).items()) == sorted(expected.items())


def test_pages_can_be_read_while_they_are_listed():
    pages = Pages()
    for number in range(30):
        pages[number] = number
    assert [(value, pages.get(29 - number)) for number, value in pages.items()] == [(n, 29 - n) for n in range(30)]


def test_a_call_of_a_long_run_takes_a_fraction_of_the_room(monkeypatch):
    monkeypatch.setattr(packed, "_MAX_UNPACKED", 256)
    monkeypatch.setattr(packed, "_PAGE", 128)

    def room(ids, works):
        tracemalloc.start()
        for number in range(10_000):
            id = str(UUID(int=number**9))
            ids.add(id)
            works[number] = Work("main", id, time=number / 3)
        size, _ = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return size

    assert room(Numbering(), Pages()) < room(set(), {}) / 2
