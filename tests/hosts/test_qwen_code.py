"""The traps of Qwen Code."""

import json
import sys
from pathlib import Path

import pytest
from both_records import NUDGE, RERUNS, agreed, hooked
from clients import Call, Edit, Parallel, QwenCode, Read, Say, Shell, Terminal, need
from clients.record import BUG, GUESSES, TEST
from scenario import calls_in
from verbs import live_runs, trust


@pytest.fixture
def qwen():
    with hooked(QwenCode) as client:
        yield client


def test_a_check_may_take_longer_than_an_hour_in_milliseconds(qwen):
    qwen.write(".loopwarden.toml", f'[check]\ncommand = "sleep 4; {TEST.command}"\n')
    trust(qwen)
    run = qwen.run([Read("cart.py"), Edit("cart.py", BUG, GUESSES[0]), Say("Done."), Shell("loopwarden handoff Stuck")])
    assert "The turn cannot end" in run.requests[3].text


def test_another_hook_that_sends_the_agent_back_is_not_the_person(qwen):
    once = """grep -q '"stop_hook_active":false' && echo '{"decision": "block", "reason": "Do the next task."}'"""
    hooks = {"Stop": [{"hooks": [{"type": "command", "command": f"{once} || true"}]}]}
    qwen.write(".qwen/settings.json", json.dumps({"hooks": hooks}))
    qwen.env["LOOPWARDEN_MODE"] = "block"
    run = qwen.run([*RERUNS[:5], Say("Red."), RERUNS[5], Say("I am stuck.")])
    assert ("Do the next task." in run.requests[6].text, "Call refused" in run.requests[7].text) == (True, True)
    assert agreed(qwen) == (6, [("retry", [1, 2, 3, 4, 5], "open")])


def test_invalid_calls_and_the_calls_of_one_reply(qwen):
    invalid = Call("run_shell_command", {"cmd": "ls -a"})
    run = qwen.run([Parallel(*RERUNS[:3]), *[invalid] * 3, Say("I give up.")])
    assert (agreed(qwen), NUDGE in run.requests[4].text) == ((6, [("retry", [4, 5, 6], "open")]), True)


def test_an_editors_session_which_has_no_hook_between_requests(qwen):
    qwen.model.play([Parallel(*RERUNS[:2]), *RERUNS[2:4], Read("cart.py"), Say("Red.")])
    qwen.command(sys.executable, str(Path(__file__).with_name("editor.py")), "qwen", "--acp", "--yolo")
    assert [NUDGE in request.text for request in qwen.model.requests] == [False] * 4 + [True]
    assert agreed(qwen) == (5, [("retry", [1, 3, 4], "open")])


def test_a_handoff_counts_though_it_lacks_permission(qwen):
    qwen.write(".loopwarden.toml", f'[check]\ncommand = "{TEST.command}"\n')
    trust(qwen)
    qwen.model.play([Read("cart.py"), Edit("cart.py", BUG, GUESSES[0]), Shell("loopwarden handoff Stuck"), Say("Bye.")])
    qwen.command("qwen", "--approval-mode", "auto-edit", "--allowed-tools", "run_shell_command(python3 *)", "-p", "Fix")
    assert "Noted the handoff" in qwen.model.requests[-1].text
    assert live_runs(qwen)[0]["gates"]["checks"][0]["note"] == "The agent needs you: Stuck"


def test_long_outputs_whose_files_differ(qwen):
    # On a busy machine Qwen Code loses what is still in the pipe when a command exits.
    qwen.write("build.sh", "seq 30000; echo Error: no; sleep 1; exit 1\n")
    [transcript] = qwen.run([*[Shell("sh build.sh")] * 3, Say("Red.")]).transcripts
    assert calls_in(transcript)[0].output.startswith("1\n2\n")
    assert agreed(qwen) == (3, [("retry", [1, 2, 3], "open")])


def test_in_its_terminal_the_case_shows_when_the_turn_ends_and_a_stop_at_once(qwen):
    need("tmux")
    qwen.env["LOOPWARDEN_MODE"] = "stop"
    qwen.model.play([*RERUNS[:3], Say("It stays red.")])
    with Terminal(qwen, "qwen", "--yolo", "-i", "Fix it", rows=400) as terminal:
        terminal.wait_for("loopwarden: The same command failed the same way 3 times", timeout=90)
        qwen.model.play([*RERUNS, Say("I went on.")])
        terminal.submit("Go on")
        terminal.wait_for("Stopped: the loop went on", timeout=90)
    assert live_runs(qwen)[0]["stop"]
