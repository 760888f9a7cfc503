import gzip
import json
import os
import pty
import shutil
import sqlite3
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest
from scenario import DATA, write_lines

STUCK = DATA / "hosts/claude-code/stuck.jsonl.gz"
HEALTHY = DATA / "hosts/claude-code/healthy.jsonl.gz"


def failing(times=3, **more):
    return [{"type": "tool", "tool": "Bash", "command": "make", "output": "cannot link", "exit_code": 2} | more] * times


def test_the_readme_shows_what_the_demo_prints(user):
    shown = (Path(__file__).parents[2] / "README.md").read_text().partition("```text\n")[2].partition("```")[0]
    assert "edit-retry" in shown
    assert user.run("scan", "--demo", COLUMNS="90", TZ="UTC").stdout.startswith(shown)


def test_json_has_the_fixed_shape(user):
    write_lines(user.project / "runs/a.log", failing(4))
    report = user.json("scan", "./runs")
    [run] = report["runs"]
    [case] = run["cases"]
    assert (report["schema"], report["errors"]) == (1, [])
    assert (run["path"], run["format"], run["calls"]) == ("./runs/a.log", "events", 4)
    assert {key: case[key] for key in ("kind", "agent", "opened_at", "calls", "status")} == {
        "kind": "retry",
        "agent": "main",
        "opened_at": 3,
        "calls": [1, 2, 3, 4],
        "status": "open",
    }
    assert case["spent"] == {"calls": 4, "seconds": None, "tokens": None, "dollars": None, "estimated": False}
    evidence = {"tool": "Bash", "failures": 4, "threshold": 3, "threshold_source": "static"}
    assert run["signals"] == [{"kind": "repeated_tool_failure", "severity": "warning", "evidence": evidence}]


def test_exit_status(user):
    assert user.run("scan", STUCK).returncode == 0
    assert user.run("scan", STUCK, "--fail-on-loop").returncode == 3
    assert user.run("scan", HEALTHY, "--fail-on-loop").returncode == 0
    assert user.run("scan", STUCK, "--threshold", "2").returncode == 2
    assert user.run("scan", "--since", "lately").returncode == 2


def test_an_unreadable_file_is_named_and_the_others_are_reported(user):
    done = user.run("scan", "gone.jsonl", STUCK)
    assert (done.returncode, done.stderr) == (1, "Cannot read gone.jsonl: no such file or directory\n")
    assert "1 loop in 1 run" in done.stdout


def test_a_folder_may_hold_other_files_and_subagents(user):
    shutil.copytree(DATA / "hosts/claude-code/subagent", user.project / "runs/subagent")
    shutil.copy(DATA / "hosts/claude-code/subagent.jsonl.gz", user.project / "runs")
    (user.project / "runs/notes.md").write_text("# Notes")
    (user.project / "runs/cut.jsonl").write_text('{"type": "us')
    report = user.json("scan", "runs")
    assert [(run["path"], run["calls"]) for run in report["runs"]] == [("runs/subagent.jsonl.gz", 5)]
    assert ([error["path"] for error in report["errors"]], report["skipped"]) == (["runs/cut.jsonl"], 1)


def test_a_bare_scan_finds_each_hosts_runs(user):
    assert "--demo" in user.run("scan").stdout
    folders = {
        "claude-code": ".claude/projects/-app",
        "codex": ".codex/sessions/2026",
        "gemini-cli": ".gemini/tmp/app/chats",
    }
    for host, folder in folders.items():
        (user.home / folder).mkdir(parents=True)
        (user.home / folder / "run.jsonl").write_bytes(
            gzip.decompress((DATA / "hosts" / host / "stuck.jsonl.gz").read_bytes())
        )
    database = user.home / ".local/share/opencode/opencode.db"
    database.parent.mkdir(parents=True)
    with sqlite3.connect(database) as connection:
        connection.executescript(gzip.decompress((DATA / "hosts/opencode/stuck.sql.gz").read_bytes()).decode())
    found = [(run["format"], len(run["cases"])) for run in user.json("scan")["runs"]]
    assert found == [("claude-code", 1), ("codex", 1), ("gemini-cli", 1), ("opencode", 1)]


def test_since_and_project(user):
    write_lines(user.project / "old", failing(time="2020-01-01T00:00:00Z", cwd="/work/shop"))
    write_lines(user.project / "new", failing(time="2021-06-01T00:00:00Z", cwd=str(user.project / "src")))

    def paths(*options):
        return [run["path"] for run in user.json("scan", "old", "new", *options)["runs"]]

    assert paths("--since", "2021-01-01") == paths("--project", ".") == ["new"]
    assert paths("--project", "shop") == ["old"]
    assert paths("--since", "7d") == paths("--project", "sho") == []


def test_the_cache_never_gives_a_stale_answer(user):
    def opened(*options):
        return [case["opened_at"] for case in user.json("scan", "run", *options)["runs"][0]["cases"]]

    write_lines(user.project / "run", failing(2))
    assert opened() == opened() == []
    write_lines(user.project / "run", failing(4))
    assert (opened(), opened("--threshold", "4")) == ([3], [4])
    cache = Path(user.env["LOOPWARDEN_HOME"], "cache/scan.sqlite")
    cache.write_text("damaged" * 1000)
    assert opened() == [3]
    assert cache.read_bytes().startswith(b"SQLite")


def test_a_file_that_its_folders_scan_skipped_is_an_error_when_named(user):
    (user.project / "runs").mkdir()
    (user.project / "runs/other.json").write_text('{"name": "shop"}')
    assert user.json("scan", "runs")["errors"] == []
    assert [error["path"] for error in user.json("scan", "runs/other.json")["errors"]] == ["runs/other.json"]


def test_several_processes_find_the_same(user):
    alone, together = (user.json("scan", DATA / "scenarios", "--no-cache", "--jobs", jobs) for jobs in (1, 2))
    assert len(alone["runs"]) == 46
    assert alone == together


def test_agents_text_stays_text_and_secrets_stay_out(user):
    name = os.fsdecode(b"run \xff[red]\x1b[2J")
    write_lines(
        user.project / name, failing(command="make [bold]x[/] TOKEN=hunter2hunter2", output="\x1b]0;t\x07no :smile:")
    )
    report = user.run("scan", name).stdout
    assert "make [bold]x[/] TOKEN=[masked]" in report
    assert "no :smile:" in report
    assert "\x1b" not in report
    assert user.json("scan", name)["runs"][0]["path"] == name


@pytest.mark.parametrize("plain", [False, True])
def test_a_terminal_gets_a_progress_bar_and_colour_unless_told_otherwise(user, plain):
    ours, theirs = pty.openpty()
    env = user.env | {"TERM": "xterm-256color"} | ({"NO_COLOR": "1"} if plain else {})
    with subprocess.Popen(
        ["loopwarden", "scan", DATA / "scenarios"], stdout=theirs, stderr=theirs, env=env, cwd=user.project
    ):
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # Linux ends a terminal's output with EIO
            while chunk := os.read(ours, 65536):
                shown += chunk
    assert b"Scanning" in shown
    assert (b"\x1b[31m" in shown) != plain


def test_a_pipe_can_be_scanned(user):
    lines = "".join(json.dumps(record) + "\n" for record in failing())
    assert "1 loop" in user.run("scan", "/dev/stdin", input=lines).stdout


def test_shell_completion(user):
    assert "_LOOPWARDEN_COMPLETE" in user.run("completion", "zsh").stdout
    done = user.run(_LOOPWARDEN_COMPLETE="bash_complete", COMP_WORDS="loopwarden scan --thr", COMP_CWORD="2")
    assert done.stdout.split() == ["plain,--threshold"]
