"""`loopwarden scan`"""

import os
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import click
import msgspec

from loopwarden.commands.context import LOOP_FOUND, UNREADABLE, console, current_settings
from loopwarden.engine.rules import THRESHOLDS, Rules
from loopwarden.places import ASSETS, places
from loopwarden.redact import printable
from loopwarden.scan.results import Findings, Problem
from loopwarden.scan.selection import Selection, parse_since
from loopwarden.transcripts.discovery import Candidate, candidates, host_locations

_DEMO = ASSETS / "demo.jsonl"
_FILES_WORTH_A_BAR = 20
_FILES_HELD_WHEN_STREAMING = 2000


def _since(ctx: click.Context, param: click.Parameter, text: str | None) -> float | None:
    try:
        return None if text is None else parse_since(text, time.time())
    except (ValueError, OverflowError) as error:
        raise click.BadParameter("give an age such as 90m, 12h, 7d or 2w, or a date such as 2026-03-01") from error


def _report_path(ctx: click.Context, param: click.Parameter, path: Path | None) -> Path | None:
    if path is not None:
        from loopwarden.dashboard.report_file import ReportFileError, check_destination

        try:
            check_destination(path)
        except ReportFileError as error:
            raise click.BadParameter(printable(str(error))) from error
    return path


@click.command(short_help="Find loops in recorded runs.")
@click.argument("paths", nargs=-1, type=click.Path(readable=False), metavar="[PATH]...")
@click.option("--demo", is_flag=True, help="Scan a small bundled example.")
@click.option("--since", callback=_since, metavar="WHEN", help="Only runs active since then: 12h, 7d, 2026-03-01.")
@click.option("--project", metavar="FOLDER", help="Only runs in this folder, given by path or by name.")
@click.option(
    "--threshold", type=click.IntRange(THRESHOLDS[0], THRESHOLDS[-1]), help="Rounds that make a loop (default 3)."
)
@click.option("--top", type=click.IntRange(0), default=10, help="Loops to show (default 10); 0 shows all.")
@click.option("--json", "as_json", is_flag=True, help="Print everything as JSON.")
@click.option("--jsonl", is_flag=True, help="Print a line of JSON for each run and error, as they come.")
@click.option(
    "--html",
    type=click.Path(dir_okay=False, readable=False, path_type=Path),
    callback=_report_path,
    help="Also write a page to share, into a new file or over an earlier report.",
)
@click.option("--fail-on-loop", is_flag=True, help="Exit with status 3 if there is a loop.")
@click.option("--jobs", type=click.IntRange(1), help="Processes to use (default: one for each core).")
@click.option("--no-cache", is_flag=True, help="Read every file again, and store nothing.")
@click.option("--cluster", metavar="ADDRESS", help="Scan on the Dask cluster whose scheduler is at this address.")
def scan(
    paths: tuple[str, ...],
    demo: bool,
    since: float | None,
    project: str | None,
    threshold: int | None,
    top: int,
    as_json: bool,
    jsonl: bool,
    html: Path | None,
    fail_on_loop: bool,
    jobs: int | None,
    no_cache: bool,
    cluster: str | None,
) -> None:
    """Find loops in recorded runs.

    PATH is a transcript or a folder of them, plain or gzipped, in any supported format. It may be a URL such as
    s3://bucket/runs/. With no PATH, your own Claude Code, Codex, Gemini CLI and OpenCode runs are scanned.

    \b
    Examples:
      loopwarden scan --demo
      loopwarden scan --since 7d --project .
      loopwarden scan runs/ --json --fail-on-loop
      loopwarden scan s3://bucket/runs/ --cluster tcp://scheduler:8786 --jsonl
    """
    if demo and paths:
        raise click.UsageError("--demo takes no PATH.")
    if as_json and jsonl:
        raise click.UsageError("Give --json or --jsonl, not both.")
    if cluster is not None and not cluster.strip():
        raise click.UsageError("--cluster needs a scheduler's address, such as tcp://scheduler:8786.")
    rules = current_settings(threshold=threshold).rules
    locations = [str(_DEMO)] if demo else list(paths) or host_locations(Path.home(), os.environ)
    selection = Selection(since, project)
    findings = Findings()
    looped = unreadable = False
    for found in _results(locations, selection, rules, jobs, cluster, cached=not (no_cache or demo), streaming=jsonl):
        runs = list(filter(selection.holds, found.runs))
        looped = looped or any(run.cases for run in runs)
        unreadable = unreadable or bool(found.errors)
        if jsonl:
            _print_lines("run", runs)
            _print_lines("error", found.errors)
            _complain(found.errors)
        if html or not jsonl:
            findings.runs += runs
            findings.errors += found.errors
            findings.skipped += found.skipped
    if html:
        from loopwarden.dashboard.report import write_report

        write_report(html, findings, rules)
        _warn(f"Wrote {html}")
    if not jsonl:
        if as_json:
            _print_json(msgspec.to_builtins(findings))
        elif findings.runs:
            from loopwarden.views.scan_report import print_report

            if demo:
                findings.runs = [msgspec.structs.replace(run, path=_DEMO.name) for run in findings.runs]
            print_report(console(), findings, top)
        elif not findings.errors:
            click.echo(_why_empty(bool(paths), since is not None or project is not None))
        _complain(findings.errors)
    if fail_on_loop and looped:
        sys.exit(LOOP_FOUND)
    if unreadable:
        sys.exit(UNREADABLE)


def _results(
    locations: list[str],
    selection: Selection,
    rules: Rules,
    jobs: int | None,
    cluster: str | None,
    cached: bool,
    streaming: bool,
) -> Iterator[Findings]:
    """Files first, then URLs."""
    urls = [location for location in locations if "://" in location]
    if urls:
        from loopwarden.fleet.urls import is_url

        urls = list(filter(is_url, urls))
    files = list(filter(selection.may_hold, candidates([path for path in locations if path not in urls])))
    if cluster is None:
        # A pool and a cache keep their files' findings until they end, so a stream takes a share at a time.
        share = _FILES_HELD_WHEN_STREAMING if streaming else len(files) or 1
        for start in range(0, len(files), share):
            yield from _from_disk(files[start : start + share], rules, jobs, cached, with_bar=not streaming)
        files = []
    if urls or cluster is not None:
        from loopwarden.fleet.scanning import Fleet

        yield from Fleet(rules, jobs, cluster, _warn).scan(files, urls, selection.since, ordered=not streaming)


def _from_disk(
    files: list[Candidate], rules: Rules, jobs: int | None, cached: bool, with_bar: bool
) -> Iterator[Findings]:
    from loopwarden.scan.many_files import scan_files

    cache = None
    if cached:
        from loopwarden.scan.cache import Cache

        cache = Cache(places(os.environ).cache, rules)
    try:
        results = scan_files(files, rules, jobs, cache)
        yield from _with_progress(results, len(files)) if with_bar else results
    finally:
        if cache:
            cache.close()


def _print_lines(kind: str, items: Iterable[msgspec.Struct]) -> None:
    for item in items:
        _print_json({"type": kind, **msgspec.to_builtins(item)})


def _print_json(value: object) -> None:
    import json  # msgspec refuses a file name that is not text

    click.echo(json.dumps(value))


def _complain(problems: list[Problem]) -> None:
    for problem in problems:
        _warn(f"Cannot read {problem.path}: {problem.message}")


def _warn(text: str) -> None:
    click.echo(printable(text), err=True)


def _with_progress(results: Iterator[Findings], total: int) -> Iterable[Findings]:
    if total < _FILES_WORTH_A_BAR or not sys.stderr.isatty():
        return results
    from rich.progress import track

    # No refresh thread, since the workers may be forked while the bar is up.
    return track(results, "Scanning", total, auto_refresh=False, console=console(stderr=True), transient=True)


def _why_empty(paths_given: bool, filtered: bool) -> str:
    if filtered:
        return "No run matches --since and --project."
    if paths_given:
        return "No transcripts found there."
    return "No runs of Claude Code, Codex, Gemini CLI or OpenCode found. Give a PATH, or try: loopwarden scan --demo"
