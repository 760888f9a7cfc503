import gzip
import json
import signal
import subprocess
import time

import pytest
from agent import Agent
from scenario import DATA
from waiting import eventually

from loopwarden.engine.rules import Rules
from loopwarden.following.follower import Follower

STUCK = gzip.decompress((DATA / "hosts/claude-code/stuck.jsonl.gz").read_bytes())


def failing(command, times=1):
    return (
        json.dumps({"type": "tool", "tool": "Bash", "command": command, "output": command, "exit_code": 2}) + "\n"
    ) * times


def append(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.write(data if isinstance(data, bytes) else data.encode())


@pytest.fixture
def follow(user, monkeypatch):
    monkeypatch.setenv("LOOPWARDEN_HOME", str(user.state))

    def follow():
        follower = Follower(lambda: [str(user.home)], Rules(), time.time() + 0.01)
        return lambda: [case.evidence.command for _, case in follower.poll()]

    return follow


def test_old_history_is_quiet_until_its_loop_goes_on(user, follow):
    append(log := user.home / "run.jsonl", failing("old", 4))
    poll = follow()
    append(log, '{"type": "message", "text": "Hm."}\n')
    assert poll() == []
    append(log, failing("old", 2))
    assert poll() == ["old"]


def test_a_dismissal_ends_the_stretch_for_the_follower_too(user, follow):
    poll, log = follow(), user.home / "new/run.jsonl"
    idle = json.dumps({"type": "tool", "tool": "Bash", "command": "./jobs", "output": "none", "exit_code": 0}) + "\n"
    append(log, idle * 3)
    assert poll() == ["./jobs"]
    user.run("dismiss")
    append(log, failing("make", 3))
    assert poll() == ["make"]


def test_half_written_lines_truncation_and_rotation(user, follow):
    poll, log = follow(), user.home / "new/run.jsonl"
    append(log, failing("a", 3)[:-9])
    assert poll() == []
    append(log, failing("a")[-9:])
    assert poll() == ["a"]
    log.write_text(failing("b", 9))
    assert poll() == ["b"]
    log.rename(log.with_suffix(".1"))
    append(log, failing("c", 3))
    assert poll() == ["c"]
    log.with_suffix(".new").write_text(failing("c", 3))
    log.with_suffix(".new").replace(log)
    assert poll() == []


@pytest.mark.parametrize("name", ["claude-code/stuck", "codex/codemode-stuck", "gemini-cli/stuck"])
def test_a_case_is_raised_once_however_the_file_grows(user, follow, name):
    data, poll, raised = gzip.decompress((DATA / f"hosts/{name}.jsonl.gz").read_bytes()), follow(), []
    for start in range(0, len(data), 777):
        append(user.home / "run.jsonl", data[start : start + 777])
        raised += poll()
    assert len(raised) == 1


def test_the_command_shows_in_status_and_a_hooked_run_counts_once(user):
    with subprocess.Popen(
        ["loopwarden", "watch"], env=user.env, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as watch:
        try:
            assert b"Watching" in watch.stderr.readline()
            append(user.home / ".claude/projects/app/run.jsonl", STUCK)
            assert "the same way 3 times" in watch.stdout.readline().decode()
            [run] = eventually(lambda: user.json("status")["runs"])
            user.run("dismiss")
            assert user.json("status")["runs"][0]["cases"][0]["status"] == "dismissed"
            Agent(user, run["id"]).prompt()
            assert [each["followed"] for each in user.json("status")["runs"]] == [False]
        finally:
            watch.send_signal(signal.SIGINT)
    assert watch.returncode == 0
