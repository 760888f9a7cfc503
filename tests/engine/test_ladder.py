import pytest
from msgspec.structs import replace
from scenario import edit, green, person, read, red, shell

from loopwarden.decoding.neutral import neutral
from loopwarden.engine import reasons
from loopwarden.engine.events import ToolCall
from loopwarden.engine.observing.calls import intent_of
from loopwarden.engine.observing.parsed import ParsedCall
from loopwarden.engine.rules import Rules
from loopwarden.engine.session import Session


def climb(mode, *events):
    return go_on(Session(Rules(), mode), *events)


def go_on(session, *events):
    """What happens at each event, as a letter: told the person, nudged, blocked, stopped, or a dot."""
    letters = ""
    for event in events:
        verdict = isinstance(event, ToolCall) and session.before(intent_of(ParsedCall(neutral(event))))
        if not verdict:
            session.take(neutral(event))
            verdict = session.due(event.agent)
        if verdict:
            session.note_delivery(verdict.action, verdict.case.id)
        letters += {"allow": ".", "notify": "t"}.get(verdict.action, verdict.action[0])
    return letters


@pytest.mark.parametrize(
    ("mode", "letters"), [("watch", "..t......"), ("nudge", "..n.n...."), ("block", "..n..bbbb"), ("stop", "..n..bbss")]
)
def test_each_mode(mode, letters):
    assert climb(mode, *[red()] * 9) == letters


def in_doubt():
    """A session with a case that has just opened, and the doubts that count against it."""
    session = Session(Rules(), "stop")
    go_on(session, *[red()] * 3)
    doubts = session.casebook.open_files[0].lead.doubts
    doubts[reasons.MAY_BE_RIGHT] = 100
    return session, doubts


def test_a_case_in_doubt_is_never_refused_or_stopped():
    session, _ = in_doubt()
    assert go_on(session, *[red()] * 8) == ".n......"
    assert (session.cases[0].confidence, list(session.escalations())) == ("low", [])


def test_a_case_that_is_certain_late_is_refused_before_it_is_stopped():
    session, doubts = in_doubt()
    go_on(session, *[red()] * 8)
    doubts.clear()
    assert list(session.escalations()) == [(1, "block")]
    assert go_on(session, *[red()] * 3) == "bbs"


def test_a_repeated_call_passes_once_something_has_changed_but_the_count_stands():
    loop = [red()] * 5
    assert climb("block", *loop, read(), red(), shell("npm install", "added"), red(), red())[5:] == ".b..b"


def test_an_edit_passes_once_the_agent_has_looked_at_something_new():
    loop = [red(), *(step for _ in range(4) for step in (edit(), red()))]
    known = read("cart.py")
    assert climb("block", known, *loop, edit(), known, edit(), read(), edit(), red(), edit())[10:] == "b.b...b"
    assert climb("block", *loop, shell("sed -i s/a/b/ x.py && pytest -q"))[-1] == "b"


def test_getting_past_every_refusal_still_ends_in_a_stop():
    assert climb("stop", red(), *(step for _ in range(6) for step in (read(), edit(), red())))[-1] == "s"


def test_only_the_persons_prompt_lets_the_agent_go_on():
    stopped = [red()] * 8
    assert climb("stop", *stopped, person("Go on."), red(), red(), red())[8:] == "...b"
    assert climb("stop", *stopped, person("Go on.", automatic=True), red())[-1] == "s"


def test_progress_ends_the_refusals():
    assert climb("stop", *[red()] * 6, edit(), red(4), edit(), green())[5:] == "b...."


def test_another_agent_is_neither_nudged_nor_refused():
    assert climb("stop", *[red(agent="a")] * 5, red(), red(agent="a")) == "..n...b"


def test_our_own_refusals_leave_the_case_open():
    assert climb("block", *[red()] * 5, replace(read(), ending="blocked"), red())[-1] == "b"
