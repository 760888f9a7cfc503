import pytest
from hunch import HINT, hunch  # noqa: F401 - a fixture
from scenario import person, read, red, shell

from loopwarden.decoding.neutral import neutral
from loopwarden.engine.rules import Rules
from loopwarden.engine.session import Session

pytestmark = pytest.mark.usefixtures("hunch")

SUSPECT = shell("./hunch", "nothing")


def after(*events, mode="nudge"):
    session = Session(Rules(), mode)
    for event in events:
        session.take(neutral(event))
    return session


def test_a_hint_is_due_until_it_is_given_and_opens_no_case():
    session = after(read(), SUSPECT)
    assert [session.hint_for("main").message for _ in range(2)] == [HINT, HINT]
    assert (bool(session.due("main")), session.cases) == (False, [])
    session.note_hint_given("main")
    session.take(neutral(shell("./hunch --again")))
    assert (session.hint_for("main"), [hint.at for hint in session.hints]) == (None, [2])


def test_it_is_for_its_own_agent_whatever_the_others_do():
    session = after(shell("./hunch", agent="a"), read(), read(), read(), person("Go on."))
    assert (session.hint_for("main"), session.hint_for("a").message) == (None, HINT)


@pytest.mark.parametrize(
    ("later", "is_due"),
    [([read(), read()], True), ([read(), read(), read()], False), ([person("Go on.")], False)],
    ids=["two calls", "three calls", "a turn"],
)
def test_it_goes_stale(later, is_due):
    assert bool(after(SUSPECT, *later).hint_for("main")) == is_due


def test_the_other_calls_of_its_reply_do_not_age_it():
    together = [shell("./hunch", batch="1"), *(read(batch="1") for _ in range(6))]
    assert after(*together).hint_for("main")


def test_a_nudge_takes_its_place():
    session = after(red(command="pytest hunch"), red(command="pytest hunch"), red(command="pytest hunch"))
    session.note_delivery(session.due("main").action, 1)
    assert ([hint.at for hint in session.hints], session.hint_for("main")) == ([1], None)


@pytest.mark.parametrize("modes", [("watch", "nudge"), ("nudge", "watch", "nudge")])
def test_watch_gives_none_and_keeps_none_for_later(modes):
    session = after(SUSPECT, mode=modes[0])
    for mode in modes[1:]:
        session.configure(Rules(), mode)
    session.take(neutral(read()))
    assert session.hint_for("main") is None


def test_a_reset_drops_it():
    session = after(SUSPECT)
    session.reset()
    assert (session.hint_for("main"), session.hints) == (None, [])
