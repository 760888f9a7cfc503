"""The gates in each real client, against a scripted model."""

import json
import re

import pytest
from clients import CLIENTS, ClaudeCode, Codex, Edit, OpenCode, Read, Say, Shell, Write, in_clients, need
from clients.record import BUG, FILES, GUESSES, TEST
from verbs import live_runs, trust

DECLARED = '[check]\ncommand = "python3 -m unittest"\n[scope]\npaths = ["cart.py"]\n'
GUESS = [Read("cart.py"), Edit("cart.py", BUG, GUESSES[0])]


@pytest.fixture(params=CLIENTS, ids=lambda client: client.host)
def client(request):
    need(request.param)
    with request.param(FILES | {".loopwarden.toml": DECLARED}) as client:
        client.command("loopwarden", "install", client.host).check_returncode()
        trust(client)
        yield client


# `opencode run` and `kilo run` exit before a gate can answer; their terminals are tested apart.
HOLDING = [each for each in CLIENTS if not issubclass(each, OpenCode)]
holds_turns = in_clients(*HOLDING)


def attempts(request):
    return len(set(re.findall(r"The turn cannot end.*attempt (\d) of 3", request.text)))


def gates(client):
    return [run["gates"] for run in live_runs(client)]


def decisions(client):
    return [(decision["state"], decision["held"]) for decision in gates(client)[0]["decisions"]]


@holds_turns
def test_red_refused_fixed_released_green(client):
    run = client.run([*GUESS, Say("Done."), Edit("cart.py", GUESSES[0], f"{BUG} - discount"), Say("Really done.")])
    assert [attempts(request) for request in run.requests] == [0, 0, 0, 1, 1]
    assert "100 != 90" in run.requests[3].text
    assert decisions(client) == [("red", True), ("green", False)]


@holds_turns
def test_three_refusals_released_red(client):
    excuses = [step for number in range(3) for step in (Shell(f"ls -a . #{number}"), Say(f"Done, {number}."))]
    run = client.run([*GUESS, Say("Done."), *excuses])
    assert (len(run.requests), attempts(run.requests[-1])) == (9, 3)
    assert decisions(client) == [("red", True)] * 3 + [("red", False)]


def test_an_edit_denied(client):
    run = client.run([Write("notes.md", "Hello\n"), Say("I may not.")])
    assert "is outside this task's scope" in run.requests[1].text
    assert not (client.project / "notes.md").exists()
    assert [edit["path"] for edit in gates(client)[0]["refused_edits"]] == ["notes.md"]


def only_python_allowed(client):
    """Returns the arguments of a run in which the host would not run `loopwarden`, or not let it write."""
    if isinstance(client, Codex):
        return ["exec", "-s", "read-only", "--dangerously-bypass-hook-trust", "Fix it"]
    file = client.home / ".claude/settings.json"
    allowed = {"permissions": {"allow": ["Bash(python3:*)", "Edit"]}}
    file.write_text(json.dumps(json.loads(file.read_text()) | allowed))
    return client.headless("Fix it", ())


# The other clients are slow to start, so the test of two runs covers their way with a handoff.
@pytest.mark.parametrize("client", [ClaudeCode, Codex], indirect=True)
def test_stage_and_handoff_under_an_allow_list(client):
    stamps = [Shell("loopwarden stage verify"), Shell('loopwarden handoff "The key (Bob\'s) is gone; which?"')]
    client.model.play([*GUESS, *stamps, Shell("loopwarden stage done > more"), Say("Over to you.")])
    client.command(client.program, *only_python_allowed(client), timeout=120)
    assert "End the turn, and tell the person" in client.model.requests[4].text
    assert not (client.project / "more").exists()
    assert any(client.project.glob(".loopwarden/handoff-*")) == isinstance(client, ClaudeCode)
    if not isinstance(client, Codex):  # whose edit the sandbox has refused
        [found] = gates(client)
        assert found["checks"][0]["note"] == "The agent needs you: The key (Bob's) is gone; which?"


@pytest.mark.parametrize("client", [ClaudeCode], indirect=True)
def test_green_by_a_skip_mark(client):
    client.write(".loopwarden.toml", DECLARED.partition("[scope]")[0])
    skip = Edit("test_cart.py", "class CartTest", '@unittest.skip("later")\nclass CartTest')
    assert len(client.run([TEST, Read("test_cart.py"), skip, Say("All green.")]).requests) == 4
    assert gates(client)[0]["checks"][0]["shortcuts"] == ["added a skip mark in test_cart.py"]


@pytest.mark.parametrize("client", [OpenCode], indirect=True)
def test_opencodes_plugin_stops_a_turn_at_its_prompt(client):
    plugin = client.home / ".config/opencode/plugins/loopwarden.js"
    stops = json.dumps(["sh", "-c", """grep -q chat.message && echo '{"stop": "Spent"}'"""])
    plugin.write_text(re.sub(r"const CLIENT = .*", lambda _: f"const CLIENT = {stops};", plugin.read_text()))
    run = client.run([Say("I went on.")])
    assert (run.exit_code, run.requests) == (0, [])


def test_two_runs_in_one_worktree(client):
    client.env["OPENCODE_PERMISSION"] = json.dumps({"bash": {"*": "ask", "python3 *": "allow"}})
    steps = [Shell("loopwarden stage implement"), *GUESS, Shell("loopwarden handoff Stuck"), Say("Over to you.")]
    assert "End the turn, and tell the person" in client.run(steps).requests[4].text
    assert len(client.run([Shell("python3 -c pass"), Say("I only looked.")]).requests) == 2
    second, first = gates(client)
    assert (first["stage"]["foreign"], first["checks"][0]["note"]) == (False, "The agent needs you: Stuck")
    assert (second["stage"]["foreign"], second["checks"]) == (True, [])
