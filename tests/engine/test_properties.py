"""What holds for any failure, and for any run."""

import pickle
import re
from itertools import pairwise

import msgspec
from hypothesis import given
from hypothesis import strategies as st
from scenario import DATA, edit, green, person, read, red, rows, says, shell

from loopwarden import ToolCall, assess
from loopwarden.decoding.neutral import neutral
from loopwarden.engine.rules import Rules
from loopwarden.engine.session import Session
from loopwarden.engine.stored import StoredObservation

FAILURES = [row for row in rows(DATA / "failure-results.jsonl.gz") if row["exit_code"]]
KNOWN = [red(), red(4), red(agent="a"), green(), edit(), edit(), edit(old="a b c", error="Not found."), read("a.py")]
EVENTS = [
    *KNOWN,
    shell("true"),
    person("Still broken"),
    person("Next task."),
    says("This says the same, at some length."),
]
RUNS = st.lists(st.sampled_from(EVENTS), min_size=10, max_size=60)


@given(st.sampled_from(FAILURES), st.booleans(), st.booleans(), st.integers(0, 3))
def test_colour_line_endings_and_blank_lines_change_no_fingerprint(row, colour, crlf, blank):
    output = re.sub(r"(?m)^(\w+)", "\x1b[31m\\1\x1b[0m", row["output"]) if colour else row["output"]
    output = "\n" * blank + (output.replace("\n", "\r\n") if crlf else output) + "\n" * blank
    assert assess(row["command"], output, 2).fingerprint == assess(row["command"], row["output"], 2).fingerprint


@given(st.integers(0, 10**6), st.integers(0, 10**6))
def test_an_asserted_value_is_kept(one, other):
    first, second = (assess("pytest", red(value).output, 1).fingerprint for value in (one, other))
    assert (first == second) == (one == other)


@given(RUNS, st.integers(0, 60))
def test_the_lifecycle(events, dismiss_at):
    session, history = Session(Rules()), []
    for index, event in enumerate(events):
        session.take(neutral(event))
        for case in session.casebook.open_files if index == dismiss_at else []:
            case.move("dismissed")
        history.append(session.cases)
    calls = sum(isinstance(event, ToolCall) for event in events)
    for before, after in pairwise(history):
        assert [(case.id, case.opened_at) for case in after[: len(before)]] == [(c.id, c.opened_at) for c in before]
        assert all(
            new.status == old.status for old, new in zip(before, after, strict=False) if old.status == "dismissed"
        )
        assert all(0 < call <= calls for case in after for call in case.calls)


@given(RUNS)
def test_the_journal_and_a_checkpoint_change_no_case(events):
    plain, replayed = Session(Rules()), Session(Rules())
    for event in events:
        seen = plain.take(neutral(event))
        replayed = pickle.loads(pickle.dumps(replayed))
        replayed.see(msgspec.json.decode(msgspec.json.encode(seen), type=StoredObservation))
    assert plain.cases == replayed.cases
