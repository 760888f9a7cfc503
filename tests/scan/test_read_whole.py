"""Every run is read whole, from however many files, and no other agent's file passes for one."""

import json
import shutil
import subprocess

import pytest
from scanning import FAIL, counts, scan, transcript, zstd
from scenario import DATA, calls_in, rows, write_lines

from loopwarden.decoding.recording import Spend
from loopwarden.hosts.codex.rollout import folder_of
from loopwarden.pricing import price_of

FAULTS = DATA / "faults"


@pytest.mark.parametrize(
    ("name", "calls", "rounds"),
    [
        ("codex-code-mode-wait.jsonl.gz", 11, None),
        ("openhands-live-program.json", 8, None),
        ("codex-yielded-cell.jsonl.gz", 10, (2, 4, 6, 8, 10)),
        ("codex-sleep-polled.jsonl.gz", 10, (2, 4, 6, 8, 10)),
        ("codex-rollout.jsonl.zst", 4, (1, 2, 3, 4)),
        ("claude-reused-ids.jsonl", 4, (1, 2, 3, 4)),
        ("atif-nested.json", 4, (1, 2, 3, 4)),
        ("atif-continued", 4, (1, 2, 3, 4)),
        ("openhands-sdk", 4, (1, 2, 3, 4)),
    ],
)
def test_a_file_gives_one_run_with_all_its_calls(name, calls, rounds):
    found = scan(FAULTS / name)
    [run] = found.runs
    assert (run.calls, run.damaged_lines, found.skipped) == (calls, 0, 0)
    assert [(case.calls, case.opened_at) for case in run.cases] == ([(rounds, rounds[2])] if rounds else [])


@pytest.mark.parametrize(
    ("name", "dollars"),
    [
        ("claude-hour-cache.jsonl", 0.86),
        ("codex-cache-write.jsonl.gz", 0.018),
        ("atif-cache-write.json", 0.71),
        ("claude-bedrock.jsonl", 0.4686),
        ("claude-fork", 0.03),
        ("harbor-trial", 0.71),
    ],
)
def test_what_a_files_one_loop_has_cost(name, dollars):
    totals = scan(FAULTS / name).totals
    assert (totals.loops, totals.spent.dollars, totals.spent.estimated) == (1, dollars, False)


def test_a_model_that_is_not_listed_costs_what_claude_code_says(tmp_path):
    records = transcript("s", "Fix it.", *[FAIL] * 3, ("ls", None), model="claude-opus-9")
    estimate = scan(write_lines(tmp_path / "run", records)).totals.spent
    assert (estimate.estimated, estimate.dollars > 0) == (True, True)
    # Its total also has a request that the transcript lacks.
    total = {"type": "cost-state", "modelUsage": {"claude-opus-9": {"inputTokens": 500_000, "costUSD": 10}}}
    spent = scan(write_lines(tmp_path / "run", [*records, total])).totals.spent
    assert (spent.dollars, spent.estimated) == (6, False)
    guessed = total | {"hasUnknownModelCost": True}
    assert scan(write_lines(tmp_path / "run", [*records, guessed])).totals.spent == estimate


def test_cache_writes_in_the_shape_of_chat_completions(tmp_path):
    usage = {"prompt_tokens": 100_000, "cache_creation_input_tokens": 60_000}
    reply = {"role": "assistant", "content": "", "extra": {"response": {"model": "claude-opus-4-5", "usage": usage}}}
    path = write_lines(tmp_path / "run", [{"trajectory_format": "mini-swe-agent-1", "messages": [reply]}])
    expected = price_of(Spend("claude-opus-4-5", 100_000, cache_write=60_000), None).dollars
    assert scan(path).runs[0].spent.dollars == expected == 0.575


def codex_item(type, **fields):
    return {"type": "response_item", "payload": {"type": type} | fields}


@pytest.mark.parametrize("id", ["call_0", "functions.exec_command:0", "call_000000000000000000000001"])
def test_a_codex_command_that_is_polled_outside_code_mode_and_has_one_id_for_all_calls(tmp_path, id):
    def exchange(name, arguments, status):
        output = f"Wall time: 1 seconds\nProcess {status}\nOutput:\n" + ("Error: no rule" if "exited" in status else "")
        call = codex_item("function_call", name=name, arguments=json.dumps(arguments), call_id=id)
        return [call, codex_item("function_call_output", call_id=id, output=output)]

    started = exchange("exec_command", {"cmd": "sleep 20; make"}, "running with session ID 7")
    polled = exchange("write_stdin", {"session_id": 7, "chars": ""}, "exited with code 2")
    [run] = scan(write_lines(tmp_path / "run", (started + polled) * 3)).runs
    assert (run.calls, [case.calls for case in run.cases]) == (6, [(2, 4, 6)])


@pytest.mark.parametrize("lost", ["the inner call", "the script's print"])
def test_a_yielded_script_gets_its_result_from_either_record(tmp_path, lost):
    records = rows(FAULTS / "codex-yielded-cell.jsonl.gz")
    if lost == "the inner call":
        records = [record for record in records if record["payload"].get("type") != "item_completed"]
    else:
        for record in records:
            if record["payload"].get("type") == "function_call_output":
                del record["payload"]["output"][1:]
    calls = calls_in(write_lines(tmp_path / "run", records))
    assert [(call.command, call.exit_code) for call in calls[1::2]] == [("python3 slow.py", 1)] * 5


def test_a_wait_that_the_rollout_ends_on_is_still_a_call(tmp_path):
    records = rows(FAULTS / "codex-yielded-cell.jsonl.gz")
    first_wait = next(number for number, record in enumerate(records) if record["payload"].get("name") == "wait")
    calls = calls_in(write_lines(tmp_path / "run", records[: first_wait + 1]))
    assert [(call.tool, call.ending) for call in calls] == [("exec_command", "running"), ("wait", "cancelled")]


def test_a_reply_that_the_file_tells_of_twice_is_no_call_with_a_reused_id(tmp_path):
    records = rows(FAULTS / "claude-reused-ids.jsonl")[:3]
    again = [record | {"uuid": f"again-{number}", "timestamp": "2026-09-03"} for number, record in enumerate(records)]
    assert len(calls_in(write_lines(tmp_path / "run", records + again[1:]))) == 1


def test_a_call_that_got_no_result_does_not_take_that_of_the_next_with_its_id(tmp_path):
    records = rows(FAULTS / "claude-reused-ids.jsonl")
    records[1]["message"]["content"][0]["input"] = {"command": "make"}
    del records[2]
    calls = calls_in(write_lines(tmp_path / "run", records))
    assert [(call.command, call.exit_code) for call in calls] == [("make", None), *[("pytest -q", 1)] * 3]


@pytest.mark.parametrize(
    ("url", "folder"),
    [
        ("file:///C:/Users/dev/my%20app", r"C:\Users\dev\my app"),
        ("file:///c%3A/", "c:\\"),
        ("file://nas/share/app", r"\\nas\share\app"),
        ("file://localhost/srv/a%23b", "/srv/a#b"),
        ("/srv/100%25", "/srv/100%25"),
    ],
)
def test_codexs_folders(url, folder):
    assert folder_of({"cwd": url}, None) == folder


def test_damaged_zstandard_data_is_named(tmp_path):
    packed = zstd.compress((FAULTS / "claude-reused-ids.jsonl").read_bytes())
    (tmp_path / "cut.jsonl.zst").write_bytes(packed[:40])
    [problem] = scan(tmp_path).errors
    assert "the Zstandard data is damaged" in problem.message


def trajectory(path, failures, **more):
    step = {
        "source": "agent",
        "tool_calls": [{"tool_call_id": "a", "function_name": "bash", "arguments": {"command": "make"}}],
        "observation": {"results": [{"source_call_id": "a", "content": "Exit code 2\nError: no rule"}]},
    }
    return write_lines(path, [{"schema_version": "ATIF-v1.8", "steps": [step] * failures} | more])


def test_continuations_are_followed_by_any_name_and_never_in_a_circle(tmp_path):
    trajectory(tmp_path / "a.json", 1, continued_trajectory_ref="b.json")
    trajectory(tmp_path / "b.json", 1, continued_trajectory_ref="/logs/agent/c.json")
    trajectory(tmp_path / "c.json", 2, continued_trajectory_ref="a.json")
    [run] = scan(tmp_path).runs
    assert (run.path, run.calls, len(run.cases)) == (str(tmp_path / "a.json"), 4, 1)


def test_a_continuation_is_not_looked_for_outside_the_folder_and_a_missing_one_is_named(tmp_path):
    trajectory(tmp_path / "private.json", 3)
    [run] = scan(trajectory(tmp_path / "runs/a.json", 1, continued_trajectory_ref="../private.json")).runs
    assert (run.calls, run.damage) == (1, ["line 1: its continuation, private.json, is not beside it"])


def test_a_numbered_continuation_is_not_lost_for_want_of_a_reference(tmp_path):
    trajectory(tmp_path / "trajectory.json", 1)
    trajectory(tmp_path / "trajectory.cont-1.json", 2)
    assert counts(scan(tmp_path)) == (1, 3, 1)


def test_a_subagent_in_a_file_of_its_own_joins_its_trajectory(tmp_path):
    result = {"content": "", "subagent_trajectory_ref": [{"trajectory_path": "helper.json"}]}
    trajectory(tmp_path / "main.json", 0, steps=[{"source": "system", "observation": {"results": [result]}}])
    trajectory(tmp_path / "helper.json", 3)
    [run] = scan(tmp_path).runs
    assert [case.agent for case in run.cases] == ["subagent-1"]


def test_the_sdks_events_go_by_number_and_a_damaged_one_costs_only_itself(tmp_path):
    events = shutil.copytree(FAULTS / "openhands-sdk/events", tmp_path / "events")
    for file in sorted(events.iterdir())[1:]:
        _, number, rest = file.name.split("-", 2)
        file.rename(events / f"event-{99_990 + int(number)}-{rest}")
    (events / "event-100020-cut.json").write_text('{"kind": "Act')
    [run] = scan(tmp_path).runs
    assert (run.outcomes, run.damage) == ("ffff", ["event-100020-cut.json: line 1: not a whole JSON record"])


def gemini_log(path, session, *times):
    call = {
        "name": "run_shell_command",
        "args": {"command": "make"},
        "status": "success",
        "result": [
            {"functionResponse": {"response": {"output": "Output: no rule\nExit Code: 2\nProcess Group PGID: 1"}}}
        ],
    }
    replies = [{"id": f"m{time}", "type": "gemini", "timestamp": time, "toolCalls": [call]} for time in times]
    return write_lines(path, [{"sessionId": session, "projectHash": "h"}, *replies])


@pytest.mark.parametrize("name", ["chats/session-2026-01-01T00-00-0123abcd.jsonl", "kept/renamed.jsonl"])
def test_geminis_subagents_join_their_parent_also_when_they_come_after_a_scan(user, name):
    parent = gemini_log(user.project / name, "0123abcd-ef", 1_780_000_000, 1_780_000_009)
    assert user.json("scan", parent)["totals"]["calls"] == 2
    gemini_log(parent.parent / "0123abcd-ef/helper.jsonl", "helper", 1_780_000_001, 1_780_000_002, 1_780_000_003)
    assert user.json("scan", parent)["totals"]["calls"] == 5
    [run] = scan(user.project).runs
    assert [(case.agent, case.calls) for case in run.cases] == [("helper", (2, 3, 4))]


def test_resuming_gemini_does_not_move_its_calls_in_time(tmp_path):
    records = rows(gemini_log(tmp_path / "run", "s", 1_780_000_000, 1_780_000_001, 1_780_000_002))
    restamped = [{"id": record["id"], "type": "gemini", "timestamp": 1_790_000_000} for record in records[1:]]
    [run] = scan(write_lines(tmp_path / "run", [*records, {"$set": {"messages": restamped}}])).runs
    assert run.cases[0].ended == 1_780_000_002


STRANGERS = {
    "messages like cline's": {"sessionId": "s", "messages": [{"role": "assistant", "content": [{"type": "tool_use"}]}]},
    "a fork of gemini": {"sessionId": "s", "projectHash": "h", "messages": [{"type": "user"}, {"type": "qwen"}]},
    "a stream like claude's": [
        {"type": "system", "subtype": "init", "session_id": "s"},
        {"type": "tool_call", "subtype": "started", "tool_call": {"shellToolCall": {"args": {"command": "make"}}}},
    ],
    "a pipeline": {"agent": "any", "steps": [{"run": "make"}]},
    "steps like atif's": {"agent": "x", "steps": [{"source": "model", "reply": {"tool_calls": [{"name": "bash"}]}}]},
}


@pytest.mark.parametrize("name", STRANGERS)
def test_another_agents_file_is_no_empty_run(tmp_path, name):
    path = write_lines(tmp_path / "run.json", [STRANGERS[name]])
    named, in_a_folder = scan(path), scan(tmp_path)
    assert (named.runs, len(named.errors)) == ([], 1)
    assert (in_a_folder.runs, in_a_folder.errors, in_a_folder.skipped) == ([], [], 1)


def test_a_run_without_calls_is_still_a_run(tmp_path):
    assert counts(scan(write_lines(tmp_path / "run", transcript("s", "What is a tool_use?")))) == (1, 0, 0)


def test_copied_context_and_an_events_further_keys_are_no_strangers_calls(tmp_path):
    calls = {"tool_calls": [{"function_name": "bash"}]}
    trajectory(tmp_path / "a.json", 0, steps=[{"source": "agent", "is_copied_context": True} | calls])
    write_lines(tmp_path / "b.jsonl", [{"type": "message", "text": "Hello."} | calls])
    assert counts(scan(tmp_path)) == (2, 0, 0)


@pytest.mark.parametrize("written", [float, str])
def test_token_counts_that_have_been_through_a_table(tmp_path, written):
    document = json.loads((FAULTS / "atif-cache-write.json").read_text(), parse_int=written)
    assert scan(write_lines(tmp_path / "run", [document])).totals.spent.dollars == 0.71


def test_an_empty_continuation_is_named(tmp_path):
    (tmp_path / "b.json").touch()
    [run] = scan(trajectory(tmp_path / "a.json", 1, continued_trajectory_ref="b.json")).runs
    assert run.damage == ["line 1: b.json holds no trajectory"]


def test_a_reference_to_a_pipe_does_not_hang(tmp_path):
    subprocess.run(["mkfifo", tmp_path / "b.json"], check=True)
    assert scan(trajectory(tmp_path / "a.json", 1, continued_trajectory_ref="b.json")).runs[0].damaged_lines == 1
