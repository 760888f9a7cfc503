"""The journal through retries, upgrades, other releases and the passing of time."""

import json
import sqlite3
from contextlib import closing
from typing import get_args

import pytest
from agent import RED, Agent, context, denial, held
from direct import Direct
from waiting import eventually

from loopwarden.gates.entries import Missed
from loopwarden.live.journal import codec, upgrade
from loopwarden.live.journal.entries import Entry
from loopwarden.live.warden import Warden

NOT_THE_DEFAULTS = 'allow = ["sleep"]'  # so that the journal holds the rules


def query(user, sql, *values):
    with closing(sqlite3.connect(user.state / "journal.sqlite", timeout=30)) as database, database:
        return database.execute(sql, values).fetchall()


def shut_down(user):
    user.run("shutdown")
    eventually(lambda: not (user.state / "journal.sqlite-wal").exists())


@pytest.fixture
def warden(user):
    with closing(Warden(user.state)) as warden:
        yield warden


def test_a_hook_that_comes_twice_counts_once_and_gets_its_answer(user, warden):
    agent = Direct(user, warden, times=2, LOOPWARDEN_MODE="stop")
    replies = [agent.fail() for _ in range(7)]
    assert [bool(context(reply)) for reply in replies] == [False, False, True, False, False, False, False]
    assert [bool(denial(reply)) for reply in replies[4:]] == [False, True, True]
    assert [told["action"] for told in agent.status["told"]] == ["nudge", "block", "block", "stop"]


def test_also_where_calls_have_no_id(user, warden):
    agent = Direct(user, warden, host="gemini-cli", times=2)
    call = {"tool_name": "run_shell_command", "tool_input": {"command": "make"}}
    for _ in range(2):
        agent.send("BeforeTool", **call)
        agent.send("AfterTool", **call, tool_response={"llmContent": "Output: ok"})
    assert (agent.status["calls"], agent.cases) == (2, [])


def test_and_the_gates_still_act_on_it(user, warden):
    (user.project / ".loopwarden.toml").write_text('[scope]\npaths = ["src"]')
    agent = Direct(user, warden, times=2)
    assert denial(agent.write("outside", "x"))
    assert len(agent.status["gates"]["refused_edits"]) == 1
    agent.send("PreToolUse", tool_name="Bash", tool_input={"command": "make"}, tool_use_id="a")
    assert agent.answer.baselines == [str(user.project)]
    agent.stop()
    assert agent.answer.turn


@pytest.mark.parametrize("body", [b'{"type":"from-later"}', b'{"type":"told","action":"hint"}', b"\xff{", "text"])
def test_an_entry_that_cannot_be_read_is_skipped_kept_and_named(user, body):
    agent = Agent(user)
    agent.fail()
    query(user, "INSERT INTO entries SELECT run, max(position) + 1, ? FROM entries", body)
    agent.fail()
    shut_down(user)
    assert context(agent.fail())
    assert agent.status["cases"][0]["calls"] == [1, 2, 3]
    assert query(user, "SELECT count(*) FROM entries WHERE body = ?", body) == [(1,)]
    assert "was skipped" in user.run("doctor").stdout


def test_a_snapshot_that_cannot_be_read_is_worked_out_anew(user):
    agent = Agent(user)
    for _ in range(3):
        agent.fail()
    query(user, """UPDATE runs SET snapshot = CAST(replace(snapshot, '"retry"', '"from-later"') AS BLOB)""")
    assert agent.cases == [("retry", 3, "open")]


def test_the_first_release_takes_a_later_kind_for_an_empty_mention():
    stored = codec.encode(Missed("/app", 1.0))
    assert {key: value for key, value in json.loads(stored).items() if key != "later"} == {
        "type": "mentioned",
        "message": "",
    }
    assert codec.decode(stored) == Missed("/app", 1.0)
    assert {kind.__struct_config__.tag for kind in get_args(Entry)} >= codec.FIRST_TAGS


def set_threshold(user, threshold):
    """Other thresholds stand in for other detectors: cases open at other calls, or not at all."""
    shut_down(user)
    [(position, body)] = query(user, "SELECT position, body FROM entries WHERE CAST(body AS TEXT) LIKE '%threshold%'")
    entry = json.loads(body)
    entry["rules"]["threshold"] = threshold
    query(user, "UPDATE entries SET body = ? WHERE position = ?", json.dumps(entry).encode(), position)


def strip_calls(user):
    query(user, "UPDATE entries SET body = CAST(json_remove(CAST(body AS TEXT), '$.calls') AS BLOB)")


@pytest.mark.parametrize("as_first_release", [False, True])
@pytest.mark.parametrize(("before", "after"), [(3, 4), (4, 3)])
def test_a_dismissal_finds_its_case_under_other_detectors(user, before, after, as_first_release):
    user.configure(NOT_THE_DEFAULTS)
    agent = Agent(user, LOOPWARDEN_THRESHOLD=str(before))
    for _ in range(3):
        agent.fail("make", "Exit code 2\nmake: *** No rule")
    agent.succeed("make")
    for _ in range(4):
        agent.fail()
    user.run("dismiss")
    for _ in range(4):
        agent.fail("cargo build", "Exit code 1\nerror: no linker")
    set_threshold(user, after)
    if as_first_release:
        strip_calls(user)
    agent.env["LOOPWARDEN_THRESHOLD"] = str(after)
    assert agent.fail("cargo build", "Exit code 1\nerror: no linker") == {}
    assert [(case["evidence"]["command"], case["status"]) for case in agent.status["cases"]][-2:] == [
        ("pytest -q", "dismissed"),
        ("cargo build", "open"),
    ]


@pytest.mark.parametrize("dismissed", [False, True])
def test_a_nudge_and_a_dismissal_wait_for_a_case_that_now_opens_later(user, dismissed):
    user.configure(NOT_THE_DEFAULTS)
    agent = Agent(user)
    for _ in range(3):
        agent.fail()
    if dismissed:
        user.run("dismiss")
    set_threshold(user, 5)
    agent.env["LOOPWARDEN_THRESHOLD"] = "5"
    assert [agent.fail() for _ in range(3)] == [{}] * 3
    assert agent.cases == [("retry", 5, "dismissed" if dismissed else "open")]


def test_an_upgrade_in_a_long_run_keeps_its_cases_and_its_open_turn(user, warden):
    (user.project / ".loopwarden.toml").write_text('[check]\ncommand = "! grep bad code"')
    user.run("trust", "--yes")
    agent, quick = Agent(user), Direct(user, warden)
    agent.write("code", "bad")
    for number in range(upgrade.MAX_REPLAYED // 2 + 350):
        if number % 100 < 4:
            quick.fail(f"pytest -q {number // 100}", RED.replace("test_total", f"test_{number // 100}"))
        else:
            quick.call("Read", {"file_path": f"/app/{number}.py"}, {"tool_response": f"text {number}"})
    for _ in range(3):
        quick.fail("./poll", "Exit code 1\nError: not yet")
    user.run("dismiss", "--case", agent.status["cases"][-1]["id"])
    before = agent.status
    user.run("shutdown")
    query(user, "UPDATE checkpoints SET code = 'of the version before'")
    query(user, """UPDATE entries SET body = CAST('{"type":"call", unreadable' AS BLOB) WHERE position = 20""")
    assert agent.fail("./poll", "Exit code 1\nError: not yet") == {}
    after = agent.status
    assert len(after["cases"]) == 25
    assert after["cases"] == before["cases"]
    assert after["told"] == before["told"]
    assert (after["calls"], after["outcomes"]) == (before["calls"] + 1, before["outcomes"] + "f")
    assert "was skipped" not in user.run("doctor").stdout  # so the old calls were not replayed
    assert held(agent.stop())
    agent.write("code", "fine")
    assert agent.stop() == {}  # and not unverified, as it would be without its baseline


def test_nothing_of_a_forgotten_run_stays_in_the_files(user, warden):
    old, kept = Direct(user, warden, "old"), Direct(user, warden, "kept")
    for number in range(400):
        old.succeed(f"deploy --customer ZEBRAFISH-{number}")
        kept.succeed(f"deploy --customer PELICAN-{number}")
    query(user, "UPDATE runs SET updated = updated - 40 * 86400 WHERE id = 'old'")
    Agent(user, "new").prompt()
    stored = b"".join(file.read_bytes() for file in user.state.glob("journal*"))
    assert (stored.count(b"ZEBRAFISH"), b"PELICAN-399" in stored) == (0, True)
