"""A hint goes from a hook to its agent, once, and to nobody else."""

import json
import sqlite3
from contextlib import closing

import pytest
from agent import context
from direct import Direct
from hunch import ADVICE, HINT, hunch  # noqa: F401 - a fixture

from loopwarden.exports.bb_reports import report_of
from loopwarden.exports.news import news_between
from loopwarden.live.warden import Warden
from loopwarden.views.live_text import mod_view

pytestmark = pytest.mark.usefixtures("hunch")

REMARK = "I have a hunch that the cache is what keeps the old total, and will look into it next."


@pytest.fixture
def warden(user):
    with closing(Warden(user.state)) as warden:
        yield warden


@pytest.fixture
def agent(user, warden):
    return Direct(user, warden)


def suspect(agent, **more):
    return agent.call("Bash", {"command": "./hunch"}, {"tool_response": {"stdout": "nothing"}}, **more)


def test_the_agent_gets_it_once_and_the_person_nothing(agent, warden):
    agent.prompt()
    [before] = warden.snapshots()
    assert suspect(agent) == {"hookSpecificOutput": {"hookEventName": "PostToolUse", "additionalContext": HINT}}
    assert [agent.send("PostToolBatch"), suspect(agent), agent.stop(), agent.prompt()] == [{}] * 4
    [run] = warden.snapshots()
    assert (run.cases, run.told, run.needs_attention) == ([], [], False)
    assert news_between(before, run, run.updated) == []
    assert ADVICE not in repr((mod_view(run, []), report_of(run)))


def test_a_subagent_gets_its_own(agent):
    assert context(suspect(agent, agent_id="a1")) == HINT
    assert agent.succeed() == {}
    assert agent.status["hints"] == [{"at": 1, "agent": "a1", "message": HINT}]


def test_a_retried_hook_gets_the_same_answer(user, warden):
    agent = Direct(user, warden, times=2)
    assert [context(suspect(agent)), context(agent.succeed())] == [HINT, ""]
    assert len(agent.status["hints"]) == 1


def test_another_process_knows_that_it_was_given(user, agent):
    suspect(agent)
    with closing(Warden(user.state)) as other:
        assert Direct(user, other).succeed() == {}


def test_one_from_the_end_of_a_turn_does_not_come_with_the_next_prompt(agent):
    assert [agent.stop(REMARK), agent.prompt(), agent.succeed()] == [{}] * 3
    assert agent.status["hints"] == []


def test_one_that_had_to_wait_comes_with_the_next_result(agent):
    assert agent.stop(REMARK) == {}  # which another hook can hold
    assert context(agent.succeed()) == HINT


def test_watch_gives_none_not_even_after_a_switch(user, warden, agent):
    assert suspect(Direct(user, warden, LOOPWARDEN_MODE="watch")) == {}
    assert (agent.succeed(), agent.status["mode"], agent.status["hints"]) == ({}, "nudge", [])


def test_the_setting_turns_them_off(user, agent):
    (user.project / ".loopwarden.toml").write_text("hints = false")
    assert (suspect(agent), agent.succeed(), agent.status["hints"]) == ({}, {}, [])


def test_only_a_report_shows_it(user, agent, warden):
    suspect(agent)
    suspect(agent, agent_id="a1")
    line, of_subagent = f"Hint to the agent after call 1: {ADVICE}", f"Hint to subagent a1 after call 2: {ADVICE}"
    report = user.run("report").stdout
    assert (line in report, "No open loops" in report, of_subagent in report) == (True, True, False)
    assert of_subagent in user.run("report", "--agents").stdout
    assert line in mod_view(warden.snapshots()[0], ["report"]).text
    assert ("Hint" in user.run("status").stdout, user.run("status", "--line").stdout.strip()) == (False, "")
    user.run("reset")
    assert agent.status["hints"] == []


def test_the_first_release_finds_an_empty_mention(user, agent):
    suspect(agent)
    with closing(sqlite3.connect(user.state / "journal.sqlite")) as database:
        entries = [json.loads(body) for (body,) in database.execute("SELECT body FROM entries")]
    assert [(entry["type"], entry["message"]) for entry in entries if ADVICE in str(entry)] == [("mentioned", "")]
