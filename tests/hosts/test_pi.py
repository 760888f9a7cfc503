"""The traps of Pi."""

import json

import pytest
from both_records import NUDGE, RERUNS, agreed, hooked
from clients import Call, Parallel, Pi, Say, Shell, Terminal, need
from clients.record import TEST
from scanning import counts, scan
from verbs import live_runs

# `/back` does what a person does with `/tree`: it goes back to the first prompt.
GOES_BACK = """
export default (pi) => pi.registerCommand("back", {
  handler: async (_, ctx) => {
    const first = ctx.sessionManager.getEntries().find((entry) => entry.message?.role === "user");
    await ctx.navigateTree(first.id, { summarize: false });
  },
});
"""


@pytest.fixture
def pi():
    with hooked(Pi) as client:
        yield client


def with_client(pi, words):
    extension = pi.home / ".pi/agent/extensions/loopwarden.js"
    extension.write_text(extension.read_text().replace("const CLIENT =", f"const CLIENT = {json.dumps(words)}; //"))


@pytest.mark.parametrize(
    "words",
    [
        ["sh", "-c", "grep -q tool_call && exec sleep 600"],
        ["no-such-program"],
        ["echo", "{"],
        ["sh", "-c", "echo 7"],
        [7],
    ],
    ids=["hangs", "is missing", "prints no JSON", "prints no object", "cannot be started"],
)
def test_the_call_runs_whatever_loopwarden_does(pi, words):
    with_client(pi, words)
    run = pi.run([Shell("echo $((6 * 7))x"), Say("Done.")])
    assert (run.exit_code, run.stderr, "42x" in run.requests[1].text) == (0, "", True)


def test_two_branches_make_no_loop_together_and_the_calls_of_both_count(pi):
    pi.write(pi.home / ".pi/agent/extensions/back.js", GOES_BACK)
    pi.model.play([TEST, TEST, Say("Red."), TEST, TEST, Say("Still red."), *[TEST] * 3, Say("Red again.")])
    pi.command("pi", "-p", "Fix it.", "/back", "Fix it.", "/back", "Fix it.").check_returncode()
    assert agreed(pi) == (7, [("retry", [5, 6, 7], "open")])
    assert [NUDGE in request.text for request in pi.model.requests] == [False] * 9 + [True]
    assert scan(*pi.transcripts()).totals.spent_in_all.tokens == 10 * 1050


def test_a_loop_on_a_branch_that_was_left_is_over(pi):
    pi.write(pi.home / ".pi/agent/extensions/back.js", GOES_BACK)
    pi.model.play([*[TEST] * 3, Say("Red."), Shell("ls"), Say("Seen.")])
    pi.command("pi", "-p", "Fix it.", "/back", "Go on.").check_returncode()
    assert agreed(pi) == (4, [("retry", [1, 2, 3], "unknown")])


def test_a_lost_line_is_no_branch(pi):
    [transcript] = pi.run([TEST, Shell("ls"), TEST, TEST, Say("Red.")]).transcripts
    lines = transcript.read_text().splitlines(keepends=True)
    transcript.write_text("".join(line for line in lines if "test_cart.py\\n" not in line))
    assert len(transcript.read_text().splitlines()) == len(lines) - 1
    assert counts(scan(transcript)) == (1, 4, 1)


def test_invalid_calls_which_reach_no_tool(pi):
    run = pi.run([*[Call("bash", {"cmd": "ls -a"})] * 3, Say("I give up.")])
    assert (agreed(pi), NUDGE in run.requests[3].text) == ((3, [("retry", [1, 2, 3], "open")]), True)


def test_the_calls_of_one_reply_are_one_round(pi):
    pi.run([Parallel(TEST, TEST, TEST), Say("Red.")])
    assert agreed(pi) == (3, [])


def test_long_outputs_whose_files_differ(pi):
    pi.run([*[Shell("seq 9000; exit 1")] * 3, Say("Red.")])
    assert agreed(pi) == (3, [("retry", [1, 2, 3], "open")])


def test_the_calls_of_a_script_count_and_keep_to_the_scope(pi):
    pi.write(".loopwarden.toml", '[scope]\npaths = ["cart.py"]\n')
    script = 'await tools.bash({command: "ls"}); await tools.write({path: "notes.md", content: "Hello"})'
    run = pi.run([Call("codemode", {"code": script}), Say("I may not.")], "--tools", "+codemode")
    assert "is outside this task's scope" in run.requests[1].text
    assert (agreed(pi), (pi.project / "notes.md").exists()) == ((3, []), False)


def test_a_stop_is_said_and_its_stream_scans_as_its_session(pi):
    pi.env["LOOPWARDEN_MODE"] = "stop"
    run = pi.run([*RERUNS, Say("I went on.")], "--mode", "json")
    assert run.stderr.count("Stopped: the loop went on") == 1
    pi.write("../stream.jsonl", run.stdout)
    assert counts(scan(pi.home / "stream.jsonl")) == counts(scan(*run.transcripts)) == (1, 7, 1)


def test_in_its_terminal_the_person_sees_the_case_and_is_there_to_be_asked(pi):
    need("tmux")
    pi.model.play([*RERUNS[:3], Say("It stays red.")])
    with Terminal(pi, "pi", "Fix it", rows=120) as terminal:
        screen = terminal.wait_for("It stays red.", timeout=90)
    assert ("loopwarden: The same command failed" in screen, NUDGE in screen) == (True, False)
    assert "ask the person one diagnostic question" in pi.model.requests[-1].text
    assert live_runs(pi)[0]["calls"] == 3
