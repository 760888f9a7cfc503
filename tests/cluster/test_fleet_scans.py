import json
import shutil
import subprocess
from itertools import count, islice

import pytest

from cluster.site import MANY, SECRET
from loopwarden.fleet.batches import SharedFile, batched
from loopwarden.fleet.urls import cause, shown


def beneath(prefix, report):
    """A local report, as it reads when the same files lie beneath a URL."""
    moved = {part: [each | {"path": prefix + each["path"]} for each in report[part]] for part in ("runs", "errors")}
    moved["runs"] = [run | {"copy_of": run["copy_of"] and prefix + run["copy_of"]} for run in moved["runs"]]
    # Runs that name no project go by their folder.
    recurring = [
        each if each["project"].startswith("/") else each | {"project": prefix + each["project"]}
        for each in report["recurring"]
    ]
    return report | moved | {"recurring": recurring}


def paths(entries):
    return [entry["path"] for entry in entries]


def as_lines(report):
    return [{"type": "run"} | run for run in report["runs"]] + [{"type": "error"} | each for each in report["errors"]]


def by_path(lines):
    return sorted(lines, key=lambda line: line["path"])


def test_a_cluster_reads_relative_paths_and_gives_the_local_report(site, cluster):
    arguments = ["./runs", "many", "absent.jsonl", "/dev/stdin", "--json", "--threshold", "4"]
    piped = (site.project / "runs/undated.jsonl").read_text()
    local = site.scan(*arguments, input=piped)
    there = site.scan(*arguments, "--cluster", cluster, input=piped)
    assert (there.stdout, there.stderr, there.returncode) == (local.stdout, local.stderr, 1)
    report = json.loads(there.stdout)
    assert paths(report["errors"]) == ["./runs/cut.jsonl", "absent.jsonl"]
    assert len(report["runs"]) > MANY
    assert report["runs"][-1]["path"] == "/dev/stdin"


@pytest.mark.parametrize("on_cluster", [False, True])
def test_a_bucket_of_over_a_page_gives_the_local_report(site, bucket, cluster, on_cluster):
    local = site.report("runs", "many")
    assert any(run["project"] == "/srv/shop" for run in local["runs"])
    assert [path.split("/")[1] for path in paths(local["runs"]) if "/subagents/" in path] == ["orphan"]
    options = ["--cluster", cluster] if on_cluster else ["--jobs", 2]
    assert site.report(f"{bucket}runs", f"{bucket}many/", *options) == beneath(bucket, local)
    assert not list((site.root / "tmp").glob("loopwarden-*"))


def test_overlapping_urls_give_each_run_once(site, bucket):
    given = ["runs/claude-code/subagent/", "runs/claude-code/subagent.jsonl.gz", "runs/claude-code", "runs/notes.txt"]
    assert site.report(*(bucket + path for path in given)) == beneath(bucket, site.report(*given))


def test_a_pattern_and_runs_of_several_files(site, bucket):
    local = site.report("parts/atif-continued", "parts/openhands-sdk", "runs/claude-code")
    assert [run["calls"] for run in local["runs"][:2]] == [4, 4]
    there = site.report(f"{bucket}par*/*-c[o]ntinued", f"{bucket}parts/**/event-*.json", f"{bucket}runs/claude-*/")
    assert there == beneath(bucket, local)


def test_patterns_in_other_stores(site):
    start = f"file://{site.project}/"
    patterns = [
        "parts/*/*.json",
        "runs/un?ated.jsonl",
        "runs/odd name [1]*.jsonl",
        "runs/*.absent",
        "runs/../many/0000.json",
    ]
    report = site.report(*(start + pattern for pattern in patterns))
    found = ["parts/atif-continued/trajectory.json", "runs/undated.jsonl", "runs/odd name [1]*.jsonl", patterns[-1]]
    assert paths(report["runs"]) == [start + path for path in found]
    assert [error["message"] for error in report["errors"]] == ["no object matches the pattern"]


def test_other_stores_and_archives(site, tmp_path):
    local = site.report("runs")
    assert site.report(f"file://{site.project}/runs") == beneath(f"file://{site.project}/", local)
    archive = shutil.make_archive(tmp_path / "runs", "zip", site.project, "runs")
    zipped = site.report(f"zip://runs::file://{archive}")
    assert [(run["path"], run["calls"]) for run in zipped["runs"]] == [
        (f"zip://{run['path']}::file://{archive}", run["calls"]) for run in local["runs"]
    ]


@pytest.mark.parametrize("on_cluster", [False, True])
def test_json_lines_hold_each_run_and_error(site, cluster, on_cluster):
    result = site.scan("runs", "--jsonl", "--fail-on-loop", *(["--cluster", cluster] if on_cluster else []))
    assert by_path(map(json.loads, result.stdout.splitlines())) == by_path(as_lines(site.report("runs")))
    assert result.returncode == 3


def test_selection_and_the_page(site, bucket, cluster, tmp_path):
    page = tmp_path / "page.html"
    chosen = site.report(f"{bucket}runs", "--project", "shop", "--cluster", cluster, "--html", page)
    assert chosen["runs"]
    assert chosen == beneath(bucket, site.report("runs", "--project", "shop"))
    assert chosen["runs"][0]["path"] in page.read_text()
    undated = f"{bucket}runs/undated.jsonl"
    assert paths(site.report(undated, "--since", "1d")["runs"]) == [undated]
    assert site.report(undated, f"{bucket}many", "--since", "2999-01-01", "--cluster", cluster)["runs"] == []


def test_denied_and_missing_objects_leave_the_others(site, bucket, cluster):
    urls = ["s3://mixed", "s3://closed/", "s3://closed/c.jsonl", f"{bucket}absent.jsonl", f"{bucket}absent/", "odd://a"]
    result = site.scan(*urls, "--cluster", cluster, "--json")
    report = json.loads(result.stdout)
    assert paths(report["runs"]) == ["s3://mixed/open/a.jsonl"]
    assert paths(report["errors"]) == ["s3://mixed/shut/b.jsonl", *urls[1:]]
    causes = ["access denied"] * 3 + ["no such object"] * 2 + ["Protocol not known"]
    assert [error["message"][: len(start)] for error, start in zip(report["errors"], causes, strict=True)] == causes
    assert result.returncode == 1


def test_a_login_in_a_url_is_used_and_never_shown(site, bucket, cluster, tmp_path):
    urls = [f"s3://owner:{SECRET}-owner@closed/", f"s3://owner:{SECRET}-wrong@mixed/"]
    result = site.scan(*urls, "--cluster", cluster, "--json", "--html", tmp_path / "page.html")
    report = json.loads(result.stdout)
    assert (paths(report["runs"]), paths(report["errors"])) == (["s3://closed/c.jsonl"], ["s3://mixed/"])
    assert "secret+value" not in result.stdout + result.stderr + (tmp_path / "page.html").read_text()


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("s3://key:hunter2/hunter2@bucket/a@b.jsonl", "s3://bucket/a@b.jsonl"),
        ("ftp://me:hunter2@hunter2@host/a", "ftp://host/a"),
        ("https://hunter2@host/a", "https://host/a"),
        ("https://host:8443/a@b?X-Amz-Signature=hunter2&x=1", "https://host:8443/a@b"),
        ("zip://runs::s3://key:hunter2@bucket/a.zip", "zip://runs::s3://bucket/a.zip"),
        ("zip://::s3://key:hunter2@bucket/a.zip", "zip://::s3://bucket/a.zip"),
    ],
)
def test_credentials_leave_urls_and_messages(url, expected):
    assert shown(url) == expected
    assert "hunter2" not in cause(OSError(f"cannot open {url} as hunter2"), url)


def test_small_files_share_a_batch_and_the_listing_is_not_read_ahead():
    taken = count()
    items = (((number, []), SharedFile("a", "/a", 2**30 if number == 40 else 100, False)) for number in taken)
    assert [len(batch) for batch in islice(batched(items), 3)] == [32, 8, 1]
    assert next(taken) == 42


@pytest.mark.parametrize("victim", ["worker", "scheduler"])
def test_a_death_midway_loses_nothing(site, bucket, victim):
    address, scheduler = site.start_scheduler()
    workers = site.start_workers(address, {}, {})
    client = site.start("loopwarden", "scan", f"{bucket}many", "--cluster", address, "--jsonl", stdout=subprocess.PIPE)
    # The client waits at the full pipe, so most batches have not even been sent.
    lines = [client.stdout.readline()]
    site.kill(workers[0] if victim == "worker" else scheduler)
    with client.stdout:
        lines += client.stdout
    status = client.wait()
    site.kill(scheduler, *workers)
    found = list(map(json.loads, lines))
    assert by_path(line for line in found if line["type"] == "run") == as_lines(beneath(bucket, site.report("many")))
    errors = [line["message"][:22] for line in found if line["type"] == "error"]
    assert (status, errors) == ((0, []) if victim == "worker" else (1, ["the scheduler was lost"]))
    assert "Traceback" not in client.log.read_text()


def only_error(site, *arguments, **env):
    result = site.scan("runs/undated.jsonl", *arguments, "--json", **env)
    report = json.loads(result.stdout)
    assert (paths(report["runs"]), result.returncode) == (["runs/undated.jsonl"], 1)
    [error] = report["errors"]
    assert error["message"] in result.stderr
    return error["message"]


def test_a_missing_extra(site):
    env = site.without("fsspec", "distributed")
    assert "loopwarden[cluster]" in only_error(site, "s3://fleet/runs", **env)
    assert "loopwarden[cluster]" in only_error(site, "--cluster", "127.0.0.1:1", **env)


def test_a_scheduler_with_no_worker_and_then_none_at_all(site):
    address, scheduler = site.start_scheduler()
    assert "no worker" in only_error(site, "--cluster", address)
    site.kill(scheduler)
    assert "cannot be reached" in only_error(site, "--cluster", address)


def test_only_workers_need_loopwarden_and_those_without_are_named(site):
    bare = site.without("loopwarden")
    address, scheduler = site.start_scheduler(**bare)
    unfit, fit = site.start_workers(address, bare, {})
    assert "worker cannot import loopwarden" in only_error(site, "--cluster", address)
    site.kill(fit)
    report = site.report("runs/undated.jsonl", "--cluster", address)
    site.kill(scheduler, unfit)
    assert len(report["runs"]) == 1
    assert report["errors"][0]["message"] == "no worker of the cluster can run loopwarden"


def test_a_plain_scan_imports_none_of_this(site):
    imports = site.scan("runs/undated.jsonl", "--json", PYTHONPROFILEIMPORTTIME="1").stderr
    assert "loopwarden.scan.results" in imports
    assert not [name for name in ("fsspec", "distributed", "loopwarden.fleet") if name in imports]


def test_wrong_usage(site):
    assert site.scan("runs", "--json", "--jsonl").returncode == 2
    assert site.scan("runs", "--cluster", "").returncode == 2
