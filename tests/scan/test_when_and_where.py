"""Where runs are found, which project they belong to, and when their loops were."""

import gzip
import os
import shutil
import sqlite3
from contextlib import closing

import pytest
from scanning import FAIL, START, counts, scan, transcript
from scenario import DATA, write_lines
from written_runs import RED, ran

from loopwarden.scan.projects import names_of, project_of_run
from loopwarden.transcripts.discovery import host_locations
from loopwarden.units import DAY

LOOP = ["Fix it.", *[FAIL] * 3]


def test_a_loop_is_dated_by_its_own_calls(tmp_path):
    later = transcript("later", "Next task: build it.", *[("make", "Error: no rule")] * 3, start=START + 30 * DAY)
    path = write_lines(tmp_path / "run", transcript("s", *LOOP) + later)

    def commands(**period):
        [run] = scan(path, **period).runs
        assert [failure.command for failure in run.failures] == [case.evidence.command for case in run.cases]
        return [case.evidence.command for case in run.cases]

    first, _ = scan(path).runs[0].cases
    assert (first.started, first.ended) == (START + 20, START + 60)
    assert (commands(since=START + DAY), commands(until=START + DAY)) == (["make"], ["pytest -q"])
    assert commands(since=START + DAY, until=START + 2 * DAY) == []
    assert scan(path, until=START - 1).runs == []


def test_a_loop_of_words_is_dated_by_them(tmp_path):
    words = {"type": "message", "text": "I will now continue with the implementation of the plan as discussed."}
    nudge = {"type": "prompt", "text": "Continue.", "automatic": True}
    events = [event | {"time": START + second} for second, event in enumerate([nudge, words] * 6)]
    path = write_lines(tmp_path / "run", [*events, ran("ls") | {"time": START + 30 * DAY}])
    assert (counts(scan(path))[2], counts(scan(path, since=START + DAY))[2]) == (1, 0)


def test_an_undated_run_goes_by_its_file_and_the_report_says_so(user):
    for name, written in {"old": START, "new": START + 30 * DAY}.items():
        os.utime(write_lines(user.project / name, [ran("pytest", RED, 1)] * 3), (written, written))
    assert [run.path[-3:] for run in scan(user.project, until=START + DAY).runs] == ["old"]
    report = user.run("scan", "old", "new", "--since", "2026-06-01").stdout
    assert report.startswith("1 loop in 1 run")
    assert "2 undated runs, placed by when the file was last written: 1 left out." in report


def test_until_includes_its_day_and_a_minute_is_not_taken_for_a_month(user):
    write_lines(user.project / "run", transcript("s", *LOOP))  # in the evening of 28 May 2026
    day = user.json("scan", "run", "--since", "2026-05-28", "--until", "2026-05-28", TZ="UTC")
    assert day["totals"]["loops"] == 1
    done = user.run("scan", "run", "--since", "1m", "--fail-on-loop")
    assert (done.returncode, done.stderr) == (0, "--since 1m means 1 minute ago. For 1 month, give 30d.\n")
    assert user.run("scan", "run", "--since", "1d", "--until", "2d").returncode == 2


def test_a_run_whose_parts_are_recent_is_not_passed_over(tmp_path):
    events = shutil.copytree(DATA / "faults/openhands-sdk/events", tmp_path / "events")
    for file in events.iterdir():
        os.utime(file, (START, START + (0 if "-00000-" in file.name else 2 * DAY)))
    assert counts(scan(tmp_path, since=START + DAY)) == (1, 4, 1)


def test_worktrees_belong_to_their_repository(user, tmp_path):
    user.git("commit", "--allow-empty", "-m", "Start")
    folders = [user.project, tmp_path / "trees/1", user.project / ".worktrees/2"]
    for number, folder in enumerate(folders):
        if number:
            user.git("worktree", "add", folder)
        write_lines(tmp_path / f"runs/{number}", transcript(f"s{number}", *LOOP, cwd=str(folder)))
    write_lines(tmp_path / "runs/namesake", transcript("n", *LOOP, cwd="/srv/other/app"))
    found = scan(tmp_path / "runs")
    assert [(each.project, each.loops) for each in found.projects] == [(str(user.project), 3), ("/srv/other/app", 1)]
    assert [(each.project, each.runs) for each in found.recurring] == [(str(user.project), 3)]
    assert [run.folder for run in scan(tmp_path / "runs", project=str(user.project)).runs] == list(map(str, folders))


@pytest.mark.parametrize(
    ("folder", "project"),
    [
        ("/gone/cli/.worktrees/1", "/gone/cli"),
        ("/gone/cli/.worktrees/feat/packages", "/gone/cli"),
        ("/gone/cli/.claude/worktrees/brave-otter", "/gone/cli"),
        ("/gone/cli.worktrees/fix", "/gone/cli"),
        (r"C:\gone\cli\.worktrees\1", r"C:\gone\cli"),
        ("/gone/.codex/worktrees/3f2a/cli", "/gone/.codex/worktrees/cli"),
        ("/gone/conductor/workspaces/cli/kabul", "/gone/conductor/workspaces/cli"),
        ("/gone/worktrees/cli/fix/login", "/gone/worktrees/cli"),
        ("/Users/dev/.claude-worktrees/cli/brave-otter", "/Users/dev/.claude-worktrees/cli"),
        ("/home/dev/.worktrees/cli/fix", "/home/dev/.worktrees/cli"),
        ("/home/dev/cli.worktrees/fix", "/home/dev/cli"),
        ("/gone/worktrees/cli", "/gone/worktrees/cli"),
        ("/gone/git-worktrees-guide/docs", "/gone/git-worktrees-guide/docs"),
        ("/gone/cli/", "/gone/cli"),
    ],
)
def test_a_worktree_that_is_gone_is_known_by_its_path(folder, project):
    assert project_of_run(folder) == project


def test_a_name_is_as_long_as_it_has_to_be():
    names = names_of(["/a/clientA/api", "/a/clientB/api", "/a/shop", "/shop", r"C:\dev\blog", "/"])
    assert list(names.values())[1:] == ["clientA/api", "clientB/api", "a/shop", "/shop", "blog", "/"]


def found_at_home(home, **environment):
    return scan(*host_locations(home, environment))


def test_linked_folders_are_followed_once_and_never_upwards(tmp_path):
    projects = tmp_path / "home/.claude/projects"
    projects.mkdir(parents=True)
    write_lines(tmp_path / "disk/shop/s.jsonl", transcript("s", *LOOP))
    write_lines(tmp_path / "home/private.jsonl", transcript("p", *LOOP))
    for name, target in {"a": "disk/shop", "b": "disk/shop", "up": "home"}.items():
        (projects / name).symlink_to(tmp_path / target)
    (tmp_path / "disk/shop/back").symlink_to(projects)
    assert [run.path for run in found_at_home(tmp_path / "home").runs] == [str(projects / "a/s.jsonl")]


def test_a_linked_transcript_has_its_subagents(tmp_path):
    (tmp_path / "latest").symlink_to(DATA / "hosts/claude-code/subagent.jsonl.gz")
    assert scan(tmp_path).runs[0].calls == 5


def test_geminis_sandbox_folder(tmp_path):
    chats = tmp_path / ".cache/.gemini/tmp/app/chats"
    chats.mkdir(parents=True)
    shutil.copy(DATA / "hosts/gemini-cli/stuck.jsonl.gz", chats)
    assert found_at_home(tmp_path).totals.loops == 1


def test_opencodes_database_is_found_by_its_variable_and_read_with_its_log_through_a_link(tmp_path):
    data = tmp_path / ".local/share/opencode"
    data.mkdir(parents=True)
    with closing(sqlite3.connect(data / "mine.sqlite")) as writer:  # while it is open, all stays in the log
        writer.execute("PRAGMA journal_mode = WAL")
        writer.executescript(gzip.decompress((DATA / "hosts/opencode/stuck.sql.gz").read_bytes()).decode())
        loops = [found_at_home(tmp_path, OPENCODE_DB=name).totals.loops for name in ("mine.sqlite", ":memory:")]
        assert loops == [1, 0]
        (tmp_path / "link.db").symlink_to(data / "mine.sqlite")
        assert found_at_home(tmp_path, OPENCODE_DB=str(tmp_path / "link.db")).totals.loops == 1
