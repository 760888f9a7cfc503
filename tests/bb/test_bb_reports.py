"""The real hook, posting to the plugin inside a stand-in BB."""

import socket

import pytest
from agent import FAILURE, Agent, context, denial
from waiting import eventually

GATES = """
[check]
command = "if grep -q bad src/code.txt; then echo 'Error: <b>bad</b> code'; exit 1; fi"
[scope]
paths = ["src/**"]
"""


@pytest.fixture(params=["resident", "in the hook"], autouse=True)
def route(user, request):
    if request.param == "in the hook":
        user.configure("resident = false")
        (user.state / "no-resident").touch()


def in_thread(user, server, thread):
    agent = Agent(user, f"run-{thread}", BB_SERVER_URL=server, BB_THREAD_ID=thread)
    agent.prompt()
    return agent


def test_a_case_shows_in_its_own_thread_only(user, ide):
    ide.showing("thr_a", "No report from this thread yet")
    stuck, _ = (in_thread(user, ide.url, thread) for thread in ("thr_a", "thr_b"))
    for _ in range(3):
        stuck.fail()
    [case] = stuck.status["cases"]
    screen = ide.showing("thr_a", f"{case['summary']} (retry, open)")
    assert f"Call\npytest -q\nResult\n{FAILURE}\nCause\n{case['diagnosis']['fact']}" in screen["tab"]
    assert f"Next check\n{case['next_check']}" in screen["tab"]
    assert screen["badge"] == "loop: 1 active · max 3 failures"
    assert f"  Result: {FAILURE}\n" in ide.do("status", "thr_a")
    assert ide.showing("thr_b", "No loops.")["badge"] == "no loops"
    assert ide.do("status", "thr_b") == "No open loops.\n"
    stuck.succeed()
    assert ide.showing("thr_a", "(retry, recovered)")["badge"] == "no loops"
    assert set(ide.do("statuses")) == {200}


def test_a_stage_is_foreign_to_other_threads(user, ide):
    first, second = (in_thread(user, ide.url, thread) for thread in ("thr_a", "thr_b"))
    user.run("stage", "implement", BB_THREAD_ID="thr_a").check_returncode()
    for agent in (first, second):
        agent.succeed()
    assert ide.showing("thr_a", "Stage\nimplement\n")["badge"] == "implement"
    assert ide.showing("thr_b", "Stage\nimplement (foreign")["badge"] == "implement (foreign)"
    assert "Stage: implement (foreign" in ide.do("status", "thr_b")


def test_a_refused_edit_and_a_check_that_goes_from_red_to_green(user, ide):
    (user.project / ".loopwarden.toml").write_text(GATES)
    (user.project / "src").mkdir()
    (user.project / "src/code.txt").write_text("good")
    user.git("add", ".")
    user.git("commit", "-m", "Declare")
    user.run("trust", "--yes").check_returncode()
    agent = in_thread(user, ide.url, "thr_a")
    assert denial(agent.write("docs/a.md", ""))
    ide.showing("thr_a", "Refused edits\ndocs/a.md")
    agent.write("src/code.txt", "bad")
    assert agent.stop()["decision"] == "block"
    assert ide.showing("thr_a", "Last failure\nError: <b>bad</b> code")["badge"] == "check red, attempt 1 of 3"
    assert "Check: red, attempt 1 of 3" in ide.do("status", "thr_a")
    agent.write("src/code.txt", "fixed")
    assert agent.stop() == {}
    assert "Last failure\nError: <b>bad</b> code" in ide.showing("thr_a", "Check\ngreen")["tab"]


def test_deleted_threads_are_dropped_also_while_the_plugin_is_away(user, ide):
    for thread in ("thr_a", "thr_b", "thr_c"):
        in_thread(user, ide.url, thread)
        ide.showing(thread, "No loops.")
    ide.do("delete", "thr_a")
    assert ide.showing("thr_a", "No report from this thread yet")["badge"] == ""
    ide.do("unload")
    ide.do("delete", "thr_b")
    assert ide.do("stored") == ["thread:thr_b", "thread:thr_c"]
    ide.do("load")
    assert ide.do("stored") == ["thread:thr_c"]


def test_doctor_names_a_missing_plugin(user, ide):
    ide.do("unload")
    agent = in_thread(user, ide.url, "thr_a")

    def doctor_after_a_report():
        agent.succeed()  # on a busy machine a hook can run out of time, and then only the next one reports
        return user.run("doctor").stdout

    eventually(lambda: "status 404; is the plugin installed?" in doctor_after_a_report())


@pytest.mark.parametrize("listening", [False, True], ids=["down", "never answers"])
def test_a_broken_server_changes_no_reply(user, listening):
    outside = Agent(user)
    outside.prompt()
    expected = [outside.fail() for _ in range(3)]
    assert context(expected[-1])
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        if listening:
            server.listen()
        agent = in_thread(user, f"http://127.0.0.1:{server.getsockname()[1]}", "thr_a")
        assert [agent.fail() for _ in range(3)] == expected
        eventually(lambda: "report did not reach BB" in user.run("doctor").stdout)


def test_nothing_is_posted_outside_bb(user, ide):
    for number, env in enumerate([{}, {"BB_SERVER_URL": ide.url}, {"BB_THREAD_ID": "thr_b"}]):
        Agent(user, f"outside-{number}", **env).fail()
    # Once a later report has arrived, any earlier one would have too.
    in_thread(user, ide.url, "thr_a")
    ide.showing("thr_a", "No loops.")
    assert (ide.do("stored"), set(ide.do("statuses"))) == (["thread:thr_a"], {200})
    assert "BB" not in "".join(log.read_text() for log in user.state.glob("problems.log"))
