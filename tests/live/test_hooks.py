"""The hook, the journal and the verbs about live runs."""

import json
import sqlite3
import time
from contextlib import closing

import pytest
from agent import FAILURE, Agent, context, denial
from scenario import DATA, rows

from loopwarden import Case


@pytest.fixture(params=["resident", "in the hook"])
def agent(user, request):
    if request.param == "in the hook":
        user.configure("resident = false")
        (user.state / "no-resident").touch()
    return Agent(user)


def test_the_whole_ladder(agent):
    agent.env["LOOPWARDEN_MODE"] = "stop"
    replies = [agent.fail() for _ in range(7)]
    assert [bool(context(reply)) for reply in replies] == [False, False, True, False, False, False, False]
    assert f'result: "{FAILURE}"' in context(replies[2])
    assert "failed the same way 3 times" in replies[2]["systemMessage"]
    assert "something has changed" in denial(replies[5])
    assert "continue" not in replies[5]
    assert replies[6]["continue"] is False
    assert denial(replies[6])
    assert agent.status["stop"]["reason"] == replies[6]["stopReason"]
    agent.prompt("Go on.")
    assert agent.fail() == {}
    assert agent.status["stop"] is None


def test_a_loop_in_a_later_turn_where_no_hook_ends_batches(user):
    agent = Agent(user)
    agent.succeed()
    agent.prompt()
    assert [bool(context(agent.fail())) for _ in range(3)] == [False, False, True]


def test_the_resident_process_may_come_and_go(user):
    agent = Agent(user)
    replies = []
    for _ in range(4):
        replies.append(bool(context(agent.fail())))
        assert "has ended" in user.run("shutdown").stdout
    assert (replies, agent.status["calls"]) == ([False, False, True, False], 4)


@pytest.mark.parametrize("name", ["stuck", "healthy", "parallel", "bash-denied", "edit-read", "bash-cd"])
def test_recorded_payloads_give_the_cases_of_their_transcript(user, name):
    payloads = rows(DATA / f"hosts/claude-code/{name}.payloads.jsonl.gz")
    agent = Agent(user, payloads[0]["session_id"])
    for payload in payloads:
        agent.raw(json.dumps(payload).encode())
    [scanned] = user.json("scan", DATA / f"hosts/claude-code/{name}.jsonl.gz")["runs"]
    live = agent.status
    found = [{key: case[key] for key in Case.__struct_fields__} for case in scanned["cases"]]
    # Payloads hold no usage, and the transcript that they name is not there, so live the cost is unknown.
    assert live["cases"] == [case | {"spent": None} for case in found]
    assert (live["calls"], live["outcomes"]) == (scanned["calls"], scanned["outcomes"])


def test_what_comes_through_plugin_and_plain_hooks_counts_once(user):
    plain, plugin = Agent(user), Agent(user)
    plugin.command = "loopwarden hook claude-code plugin"
    call = {"tool_name": "Bash", "tool_input": {"command": "make"}, "error": "Exit code 2\nmake: *** No rule"}
    for round in range(2):
        for each in (plain, plugin):
            each.prompt("Still broken")
        for each in (plugin, plain):
            each.send("PostToolUseFailure", tool_use_id=f"c{round}", **call)
    assert (plain.status["calls"], plain.cases) == (2, [])
    assert "ask the person one diagnostic question" in context(plain.prompt("Still broken"))


def test_each_hook_brings_its_own_settings(user):
    quiet, strict = Agent(user, "a", LOOPWARDEN_MODE="watch"), Agent(user, "b")
    (user.project / ".loopwarden.toml").write_text("threshold = 4")
    assert [list(quiet.fail()) for _ in range(4)] == [[], [], [], ["systemMessage"]]
    assert [bool(context(strict.fail())) for _ in range(4)] == [False, False, False, True]
    assert [Agent(user, "c", LOOPWARDEN_DISABLE="1").fail() for _ in range(4)] == [{}] * 4
    assert len(user.json("status")["runs"]) == 2


@pytest.mark.parametrize(("value", "runs"), [("false", 1), ("Off", 1), ("no", 1), ("", 1), ("true", 0), ("yes", 0)])
def test_the_switch_is_read_as_people_write_it(user, value, runs):
    Agent(user, LOOPWARDEN_DISABLE=value).fail()
    assert len(user.json("status")["runs"]) == runs
    assert ("LOOPWARDEN_DISABLE" in user.run("doctor", LOOPWARDEN_DISABLE=value).stdout) == (runs == 0)


def test_only_the_person_lifts_a_stop_whatever_they_write(user):
    agent = Agent(user, LOOPWARDEN_MODE="stop")
    typed = [
        "<date-picker> is the culprit",
        "My hook feedback is odd",
        "",
        "<bash-input>ls</bash-input>",
        "{reason}\nNo.",
    ]
    for number, text in enumerate(typed):
        reason = [agent.fail(f"make {number}", f"Exit code 1\nError: {number}") for _ in range(7)][-1]["stopReason"]
        agent.prompt("<task-notification>It has ended.</task-notification>")
        assert denial(agent.succeed("ls"))
        agent.prompt(text.format(reason=reason))
        assert not denial(agent.succeed("ls")), text


def test_a_mistake_in_the_settings_is_mentioned_once_and_costs_only_its_key(user):
    (user.project / ".loopwarden.toml").write_text("treshold = 4\nmode = 'watch'")
    agent = Agent(user)
    assert "did you mean 'threshold'" in agent.prompt()["systemMessage"]
    assert [list(agent.fail()) for _ in range(3)] == [[], [], ["systemMessage"]]


def test_status_report_dismiss_and_reset(user):
    agent = Agent(user, LOOPWARDEN_MODE="block")
    for _ in range(5):
        agent.fail("make [x]")
    for _ in range(3):
        agent.fail("cargo test", agent_id="helper")
    assert user.run("status", "--line").stdout == "loop: 1 active · max 5 failures\n"
    assert user.run("status", "--line", input='{"session_id": "another"}').stdout == "\n"
    assert "Signal: Bash failed 8 times" in user.run("status").stdout
    assert "cargo test" not in user.run("report").stdout
    assert "cargo test" in user.run("report", "--agents").stdout
    assert denial(agent.fail("make [x]"))
    user.run("dismiss", "--case", "1", "--always")
    assert agent.fail("make [x]") == {}
    assert user.run("status", "--line").stdout == "\n"
    assert "dismissed" in user.run("report", "--history").stdout
    user.run("reset")
    assert [agent.fail("make [x]") for _ in range(3)] == [{}] * 3
    assert (agent.cases, agent.status["signals"]) == ([], [])


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (b"", "not JSON"),
        (b"\xff\x00{", "not JSON"),
        (b"[" * 100_000, "not JSON"),
        (b"[]", "not a JSON object"),
        (b'{"hook_event_name": "Teleport", "session_id": "a"}', "'Teleport' is unknown"),
        (b'{"hook_event_name": "Stop"}', "no session_id"),
    ],
    ids=range(6),
)
def test_garbage_gets_no_reply_and_doctor_says_so(user, data, said):
    assert Agent(user).raw(data) == {}
    assert said in user.run("doctor").stdout


@pytest.mark.parametrize("words", [[], ["nobody"], ["claude-code", "--what"]])
def test_hook_exits_0_however_it_is_called(user, words):
    done = user.run("hook", *words, input="{}")
    assert (done.returncode, done.stdout) == (0, "")


def test_other_programs_that_load_claude_codes_hooks_get_silence(user):
    assert [Agent(user).fail(cursor_version="2.0") for _ in range(3)] == [{}] * 3
    assert user.json("status")["runs"] == []


def test_all_that_is_stored_is_private(user):
    Agent(user).fail()
    assert {
        path.name: path.stat().st_mode & 0o077
        for path in [user.state, *user.state.iterdir()]
        if path.stat().st_mode & 0o077
    } == {}


def test_memory_only(user):
    user.configure('storage = "memory"')
    agent = Agent(user)
    assert [bool(context(agent.fail())) for _ in range(3)] == [False, False, True]
    assert agent.cases == [("retry", 3, "open")]
    assert sorted(path.name for path in user.state.iterdir() if path.stat().st_size) == ["config.toml"]


def test_old_runs_are_forgotten(user):
    for session, days in (("old", 31), ("recent", 29)):
        Agent(user, session).fail()
        with closing(sqlite3.connect(user.state / "journal.sqlite")) as database, database:
            database.execute("UPDATE runs SET updated = ? WHERE id = ?", (time.time() - days * 86_400, session))
    Agent(user, "new").prompt()
    with closing(sqlite3.connect(user.state / "journal.sqlite")) as database:
        assert database.execute("SELECT id FROM runs ORDER BY key").fetchall() == [("recent",), ("new",)]
        assert database.execute("SELECT count(DISTINCT run) FROM entries").fetchone() == (2,)


def test_a_long_run_is_taken_up_from_its_checkpoint(user):
    agent = Agent(user)
    for number in range(310):
        agent.succeed(f"cat {number}.py", f"text {number}")
    agent.fail()
    agent.fail()
    user.run("shutdown")
    with closing(sqlite3.connect(user.state / "journal.sqlite")) as database, database:
        database.execute("DELETE FROM entries WHERE position < (SELECT position FROM checkpoints)")
    assert context(agent.fail())
    assert agent.status["cases"][-1]["calls"] == [311, 312, 313]


@pytest.mark.parametrize("home", [{"LOOPWARDEN_HOME": ""}, {"LOOPWARDEN_HOME": "~/" + "long name " * 15 + "x"}])
def test_hook_and_verbs_agree_on_the_folder(user, home):
    user.env |= home
    Agent(user).fail()
    assert "running as" in user.run("doctor").stdout
    user.run("shutdown")
    assert Agent(user).status["calls"] == 1
