"""Files that the real clients wrote."""

import gzip
import sqlite3
from contextlib import closing

import pytest
from scenario import DATA, calls_in, cases, events_in, read_runs, write_lines

from loopwarden.decoding.source import UnreadableError
from loopwarden.engine.events import Prompt

HOSTS = DATA / "hosts"


@pytest.mark.parametrize(
    ("file", "format", "calls", "found"),
    [
        ("hosts/claude-code/stuck.jsonl.gz", "claude-code", 13, [("edit-retry", 3, "open")]),
        ("hosts/claude-code/healthy.jsonl.gz", "claude-code", 20, []),
        ("hosts/claude-code/parallel.jsonl.gz", "claude-code", 8, []),
        ("hosts/codex/stuck.jsonl.gz", "codex", 7, [("edit-retry", 5, "open")]),
        ("hosts/codex/healthy.jsonl.gz", "codex", 4, []),
        ("hosts/codex/codemode-stuck.jsonl.gz", "codex", 7, [("edit-retry", 5, "open")]),
        ("hosts/codex/codemode-healthy.jsonl.gz", "codex", 4, []),
        ("hosts/gemini-cli/stuck.jsonl.gz", "gemini-cli", 7, [("edit-retry", 5, "open")]),
        ("hosts/gemini-cli/healthy.jsonl.gz", "gemini-cli", 4, []),
        ("hosts/copilot-cli/stuck.jsonl.gz", "copilot-cli", 8, [("retry", 6, "open")]),
        ("hosts/pi/stuck.jsonl.gz", "pi", 8, [("retry", 6, "open")]),
        ("hosts/qwen-code/stuck.jsonl.gz", "qwen-code", 8, [("retry", 6, "open")]),
        ("hosts/cline/stuck.messages.json", "cline", 8, [("retry", 6, "open")]),
        ("recorded/claude-code/stuck.jsonl", "claude-code", 8, [("edit-retry", 6, "open")]),
        ("recorded/claude-code/healthy.jsonl", "claude-code", 4, []),
        ("recorded/codex/stuck.jsonl", "codex", 8, [("edit-retry", 6, "open")]),
        ("recorded/codex/healthy.jsonl", "codex", 4, []),
    ],
)
def test_format_calls_and_cases(file, format, calls, found):
    [(run, events)], damaged = read_runs(DATA / file)
    assert (run.format, run.calls, damaged, cases(*events)) == (format, calls, 0, found)


def test_claude_code_endings():
    assert [call.ending for call in calls_in(HOSTS / "claude-code/bash-denied.jsonl.gz")] == [
        "refused",
        "refused",
        "finished",
    ]
    assert [call.ending for call in calls_in(HOSTS / "claude-code/bash-timeout-background.jsonl.gz")][:4] == [
        "running"
    ] * 4


@pytest.mark.parametrize("file", ["hosts/claude-code/subagent.jsonl.gz", "recorded/claude-code/subagent.jsonl"])
def test_a_subagents_calls_join_the_parent_under_their_own_name(file):
    agents = [call.agent for call in calls_in(DATA / file)]
    assert agents[0] == "main"
    assert len(set(agents)) == 2


def test_a_compaction_summary_is_not_the_person():
    prompts = [event for event in events_in(HOSTS / "claude-code/compact-resume.jsonl.gz") if isinstance(event, Prompt)]
    assert [prompt.automatic for prompt in prompts if "being continued" in prompt.text or "omitted" in prompt.text] == [
        True
    ]


def test_a_reply_split_over_records_is_paid_for_once(tmp_path):
    def block(id):
        content = [{"type": "tool_use", "id": id, "name": "Bash", "input": {"command": "ls"}}]
        return {"type": "assistant", "message": {"id": "m1", "content": content, "usage": {"input_tokens": 70}}}

    [(run, events)], _ = read_runs(write_lines(tmp_path / "run", [block("a"), block("b"), block("b")]))
    assert [spend.input for spend in run.spends.values()] == [70]
    assert [(call.batch, call.ending) for call in events] == [("m1", "cancelled")] * 2


def test_the_last_codex_poll_stands_for_its_command():
    started, polled, ended = calls_in(HOSTS / "codex/tools.jsonl.gz")[5:8]
    assert (started.ending, polled.ending) == ("running", "running")
    assert (ended.command, ended.exit_code, ended.output) == (started.command, 4, "start\nmid\nend\n")


def test_a_patch_that_fails_in_code_mode_is_a_failed_edit():
    patch = calls_in(HOSTS / "codex/codemode-tools.jsonl.gz")[2]
    assert (patch.kind, patch.is_error) == ("edit", True)
    assert "*** Update File: calc.py" in patch.input["input"]


def test_gemini_exit_codes_come_out_of_the_text():
    calls = calls_in(HOSTS / "gemini-cli/tools.jsonl.gz")
    assert [(call.output, call.exit_code) for call in calls[:3]] == [("ok", 0), ("out\nerr", 3), ("", 1)]
    assert [call.ending for call in calls[5:7]] == ["timeout", "running"]


def opencode_database(path, name):
    database = sqlite3.connect(path)
    database.execute("PRAGMA journal_mode = WAL")
    database.executescript(gzip.decompress((HOSTS / f"opencode/{name}.sql.gz").read_bytes()).decode())
    return database


def test_opencodes_database_is_read_with_its_log_and_left_as_it_was(tmp_path):
    path = tmp_path / "open code?.db"
    with closing(opencode_database(path, "stuck")):
        assert cases(*events_in(path)) == [("edit-retry", 6, "open")]
    before = path.read_bytes()
    assert cases(*events_in(path)) == [("edit-retry", 6, "open")]
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], before)


@pytest.mark.parametrize(
    ("name", "table", "format"),
    [("kilo.db", "more", "kilo"), ("mine.db", "kilo_board", "kilo"), ("mine.db", "more", "opencode")],
)
def test_kilos_database_is_known_by_its_name_or_its_tables(tmp_path, name, table, format):
    with closing(opencode_database(tmp_path / name, "stuck")) as database:
        database.execute(f"CREATE TABLE {table} (id)")
    [(run, _)], _ = read_runs(tmp_path / name)
    assert run.format == format


def test_opencodes_credentials_are_out_of_reach(tmp_path):
    with closing(sqlite3.connect(tmp_path / "db")) as database:
        database.executescript("""
            CREATE TABLE credential (value);
            CREATE VIEW session AS SELECT value id, NULL parent_id, value directory, 0 time_created FROM credential;
        """)
    with pytest.raises(UnreadableError, match=r"prohibited|not authorized"):
        read_runs(tmp_path / "db")


def test_a_tool_of_unknown_name_is_known_by_its_arguments(tmp_path):
    text = gzip.decompress((HOSTS / "claude-code/stuck.jsonl.gz").read_bytes()).decode()
    (tmp_path / "run").write_text(text.replace('"Bash"', '"Befehl"').replace('"Edit"', '"Ändern"'))
    assert cases(*events_in(tmp_path / "run")) == [("edit-retry", 3, "open")]
