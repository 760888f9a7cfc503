"""`loopwarden show`"""

import json
import re
import shlex

import pytest
from agent import Agent
from scenario import DATA, rows
from written_runs import RED, edited, ran, said, write_run

STUCK = [
    said("person", "Make the total right."),
    ran("pytest -q", RED, 1),
    said("agent", "It must be the rounding."),
    edited("return sum(prices)", "return round(sum(prices))"),
    ran("pytest -q", f"checked 2 prices\n{RED}", 1),
    edited("round(", "int("),
    ran("pytest -q", f"checked 2 prices\n{RED}", 1),
    said("agent", "I give up."),
]


def shown(user, *arguments, columns="160"):
    done = user.run("show", *arguments, COLUMNS=columns)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def is_in_order(text, *parts):
    return re.search(".*".join(map(re.escape, parts)), text, re.DOTALL) is not None


def test_the_rounds_tell_the_whole_story(user):
    assert is_in_order(
        shown(user, write_run(user, "run.jsonl", *STUCK), columns="80"),
        "The same error 3 times, despite 2 fixes",
        "Person: Make the total right.",
        *("Round 1", "#1 pytest -q", "assert 3 == 5"),
        *("Round 2", "Agent: It must be the rounding.", "- return sum(prices)", "+ return round(sum(prices))"),
        *("Changed since #1:", "+ checked 2 prices"),
        *("Round 3", "- round(", "+ int(", "The same output as #3."),
        *("Afterwards", "Agent: I give up."),
    )


def test_a_wide_terminal_has_them_side_by_side(user):
    assert re.search(r"Round 2 +FAILED test_cart", shown(user, write_run(user, "run.jsonl", *STUCK)))


def test_a_narrow_one_keeps_the_whole_title(user):
    text = shown(user, write_run(user, "run.jsonl", *STUCK), columns="50")
    assert is_in_order(text, "edit-retry · open", "The same error 3 times, despite 2 fixes")


def test_a_card_has_what_show_needs(user):
    write_run(user, "a run's.jsonl", *STUCK, *[ran("make", "make: *** No rule to make target 'all'.", 2)] * 3)
    handles = re.findall(r"Run +(.+ --case \d)", user.run("scan", ".", COLUMNS="160").stdout)
    assert sorted("No rule" in shown(user, *shlex.split(handle)).split("Round 1")[0] for handle in handles) == [0, 1]


def test_a_long_loop_is_cut_but_for_all(user):
    run = write_run(user, "run.jsonl", *[ran("pytest -q", RED, 1)] * 12)
    assert is_in_order(shown(user, run), "Round 4", "6 more rounds", "Round 11", "--all shows")
    assert "Round 7" in shown(user, run, "--all")


def test_no_edit_of_a_round_is_left_out(user):
    talk = [said("agent", f"Thought {number}.") for number in range(15)]
    text = shown(user, write_run(user, "run.jsonl", *STUCK[:4], *talk, *STUCK[4:]))
    assert ("+ return round(sum(prices))" in text, "Thought 0." in text) == (True, False)


def test_the_rounds_of_a_complaint_are_what_the_person_said(user):
    reports = ["The menu does not open.", "Still broken.", "It is still not working.", "Still broken!"]
    steps = [step for text in reports for step in (said("person", text), edited(text[:5], "x", "menu.css"))]
    text = shown(user, write_run(user, "run.jsonl", *steps), columns="80")
    assert is_in_order(text, "Round 1", "Person: Still broken.", "Round 2", "Person: It is still not working.")


def test_the_transcripts_text_stays_text_and_its_secrets_are_masked(user):
    hostile = "[bold]x[/] \x1b[2J\x1b]0;title\x07 password=hunter2Zq9Zq9Zq9"
    steps = [said("person", hostile), edited(hostile, f"{hostile}!"), *[ran(f"./x {hostile}", hostile, 1)] * 3]
    text = shown(user, write_run(user, "run.jsonl", *steps))
    assert "Person: [bold]x[/]" in text
    assert [part for part in ("\x1b", "\x07", "hunter2") if part in text] == []


def test_a_live_run_is_read_from_its_transcript(user):
    transcript = DATA / "hosts/claude-code/stuck.jsonl.gz"
    [run] = user.json("scan", transcript)["runs"]
    agent = Agent(user, run["id"])
    for payload in rows(DATA / "hosts/claude-code/stuck.payloads.jsonl.gz"):
        agent.raw(json.dumps(payload | {"transcript_path": str(transcript)}).encode())
    assert f"{run['id']} --case 1" in user.run("report", COLUMNS="160").stdout
    assert "Round 3" in shown(user, run["id"][:8], "--case", "1")


def test_a_live_run_without_a_transcript_has_its_card_and_says_so(user):
    agent = Agent(user)
    for _ in range(3):
        agent.fail()
    done = user.run("show", "run-1")
    assert (done.returncode, "assert 3 == 5" in done.stdout) == (1, True)
    assert "transcript was not found" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Give either a PATH or a RUN"),
        (["run.jsonl", "--case", "7"], "the run has no case 7. It has 1."),
        (["."], "is not a file"),
        (["notes.txt"], "cannot read notes.txt"),
        (["3f2a"], "there is no run with an id that starts with '3f2a'"),
    ],
)
def test_a_mistake_is_named(user, arguments, message):
    write_run(user, "run.jsonl", *STUCK)
    (user.project / "notes.txt").write_text("Some notes.")
    done = user.run("show", *arguments)
    assert done.returncode != 0
    assert message in done.stderr
