import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from loopwarden.dashboard.joined_calls import joined_calls
from loopwarden.live.journal.state import RunState
from loopwarden.scan.results import Step
from loopwarden.views.short_ids import short_ids


def steps(labels, times=None, ids=None):
    unknown = [None] * len(labels)
    calls = zip(labels, ids or unknown, times or unknown, strict=True)
    return [Step(n, "main", label, "", ".", id, time=time) for n, (label, id, time) in enumerate(calls, 1)]


def joined(hooked, recorded, **more):
    return joined_calls(replace(RunState("host", "id").snapshot(), **{"calls": len(hooked)} | more), hooked, recorded)


@pytest.mark.parametrize(
    ("hooked", "recorded", "numbers"),
    [
        pytest.param(steps("aa", ids="yx"), steps("aaa", ids="xyz"), [2, 1], id="by their ids"),
        pytest.param(steps("ab", ids="xx"), steps("ab", ids="pq"), [1, 2], id="with other ids"),
        pytest.param(steps("aa"), steps("aaba"), [2, 4], id="undated, the last"),
        pytest.param(steps("aa", [10, 20]), steps("aaaa", [1, 11, 21, 90]), [2, 3], id="the nearest in time"),
        pytest.param(steps("aaa", [10, 20, 30]), steps("aa", [11, 21]), [1, 2], id="a transcript that lags"),
        pytest.param(steps("aa", [900, 910]), steps("aaa", [1, 2, 901]), [3], id="resumed, and lagging"),
        pytest.param(steps("aa", [900, 910]), steps("aaa", [1, 2, 3]), [2, 3], id="dates that do not fit"),
    ],
)
def test_the_hooks_calls_are_found_in_the_transcript(hooked, recorded, numbers):
    assert joined(hooked, recorded).numbers_in_transcript == dict(enumerate(numbers, 1))


def test_a_call_whose_result_no_hook_brought_has_the_transcripts_words():
    calls = joined(steps(["", ""], ids="xy"), steps(["patch"], ids="x"))
    assert [step.label for step in calls.steps] == ["patch", "A call"]


def test_a_call_that_is_still_running_is_in_neither_list():
    calls = joined(steps("ab"), steps("ab"), calls=1)
    assert (len(calls.steps), calls.transcript_only) == (1, [])


def test_a_followed_run_has_its_calls_as_their_results_came():
    calls = joined([], steps("abc", [30, 20, 40]), followed=True, calls=2)
    assert [step.label for step in calls.steps + calls.transcript_only] == ["b", "a", "c"]
    assert calls.transcript_only[0].before == 3


@given(st.text("abc", max_size=12), st.text("abc", max_size=12))
def test_each_call_of_the_transcript_is_shown_once(hooked, recorded):
    calls = joined(steps(hooked), steps(recorded))
    shown = [*calls.numbers_in_transcript.values(), *(step.number for step in calls.transcript_only)]
    assert sorted(shown) == list(range(1, len(recorded) + 1))
    assert all(hooked[own - 1] == recorded[other - 1] for own, other in calls.numbers_in_transcript.items())


@given(st.sets(st.text("ab", max_size=5).map(("x" * 11).__add__)))
def test_short_ids_differ(ids):
    short = short_ids(ids)
    assert len(set(short.values())) == len(ids)
    assert all(id.startswith(start) for id, start in short.items())
