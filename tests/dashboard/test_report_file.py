"""What `scan --html` writes to, and what it holds in memory."""

import os
import resource
import subprocess
import tracemalloc

import pytest
from scenario import write_lines

from loopwarden.engine.rules import Rules
from loopwarden.scan.one_file import steps_in

FAILURE = {"type": "tool", "tool": "Bash", "command": "make", "output": "error: no rule", "exit_code": 2}


@pytest.fixture
def report(user):
    write_lines(user.project / "run.jsonl", [FAILURE] * 3)
    return user.project / "report.html"


def scan_into(user, path, **options):
    command = ["loopwarden", "scan", "--no-cache", "run.jsonl", "--html", path]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "timeout": 120} | options
    return subprocess.run(command, cwd=user.project, env=user.env, **options)


def is_whole(page):
    return page.startswith("<!doctype html>") and "error: no rule" in page and "</html>" in page


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.jsonl", '{"type": "prompt", "text": "Hello"}\n'),
        ("just-begun.jsonl", ""),
        ("index.html", '<!doctype html>\n<html lang="en"><meta charset="utf-8"><title>loopwarden</title>Mine'),
        ("notes", "\n"),
    ],
)
@pytest.mark.parametrize("link", [None, os.symlink, os.link], ids=["itself", "symlink", "hard link"])
def test_another_file_is_refused_before_the_scan(user, report, name, text, link):
    if link is os.link and not text:
        text = "\n"  # a hard link does not tell that the empty file has a transcript's name
    theirs = user.project / name
    theirs.write_text(text)
    if link:
        link(theirs, report)
    done = user.run("scan", "run.jsonl", "--jsonl", "--html", report if link else theirs)
    assert (done.returncode, done.stdout, theirs.read_text()) == (2, "", text)
    assert "is not a loopwarden report" in done.stderr


def test_a_missing_folder_is_named_before_the_scan(user, report):
    done = user.run("scan", "run.jsonl", "--jsonl", "--html", "out/report.html")
    assert (done.returncode, done.stdout, "there is no folder" in done.stderr) == (2, "", True)


def test_a_new_report_can_be_read_by_others(user, report):
    scan_into(user, report, umask=0o022).check_returncode()
    assert (is_whole(report.read_text()), report.stat().st_mode & 0o777) == (True, 0o644)


@pytest.mark.parametrize("saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
def test_a_report_is_replaced_through_a_link_and_keeps_its_permissions(user, report, saved):
    earlier = user.home / "earlier"
    user.run("scan", "--demo", "--html", earlier)
    earlier.write_bytes(saved(earlier.read_text()))
    earlier.chmod(0o640)
    report.symlink_to(earlier)
    scan_into(user, report).check_returncode()
    assert (report.is_symlink(), is_whole(earlier.read_text()), earlier.stat().st_mode & 0o777) == (True, True, 0o640)


def test_an_empty_file_is_filled(user, report):
    (made := user.project / "tmp.a8Xk2").touch()
    scan_into(user, made).check_returncode()
    assert is_whole(made.read_text())


def test_standard_output_as_a_pipe_and_as_a_file(user, report):
    assert is_whole(scan_into(user, "/dev/stdout").stdout)
    report.write_text("earlier\n")
    with report.open("a") as log:
        scan_into(user, "/dev/stdout", stdout=log).check_returncode()
    first, rest = report.read_text().split("\n", 1)
    assert (first, is_whole(rest)) == ("earlier", True)


def test_a_fifo_is_written_to_and_stays_one(user, report):
    os.mkfifo(report)
    copy = user.home / "copy"
    with copy.open("w") as output, subprocess.Popen(["timeout", "120", "cat", report], stdout=output):
        scan_into(user, report).check_returncode()
    assert (report.is_fifo(), is_whole(copy.read_text())) == (True, True)


@pytest.mark.parametrize("found", ["nothing", "an empty file", "a report"])
def test_a_failure_half_way_leaves_things_as_they_were(user, report, found):
    if found == "a report":
        user.run("scan", "--demo", "--html", report)
    elif found == "an empty file":
        report.touch()

    def files():
        return {path: path.read_bytes() for path in user.project.iterdir() if path.is_file()}

    before = files()
    user.env["PYTHONDONTWRITEBYTECODE"] = "1"  # or the limit cuts those files too
    done = scan_into(user, report, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000)))
    assert (done.returncode, "report.html could not be written" in done.stderr, files()) == (1, True, before)


def test_the_calls_of_a_page_are_read_without_holding_the_transcript(tmp_path):
    reads = [{"type": "tool", "tool": "Read", "path": f"f{n}", "output": f"{n} " + "x" * 100_000} for n in range(200)]
    path = write_lines(tmp_path / "run.jsonl", [*reads, FAILURE])
    tracemalloc.start()
    try:
        steps = steps_in(str(path), None, Rules())
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert [step.number for step in steps] == list(range(1, 202))
    assert peak < path.stat().st_size / 4
    assert steps_in(str(path), None, Rules(), {1, 201}) == [steps[0], steps[-1]]
