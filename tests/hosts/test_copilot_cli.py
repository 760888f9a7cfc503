"""The traps of Copilot CLI."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from agent import Agent
from both_records import NUDGE, RERUNS, agreed, hooked
from clients import Call, CopilotCli, Edit, Parallel, Read, Say, Shell, Subagent, Terminal, need
from clients.record import BUG, GUESSES, TEST
from scanning import counts, scan
from scenario import DATA, rows
from verbs import live_runs, printed
from waiting import eventually

from loopwarden.engine.events import ToolCall
from loopwarden.hosts.copilot_cli import stopping
from loopwarden.live import launcher
from loopwarden.places import PACKAGE, places

PAYLOADS = [row["payload"] for row in rows(DATA / "hosts/copilot-cli/stuck.payloads.jsonl.gz")]


@pytest.fixture
def copilot():
    with hooked(CopilotCli) as client:
        yield client


def hooks_file(copilot):
    return copilot.home / ".copilot/hooks/loopwarden.json"


def tokens(copilot):
    return [run["spent"] and run["spent"]["tokens"] for run in live_runs(copilot)]


def test_each_event_is_known_by_its_keys_and_a_reply_is_one_json_object(user):
    agent = Agent(user, PAYLOADS[0]["sessionId"], host="copilot-cli")
    replies = [agent.raw(json.dumps(payload).encode()) for payload in PAYLOADS]
    reply = next(filter(None, replies))
    assert (NUDGE in reply["additionalContext"], reply["progress"][0]["type"]) == (True, "progress")
    assert (agent.status["calls"], agent.cases) == (8, [("retry", 6, "open")])
    assert agent.status["ended"]


def test_two_subagents_that_make_the_same_call_each_get_their_own_result(user):
    agent = Agent(user, "run", host="copilot-cli")

    def send(subagent, **fields):
        call = {"sessionId": subagent, "parentAgentId": "run", "toolName": "bash", "toolArgs": {"command": "make"}}
        return agent.raw(json.dumps(call | fields).encode())

    for shell in range(3):
        send("stuck")
        send("fine")
        nudge = send(
            "stuck", toolResult={"textResultForLlm": f"No rule\n<shellId: {shell} completed with exit code 2>"}
        )
        send("fine", toolResult={"textResultForLlm": f"Made {'it' * shell}\n<shellId: 9 completed with exit code 0>"})
    assert NUDGE in nudge["additionalContext"]
    assert [(case["agent"], case["calls"]) for case in agent.status["cases"]] == [("stuck", [1, 3, 5])]


def test_claude_codes_hooks_and_the_teams_beside_its_own_count_nothing_twice(copilot):
    copilot.env["COPILOT_ALLOW_ALL"] = "true"  # which trusts the folder
    printed(copilot, "init", "--yes")
    printed(copilot, "install", "claude-code", "--scope", "project")
    run = copilot.run([TEST, Subagent("Look.", [Shell("ls"), Say("Seen.")]), TEST, TEST, Say("Red.")])
    assert agreed(copilot) == (5, [("retry", [1, 4, 5], "open")])
    assert run.requests[-1].text.count(NUDGE) == 1
    assert "watched only through its own" in copilot.command("loopwarden", "doctor").stdout


def test_the_calls_of_one_reply_are_one_round(copilot):
    copilot.run([Parallel(TEST, TEST, TEST), Say("Red.")])
    assert agreed(copilot) == (3, [])


def test_the_poll_that_sees_a_command_end_stands_for_it(copilot):
    slow = {"command": f"sleep 0.3; {TEST.command}", "description": "Test", "mode": "async"}
    rounds = [(Call("bash", slow), Call("read_bash", {"shellId": str(shell), "delay": 10})) for shell in range(3)]
    run = copilot.run([*(step for round in rounds for step in round), Say("Red.")])
    assert agreed(copilot) == (6, [("retry", [2, 4, 6], "open")])
    assert NUDGE in run.requests[6].text


@pytest.mark.parametrize(("lines", "kinds"), [([9000] * 3, ["retry"]), ([9000, 8000, 7000], [])])
def test_long_outputs_of_which_it_keeps_only_the_start(copilot, lines, kinds):
    copilot.write("check", 'echo "Checking"; seq "$(head -1 ../lines)"; sed -i 1d ../lines; exit 1')
    copilot.write("../lines", "".join(f"{count}\n" for count in lines))
    copilot.run([*[Shell("sh check")] * 3, Say("Red.")])
    assert [kind for kind, *_ in agreed(copilot)[1]] == kinds


def test_a_subagents_subagent_belongs_to_the_run(copilot):
    inner = Subagent("Test it.", [TEST, TEST, TEST, Say("Red.")])
    copilot.run([Subagent("Have it tested.", [inner, Say("It is red.")]), Say("Done.")])
    assert agreed(copilot) == (5, [("retry", [3, 4, 5], "open")])


def test_autopilots_reminder_is_not_the_person(copilot):
    copilot.env["LOOPWARDEN_MODE"] = "block"
    done = Call("task_complete", {"summary": "I am stuck."})
    run = copilot.run([*RERUNS[:5], Say("Red."), RERUNS[5], done], "--autopilot")
    assert "Call refused" in run.requests[-1].text
    assert agreed(copilot) == (7, [("retry", [1, 2, 3, 4, 5], "open")])


def test_after_a_stop_other_tools_are_refused_and_the_next_command_ends_the_turn(copilot):
    copilot.write(".loopwarden.toml", "[budget]\ncalls = 1\n")
    run = copilot.run([Shell("ls"), Edit("cart.py", BUG, GUESSES[0]), Shell("touch went-on"), Say("Done.")])
    assert (len(run.requests), "the budget is used up" in run.stdout) == (3, True)
    assert copilot.command("git", "status", "--short").stdout == "?? .loopwarden.toml\n"
    assert copilot.run([Say("I went on.")], "--continue").requests == []


def test_a_stopped_command_does_not_run_where_no_permission_is_asked_for(copilot):
    content = json.loads(hooks_file(copilot).read_text())
    del content["hooks"]["permissionRequest"]
    hooks_file(copilot).write_text(json.dumps(content))
    copilot.write(".loopwarden.toml", "[budget]\ncalls = 1\n")
    run = copilot.run([Shell("ls"), Shell("touch went-on"), Say("Done.")])
    assert ("Call refused" in run.requests[2].text, (copilot.project / "went-on").exists()) == (True, False)
    assert agreed(copilot) == (2, [])


def test_a_stand_in_only_prints_and_hides_no_other_command(tmp_path):
    refusal = "It's `touch a`; $(touch b)\n%s;"
    command = stopping.stand_in(refusal)["modifiedArgs"]["command"]
    done = subprocess.run(["bash", "-c", command], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout, list(tmp_path.iterdir())) == (1, f"{refusal}\n", [])
    commands = [command, command.replace("printf", "touch c; printf"), f"{command}; touch c"]
    assert [stopping.is_stand_in(ToolCall("bash", command=each)) for each in commands] == [True, False, False]


def test_a_handoff_needs_no_permission(copilot):
    copilot.model.play([Shell("loopwarden handoff Stuck"), Shell("touch other"), Say("Over to you.")])
    copilot.command("copilot", "-p", "Fix it")
    assert any(copilot.project.glob(".loopwarden/handoff-*"))
    assert not (copilot.project / "other").exists()


def test_calls_that_lack_permission_are_found_in_the_transcript(copilot):
    def is_on_record(request):
        recorded = "".join(map(Path.read_text, copilot.transcripts()))
        return recorded.count('"success":false') == request.text.count("Permission denied because")

    def deploy(request):
        """A real model takes longer than the moment of quiet after which the transcript is written."""
        eventually(lambda: is_on_record(request))
        return Shell("make deploy")

    copilot.model.play([*[deploy] * 4, Say("I may not.")])
    copilot.command("copilot", "-p", "Fix it")
    assert agreed(copilot) == (4, [("retry", [1, 2, 3, 4], "open")])
    assert [NUDGE in request.text for request in copilot.model.requests] == [False] * 4 + [True]


def test_a_fork_adds_only_its_own_calls_and_replies(copilot):
    need("tmux")
    copilot.env["COPILOT_ALLOW_ALL"] = "true"
    copilot.write(".loopwarden.toml", "[budget]\ntokens = 1_000_000\n")
    copilot.model.play([TEST, TEST, Say("No luck."), Shell("ls"), Say("All seen.")])
    with Terminal(copilot, "copilot", "--allow-all", "-i", "Fix it") as terminal:
        terminal.wait_until(lambda: tokens(copilot) == [3150], timeout=90)
        terminal.wait_for("No luck.")
        terminal.submit("/fork")
        terminal.wait_for("Forked from")
        terminal.submit("Look around")
        terminal.wait_until(lambda: tokens(copilot) == [2100, 3150])
    found = scan(*copilot.transcripts())
    assert (counts(found), found.totals.spent_in_all.tokens) == ((2, 3, 0), 5250)


def test_a_hook_that_fails_before_a_gate_says_so(copilot):
    copilot.write(".loopwarden.toml", f'[check]\ncommand = "{TEST.command}"\n')
    broken = shutil.copytree(PACKAGE, copilot.home / "broken/loopwarden")
    copilot.write(broken / "live/rpc.py", "raise RuntimeError")
    hooks_file(copilot).write_text(hooks_file(copilot).read_text().replace(str(PACKAGE), str(broken)))
    (state := places(copilot.env).state).mkdir(parents=True, exist_ok=True)
    launcher.set_wanted(state, wanted=False)  # a resident process would be a sound one
    run = copilot.run([Read("cart.py"), Say("Done.")])
    assert (len(run.requests), BUG in run.requests[1].text) == (2, True)
    assert "The turn is unverified" in run.stdout


def test_in_its_terminal_the_person_sees_the_case_and_the_stop(copilot):
    need("tmux")
    copilot.env |= {"LOOPWARDEN_MODE": "stop", "COPILOT_ALLOW_ALL": "true"}
    copilot.model.play([*RERUNS, Say("I went on.")])
    with Terminal(copilot, "copilot", "--allow-all", "-i", "Fix it", rows=120) as terminal:
        screen = terminal.wait_for("The turn is stopped", timeout=90)
    assert "loopwarden: The same command failed the same way 3 times" in screen
    assert "Stopped: the loop went on" in screen
    assert (len(copilot.model.requests), live_runs(copilot)[0]["calls"]) == (7, 7)
