"""Loops that look alike are found again in a transcript whose calls have other numbers."""

import pytest
from msgspec.structs import replace
from scanning import FAIL, START, scan, transcript
from scenario import write_lines

from loopwarden.live.journal.state import RunState
from loopwarden.live.twins import twins_of

LOOP = [*[FAIL] * 3, ("pytest -q", None)]
UNHEARD = [(f"cat part{number}", None) for number in range(4)]
SECONDS_PER_CALL = 20


@pytest.mark.parametrize(
    ("hooked", "recorded", "heard_calls", "twins"),
    [
        pytest.param(LOOP, LOOP * 2, (4, 8), {1: 2}, id="resumed after install"),
        pytest.param(LOOP, LOOP * 2, (100, 104), {1: 2}, id="dates that do not fit"),
        pytest.param(LOOP, LOOP * 2, (0, 4), {1: 1}, id="no longer watched"),
        pytest.param(LOOP * 2, LOOP, (0, 8), {1: 1}, id="a scan that lags"),
        pytest.param(LOOP * 2, UNHEARD + LOOP * 2, (0, 12), {1: 1, 2: 2}, id="calls missed at first"),
        pytest.param(LOOP * 2, LOOP * 2 + UNHEARD, (0, 12), {1: 1, 2: 2}, id="calls missed at last"),
        pytest.param([("make", "cannot link")] * 3, LOOP, (0, 4), {}, id="another loop"),
    ],
)
def test_twins(tmp_path, hooked, recorded, heard_calls, twins):
    as_hooked, as_recorded = (
        scan(write_lines(tmp_path / name, transcript("run", *steps))).runs[0]
        for name, steps in (("hooked", hooked), ("recorded", recorded))
    )
    started, updated = (START + SECONDS_PER_CALL * calls for calls in heard_calls)
    live = RunState("claude-code", "run").snapshot()
    live = replace(live, calls=as_hooked.calls, cases=as_hooked.cases, started=started, updated=updated)
    assert {id: twin.id for id, twin in twins_of(live, as_recorded).items()} == twins
