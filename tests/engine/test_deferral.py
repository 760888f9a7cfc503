"""A scan works out a call's facts only when they are read. It has to find what an engine finds that has them all."""

import pickle
from collections import Counter

import pytest
from hypothesis import given, strategies
from scenario import DATA, edit, events_in, green, read, red, says, shell, track

from loopwarden.decoding.neutral import neutral
from loopwarden.engine.detectors import known_lines
from loopwarden.engine.observations import SeenCall, SeenMessage
from loopwarden.engine.observing import deferral
from loopwarden.engine.outline import Outline, SeenOutline
from loopwarden.engine.recent_results import RecentResults
from loopwarden.engine.rules import Rules
from loopwarden.engine.session import Session
from loopwarden.engine.stored import StoredCall, StoredMessage

SECRET = "ghp_Zq8xWv3Kp0Lm7Rt5Yb2Nc4Fd6Hj9Qs1Tu3Vw"
RUNS = sorted([*(DATA / "scenarios").glob("*.jsonl*"), *(DATA / "reasons").glob("*.jsonl")])


def deferred(*events):
    return Session(Rules()).observe_deferred([neutral(event) for event in events])


@pytest.mark.parametrize("path", [path for path in RUNS if path.name != "index.jsonl"], ids=lambda path: path.name)
def test_deferred_observations_give_the_cases_and_hints_of_stored_ones(path):
    events = [neutral(event) for event in events_in(path)]
    stored, late = Session(Rules()), Session(Rules())
    for event in events:
        stored.take(event)
    for seen in late.observe_deferred(events):
        late.see(seen)
    assert (late.cases, late.hints, late.signals) == (stored.cases, stored.hints, stored.signals)


def test_the_stored_forms_have_every_fact():
    assert set(StoredCall.__struct_fields__) == set(SeenCall.__annotations__)
    assert set(Outline.__struct_fields__) == set(SeenOutline.__annotations__)
    assert set(StoredMessage.__struct_fields__) == set(SeenMessage.__annotations__)


def test_nothing_costly_is_worked_out_of_healthy_work():
    session = Session(Rules())
    events = [says("I will read the cart's code before I change it."), read(), edit(), green()]
    observations = session.observe_deferred([neutral(event) for event in events])
    for seen in observations:
        session.see(seen)
    worked_out = {name for seen in observations for name in vars(seen)}
    assert worked_out & {"label", "excerpt", "shown", "clues", "result_key", "lines", "edit_key"} == set()
    assert [name for name in ("wording", "gist") if name in vars(observations[-1].outline)] == []


def test_an_observation_is_pickled_without_its_text():
    for seen in deferred(shell(f"deploy {SECRET}", "one\nmy quiet plan\nthree"), says(f"The token is {SECRET}.")):
        pickled = pickle.dumps(seen)
        assert SECRET.encode() not in pickled
        assert b"quiet plan" not in pickled
        assert pickle.loads(pickled) == seen.stored()


def test_a_copy_of_a_session_still_has_the_files_that_were_read():
    session = pickle.loads(pickle.dumps(track(read("cart.py"))))
    missed = edit("cart.py", old="line 7 of  cart.py", error="String to replace not found in file.")
    assert "spacing" in session.take(neutral(missed)).clues.diagnosis.fact


def test_the_oldest_observations_let_their_text_go(monkeypatch):
    monkeypatch.setattr(deferral, "_MAX_HELD", 25_000)
    calls = deferred(*(shell(f"step {number}", "done\n" * 2000) for number in range(5)))
    expected = [call.stored() for call in deferred(*(shell(f"step {number}", "done\n" * 2000) for number in range(5)))]
    held = deferral.HeldText()
    for call in calls:
        held.add(call)
    assert [hasattr(call, "_result") for call in calls] == [False, False, False, True, True]
    assert [call.stored() for call in calls] == expected


@given(strategies.lists(strategies.tuples(strategies.sampled_from("abc"), strategies.integers(1, 3)), max_size=30))
def test_recent_results_are_the_latest_different_ones(steps):
    results, expected = RecentResults(4), []
    for step, call in zip(steps, deferred(*(red(value, command) for command, value in steps)), strict=True):
        assert results.add(call) == (step not in expected)
        expected = expected if step in expected else [*expected, step][-4:]


LOOKS = strategies.tuples(strategies.sampled_from("abcde"), strategies.sampled_from([2, 5, 8]))


@given(strategies.lists(LOOKS, max_size=25))
def test_lines_that_are_counted_late_count_as_if_at_once(looks):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(known_lines, "_MAX_LINES", 20)
        lines, times = known_lines.KnownLines(), Counter()
        for (path, last), call in zip(looks, deferred(*(read(path, 1, last) for path, last in looks)), strict=True):
            shown = [(path, line) for line in range(last)]
            expected = 1
            if last >= 3:
                if len(times) > 20:
                    times.clear()
                times.update(shown)
                counts = sorted(times[line] for line in shown)
                expected = 1 if 1 in counts else counts[last // 4]
            assert lines.see(call) == expected
