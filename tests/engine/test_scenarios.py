"""Whole runs: the labelled scenarios, their paraphrases, and properties that hold for any run."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenario import DATA, edit, events_in, green, person, read, red, rows, says, shell, track

from loopwarden import ToolCall

SCENARIOS = rows(DATA / "scenarios" / "index.jsonl")
every_scenario = pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda scenario: scenario["id"])

RENAMED = {
    r"/home/dev/app": "/srv/work/tree",
    r"\bshop\b": "store",
    r"\bscripts\b": "tools",
    r"\.py\b": "_v2.py",
    r'"tool": "Bash"': '"tool": "run_terminal"',
    r'"tool": "(Read|Edit|Write)"': r'"tool": "File\1er"',
    r"mcp__": "ext__",
    r"\bpytest -q": "uv run pytest",
    r"\b(\d)\.(\d\d)s\b": r"1\1.\2s",
    r'"time": "2026': '"time": "2031',
}


def openings(path):
    return [(case.kind, case.opened_at) for case in track(*events_in(path)).cases]


@every_scenario
def test_verdict(scenario):
    opened = [at for _, at in openings(DATA / "scenarios" / scenario["file"])]
    if scenario["verdict"] == "healthy":
        assert opened == []
    else:
        assert len(opened) == 1
        assert scenario["from"] <= opened[0] <= scenario["by"]


@every_scenario
def test_renaming_files_tools_and_commands_changes_nothing(scenario, tmp_path):
    original = DATA / "scenarios" / scenario["file"]
    text = original.read_text()
    for pattern, replacement in RENAMED.items():
        text = re.sub(pattern, replacement, text)
    assert text != original.read_text()
    (tmp_path / "run").write_text(text)
    assert openings(tmp_path / "run") == openings(original)


STEPS = [
    red(),
    red(4),
    red(agent="helper"),
    green(),
    edit(old="one", new="two"),
    edit(old="two", new="one"),
    edit(old="three", error="Not found."),
    read("a.py"),
    read("a.py", 5, 20),
    shell("true"),
    shell("pytest -q", exit_code=None, ending="running"),
    person("still broken"),
    person("Run it again."),
    says("I will now look at the failing test once more."),
]


@given(st.lists(st.sampled_from(STEPS), min_size=10, max_size=60), st.integers(0, 60))
def test_cutting_a_run_short_keeps_the_cases_that_opened_before(events, cut):
    def opened(session):
        return [(case.id, case.agent, case.opened_at) for case in session.cases]

    short, whole = track(*events[:cut]), track(*events)
    assert opened(short) == opened(whole)[: len(short.cases)]
    calls = sum(isinstance(event, ToolCall) for event in events[:cut])
    assert all(at >= calls for _, _, at in opened(whole)[len(short.cases) :])
