"""In the `events` format, a field that is nearly right is read as meant or reported."""

import json

import pytest
from scenario import events_in, read_runs, write_lines

from loopwarden import EventError, Monitor
from loopwarden.transcripts.formats import stepwise_format

PROMPT = {"type": "prompt", "text": "Fix it.", "automatic": True}
CALL = {
    "type": "tool",
    "id": "1",
    "agent": "7",
    "tool": "Runner",
    "kind": "shell",
    "command": "./check.sh 'a b'",
    "output": "total is\n50",
    "exit_code": 1,
    "is_error": True,
    "time": "2026-04-29T09:36:27Z",
}


def renamed(event, old, new):
    return {new if key == old else key: value for key, value in event.items()}


NEARLY_RIGHT = [
    *(CALL | {"exit_code": code} for code in ("1", " 1", 1.0, "1.0")),
    *(CALL | {"is_error": flag} for flag in ("true", "True", 1, "1")),
    *(CALL | {"type": word} for word in ("Tool", "TOOL", "tool ")),
    *(CALL | {"time": time} for time in ("1777455387", 1777455387000, " 2026-04-29 11:36:27+02:00")),
    *(CALL | {"output": text} for text in (["total is", "50"], [{"type": "text", "text": "total is\n50"}])),
    CALL | {"kind": "Shell"},
    CALL | {"command": ["./check.sh", "a b"]},
    CALL | {"command": ["bash", "-lc", CALL["command"]]},
    CALL | {"id": 1.0, "agent": 7},
    *(renamed(CALL, "exit_code", key) for key in ("exitCode", "ExitCode", "exit-code")),
    renamed(CALL, "is_error", "isError"),
    renamed(CALL, "output", "Output"),
    renamed(CALL, "agent", "Agent"),
    {key.title(): value for key, value in CALL.items()},
]

UNREADABLE = [
    (CALL | {"exit_code": "one"}, "exit_code must be an integer"),
    (CALL | {"exit_code": 1.5}, "exit_code must be an integer"),
    (CALL | {"exit_code": True}, "exit_code must be an integer"),
    (CALL | {"is_error": "maybe"}, "is_error must be true or false"),
    (CALL | {"kind": "bash"}, "kind must be one of"),
    (CALL | {"time": "04/05/2026"}, "time must be ISO 8601"),
    (CALL | {"time": -5}, "time must be ISO 8601"),
    (CALL | {"output": {"stdout": "no"}}, "output must be a string"),
    (CALL | {"command": {"argv": []}}, "command must be a string"),
    (CALL | {"path": ["a", "b"]}, "path must be a string"),
    (CALL | {"tool": {"name": "Bash"}}, "tool must be a string"),
    (CALL | {"type": "tool_call"}, "type must be"),
    (CALL | {"type": ["tool"]}, "type must be"),
    (renamed(CALL, "type", "event"), "type is required"),
    (renamed(CALL, "tool", "name"), "tool is required"),
    (renamed(PROMPT, "text", "content"), "text is required"),
    ({"type": "summary", "text": "A type that Claude Code has too."}, "type must be"),
]


@pytest.fixture
def read(tmp_path):
    return lambda *events: events_in(write_lines(tmp_path / "run.jsonl", events))


@pytest.mark.parametrize("event", NEARLY_RIGHT)
def test_what_is_nearly_right_is_read_as_meant(event, read, tmp_path):
    assert read(event) == read(CALL)
    assert read_runs(write_lines(tmp_path / "other", [event]))[1] == 0
    assert stepwise_format(event).name == "events"


def test_prompts_and_numbers_are_read_as_meant(read):
    assert read({"type": "Prompt", "text": ["Fix it."], "automatic": "true"}) == read(PROMPT)
    assert read(CALL | {"output": 50}) == read(CALL | {"output": "50"})


@pytest.mark.parametrize("given", ["make all", ["make", "all"], ' {"command": "make all"}'])
def test_a_shells_input_may_be_its_command(given, read):
    [call] = read({"type": "tool", "tool": "Bash", "input": given})
    assert (call.kind, call.command) == ("shell", "make all")


def test_another_tools_input_is_kept_whatever_it_is(read):
    calls = read(*({"type": "tool", "tool": "Lookup", "input": given} for given in ("a", ["b"], 3)))
    assert [call.input for call in calls] == [{"input": "a"}, {"input": ["b"]}, {"input": 3}]


@pytest.mark.parametrize(
    "more", [{"colour": 1, "_id": {}}, {"exitCode": 0}, {"steps": [], "sessionId": "s", "messages": []}]
)
def test_unknown_keys_change_nothing(more, read, tmp_path):
    assert read(CALL | more) == read(CALL)
    assert read_runs(write_lines(tmp_path / "other", [CALL | more]))[1] == 0


def test_what_cannot_be_read_is_reported_with_its_line_also_if_that_is_the_first(user):
    for number, (event, _) in enumerate(UNREADABLE):
        lines = [json.dumps(event), "", json.dumps(PROMPT), json.dumps(event)]
        (user.project / f"{number:02}.jsonl").write_text("\r\n".join(lines))
    for run, (_, cause) in zip(user.json("scan", ".")["runs"], UNREADABLE, strict=True):
        assert (run["format"], run["damaged_lines"]) == ("events", 2)
        assert [said.partition(cause)[0] for said in run["damage"]] == ["line 1: ", "line 4: "]
    for _ in ("read", "from the cache"):
        assert "line 4: exit_code must be an integer" in user.run("scan", "00.jsonl").stdout


def test_the_rest_of_a_call_with_a_bad_field_counts(read):
    assert read(CALL | {"time": "noon"}) == read(CALL | {"time": None})


def test_a_list_names_the_record_and_counts_what_is_no_object(user):
    (user.project / "run.json").write_text(json.dumps([PROMPT, CALL | {"kind": "?"}, json.dumps(CALL)], indent=1))
    [run] = user.json("scan", "run.json")["runs"]
    assert (run["damaged_lines"], run["damage"][0].partition(" must")[0]) == (2, "record 2: kind")


def test_a_file_without_one_sound_event_names_the_cause(user):
    write_lines(user.project / "run.jsonl", [CALL | {"type": "call"}] * 3)
    done = user.run("scan", "run.jsonl")
    assert (done.returncode, "line 1 is meant as an event: type must be" in done.stderr) == (1, True)


def cases_after(event):
    monitor = Monitor()
    for _ in range(3):
        monitor.observe({key: value for key, value in event.items() if key.lower() != "id"})
    return monitor.cases


@pytest.mark.parametrize("event", NEARLY_RIGHT)
def test_a_monitor_reads_as_meant_or_raises(event):
    try:
        found = cases_after(event)
    except EventError as error:
        assert " must be " in str(error)
    else:
        assert found == cases_after(CALL) != []


@pytest.mark.parametrize(("event", "cause"), UNREADABLE)
def test_a_monitor_raises_for_what_cannot_be_read(event, cause):
    with pytest.raises(EventError, match=cause.split()[0]):
        Monitor().observe(event)
