"""Copies, forks and the formats of one trial stay listed, and count once."""

import gzip
import json
import shutil

import pytest
from scanning import FAIL, REPLY_DOLLARS, START, counts, fork, scan, transcript, zstd
from scenario import DATA, rows, write_lines
from written_runs import RED, ran

LOOP = transcript("parent", "Fix it.", *[FAIL] * 4)
LOOK = ("ls", None)


def folder_with(tmp_path, **runs):
    for name, records in runs.items():
        write_lines(tmp_path / f"{name}.jsonl", records)
    return tmp_path


def marks(findings):
    """For each file, the one that it is a copy of, or how many calls it has inherited."""

    def name(path):
        return path and path.rpartition("/")[2]

    return {name(run.path): name(run.copy_of) or (run.inherited and run.inherited.calls) for run in findings.runs}


@pytest.mark.parametrize(("ending", "pack"), [(".gz", gzip.compress), (".zst", zstd.compress)])
@pytest.mark.parametrize("records", [LOOP, [ran("pytest", RED, 1)] * 4], ids=["dated", "bare events"])
def test_a_packed_copy_gives_way_to_the_plain_file(tmp_path, records, ending, pack):
    plain = write_lines(tmp_path / "z.jsonl", records)
    (tmp_path / f"a.jsonl{ending}").write_bytes(pack(plain.read_bytes()))
    found = scan(tmp_path)
    assert marks(found) == {f"a.jsonl{ending}": "z.jsonl", "z.jsonl": None}
    assert (found.totals, found.recurring) == (scan(plain).totals, [])


def test_an_older_backup_is_a_copy_of_the_longer_run(tmp_path):
    found = scan(folder_with(tmp_path, backup=LOOP[:-2], run=LOOP))
    assert (marks(found)["backup.jsonl"], counts(found)) == ("run.jsonl", (1, 4, 1))


def test_runs_that_only_do_the_same_are_not_copies(tmp_path):
    bare = [ran("pytest", RED, 1)] * 3
    elsewhere = [record | {"sessionId": "other", "cwd": "/srv/blog"} for record in LOOP]
    twin = transcript("twin", "Fix it.", *[FAIL] * 4)
    found = scan(folder_with(tmp_path, a=bare, b=bare, parent=LOOP, twin=twin, elsewhere=elsewhere))
    assert (set(marks(found).values()), counts(found)) == ({None}, (5, 18, 5))


@pytest.mark.parametrize("declared", [True, False])
def test_a_fork_counts_only_what_it_adds(tmp_path, declared):
    found = scan(folder_with(tmp_path, a=fork(LOOP, "a", "Look.", LOOK, declared=declared), parent=LOOP))
    assert (marks(found), counts(found), found.recurring) == ({"a.jsonl": 4, "parent.jsonl": None}, (2, 5, 1), [])
    assert (found.totals.spent.dollars, found.totals.spent_in_all.dollars) == (4 * REPLY_DOLLARS, 5 * REPLY_DOLLARS)
    assert found.totals.spent_in_all.seconds == 80 + 20
    assert [case.inherited for run in found.runs for case in run.cases] == [True, False]


def test_a_loop_that_goes_on_in_a_fork_is_one_loop_with_all_its_rounds(tmp_path):
    found = scan(folder_with(tmp_path, a=fork(LOOP, "a", "Again.", FAIL, FAIL), parent=LOOP))
    assert (counts(found), found.totals.spent.calls, found.totals.spent.dollars) == ((2, 6, 1), 6, 6 * REPLY_DOLLARS)
    assert [(each.times, each.runs) for each in found.recurring] == [(6, 2)]


def test_a_loop_that_opens_only_in_the_fork_is_the_forks(tmp_path):
    parent = transcript("parent", "Fix it.", FAIL, FAIL)
    found = scan(folder_with(tmp_path, a=fork(parent, "a", FAIL, FAIL), parent=parent))
    assert (counts(found), found.totals.spent.calls) == ((2, 4, 1), 2)


def test_forks_of_a_parent_that_is_gone_still_show_its_loop_once(tmp_path):
    a, b = fork(LOOP, "a", "Look.", LOOK), fork(LOOP, "b", "Look.", LOOK, start=START + 7200)
    grandchild = fork(a, "c", "Look again.", LOOK, start=START + 9000)
    assert counts(scan(folder_with(tmp_path, a=a))) == (1, 5, 1)
    assert counts(scan(folder_with(tmp_path, b=b, c=grandchild))) == (3, 7, 1)


@pytest.mark.parametrize("repeats_opening_record", [True, False])
def test_an_older_codex_fork_replays_its_parent_under_new_times(tmp_path, repeats_opening_record):
    parent = [row for row in rows(DATA / "faults/codex-cache-write.jsonl.gz") if row["type"] != "token_usage_record"]
    opening = {"type": "session_meta", "payload": {"id": "fork", "forked_from_id": parent[0]["payload"]["id"]}}
    own = {"type": "response_item", "payload": {"type": "function_call", "name": "update_plan", "call_id": "own"}}
    replayed = [opening, *parent[0 if repeats_opening_record else 1 :], own]
    records = [record | {"timestamp": "2026-12-28T00:00:00Z"} for record in replayed]
    found = scan(folder_with(tmp_path, fork=records, parent=parent))
    assert (marks(found), counts(found)) == ({"fork.jsonl": 6, "parent.jsonl": None}, (2, 7, 1))
    assert found.totals.spent_in_all.tokens == scan(tmp_path / "parent.jsonl").totals.spent_in_all.tokens == 7350


def test_each_trial_counts_once_though_its_formats_differ_and_it_is_like_the_next(tmp_path):
    for trial in ("one", "two"):
        agent = tmp_path / trial / "agent"
        write_lines(
            agent / "sessions/projects/-app/s.jsonl", transcript(trial, "Fix it.", *[("pytest", RED)] * 4, LOOK)
        )
        document = json.loads((DATA / "faults/atif-cache-write.json").read_text())
        write_lines(agent / "trajectory.json", [document | {"session_id": f"harbor-{trial}"}])
    found = scan(tmp_path)
    assert (len(found.runs), counts(found)) == (4, (2, 10, 2))


def test_a_copy_among_restarts_is_no_further_round(tmp_path):
    for number in range(2):
        write_lines(tmp_path / f"{number}.jsonl", transcript(f"s{number}", "Fix it.", FAIL, start=START + 60 * number))
    shutil.copy(tmp_path / "1.jsonl", tmp_path / "2.jsonl")
    assert counts(scan(tmp_path)) == (2, 2, 0)


def test_the_report_the_stream_and_show_count_once_too(user):
    runs = folder_with(user.home / ".claude/projects/shop", a=LOOP, b=fork(LOOP, "b", "Look.", LOOK), c=LOOP)
    report = user.run("scan", COLUMNS="200").stdout
    assert report.startswith("1 loop in 1 of 2 runs (5 calls)\nLoops took 80% of all calls and 80% of all spending")
    assert "Not counted again: 1 copy, and what 1 fork inherited." in report
    assert (report.count("╭"), report.count("Bash failed"), "What to change" in report) == (1, 1, False)
    lines = [json.loads(line) for line in user.run("scan", "--jsonl").stdout.splitlines()]
    assert [line["copy_of"] for line in lines] == [None, None, str(runs / "a.jsonl")]
    assert lines[1]["inherited"] == {"path": str(runs / "a.jsonl"), "id": "parent", "calls": 4}
    assert "Round 4" in user.run("show", "parent", "--all").stdout
