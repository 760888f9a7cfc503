"""Waiting for another agent, a job or a live program, and a terminal that is really stuck."""

import json

import pytest
from scenario import cases, events_in, shell, tool, write_lines


@pytest.mark.parametrize(
    "poll",
    [
        shell("crew status", "NAME    STATE     AGE\nparser  working   4m\ndocs    done      9m"),
        shell("crew ps", "parser | busy | 4m"),
        shell("curl -s localhost:8000/renders/7", '{"id": 7, "state": "generating"}'),
        shell("./peek.sh", "The reviewer is still thinking."),
        shell("cat worker.state", "working\n"),
        shell("tmux capture-pane -p -t parser", "Reading src/lexer.py\n"),
        tool("mcp__crew__list_agents", '[{"name": "a", "status": "completed"}, {"name": "b", "status": "active"}]'),
        tool("check_agent", "No new messages."),
        tool("getJobStatus", "Step 2 of 5"),
    ],
    ids=lambda poll: poll.command or poll.tool,
)
def test_a_poll_of_something_at_work_is_waiting(poll):
    assert cases(*[poll] * 8) == []


@pytest.mark.parametrize(
    "poll",
    [
        shell("crew status", "NAME    STATE   AGE\nparser  done    4m"),
        shell("git status", "On branch main\nnothing to commit, working tree clean"),
        shell("./check.sh", "The export is working."),
        shell("tmux capture-pane -p -t parser", "Wrote 3 files\nkim@box:~$ \n\n"),
        tool("check_agent", "The agent is idle."),
        tool("TaskOutput", "<status>completed</status>\nstill working on it\nall written"),
        tool("mcp__crm__set_plan", '{"status": "active"}', status="active"),
    ],
    ids=lambda poll: poll.command or poll.tool,
)
def test_a_poll_of_something_at_rest_is_a_loop(poll):
    assert [opened_at for _, opened_at, _ in cases(*[poll] * 4)] == [3]


def test_one_key_for_a_debugger_in_another_terminal():
    def step(line):
        return shell("tmux send-keys -t debug next Enter"), shell("tmux capture-pane -p", f"x = {line}\n(gdb)")

    assert cases(*(call for line in range(8) for call in step(line))) == []


def typed(keys, screen):
    return shell(keys, f"{screen}\n[The command has no new output after 10 seconds.]", None, ending="running")


def test_a_program_that_prompts_like_an_unfinished_line():
    assert cases(*(typed(f"weigh crate {n}", f"{n} kg\n>") for n in range(6))) == []
    assert cases(*(typed(f"x{n} <- {n}", ">") for n in range(6))) == []


@pytest.mark.parametrize("screen", [">", "> ls\n>", "ls\n>"])
def test_an_unfinished_line_that_swallows_commands(screen):
    assert cases(*[typed("ls", screen)] * 4) == [("stuck-terminal", 4, "open")]


def script(number, source, printed, header="Script completed"):
    call = {"type": "custom_tool_call", "call_id": f"c{number}", "name": "exec", "input": source}
    output = f"{header}\nWall time 5.0 seconds\nOutput:\n{printed}"
    result = {"type": "custom_tool_call_output", "call_id": f"c{number}", "output": output}
    return [{"type": "response_item", "payload": payload} for payload in (call, result)]


def polled(path, source, printed, **more):
    start = script(0, 'text((await tools.exec_command({cmd: "make"})).output)', "compiling")
    polls = [record for number in range(1, 20) for record in script(number, source, printed, **more)]
    return cases(*events_in(write_lines(path / "rollout.jsonl", start + polls)))


@pytest.mark.parametrize("printed", ["", "no news", json.dumps({"session_id": 12, "output": ""})])
@pytest.mark.parametrize("arguments", ['{session_id: 12, chars: ""}', '{"chars": "n\\n", "session_id": 12}', "job"])
def test_polls_in_code_mode(tmp_path, arguments, printed):
    assert polled(tmp_path, f"text((await tools.write_stdin({arguments})).output)", printed) == []


def test_polls_in_code_mode_of_a_process_that_is_gone(tmp_path):
    source = "await tools.write_stdin({session_id: 12})"
    assert polled(tmp_path, source, "Unknown process id 12", header="Script failed") == [("retry", 4, "open")]


def test_a_search_with_results_has_not_failed_over_a_missing_folder():
    missing = "rg: docs: No such file or directory (os error 2)"
    assert cases(*(shell(f"rg word{n} src docs", f"src/a.py:1:word{n}\n{missing}", 2) for n in range(4))) == []
    assert cases(*(shell(f"rg word{n} docs", missing, 2) for n in range(4))) == [("same-error", 4, "open")]
