"""`loopwarden scan`"""

import os
import sys
import time
from collections.abc import Iterable
from pathlib import Path

import click
import msgspec
from msgspec.structs import replace

from loopwarden.commands.context import LOOP_FOUND, UNREADABLE, console, current_settings
from loopwarden.commands.scanner import Scanner, warn
from loopwarden.engine.rules import THRESHOLDS, Rules
from loopwarden.hosts import host_titles
from loopwarden.places import DEMO
from loopwarden.redact import printable
from loopwarden.scan.recurring import recurring_in
from loopwarden.scan.restarts import restart_cases, with_restarts
from loopwarden.scan.results import Findings, Problem, Run, ScannedCase, totals_of
from loopwarden.scan.selection import Selection, parse_since
from loopwarden.transcripts.discovery import host_locations

_HELP = f"""Find loops in recorded runs.

PATH is a transcript or a folder of them, plain or gzipped, in any supported format. It may be a URL such as
s3://bucket/runs/. With no PATH, your own {host_titles("and")} runs are scanned.

\b
Examples:
  loopwarden scan --demo
  loopwarden scan --since 7d --project .
  loopwarden scan runs/ --json --fail-on-loop
  loopwarden scan s3://bucket/runs/ --cluster tcp://scheduler:8786 --jsonl
"""


def _since(ctx: click.Context, param: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    try:
        return parse_since(text, time.time())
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


@click.command(help=_HELP, short_help="Find loops in recorded runs.")
@click.argument("paths", nargs=-1, type=click.Path(readable=False), metavar="[PATH]...")
@click.option("--demo", is_flag=True, help="Scan a small bundled example.")
@click.option("--since", callback=_since, metavar="WHEN", help="Only runs active since then: 12h, 7d, 2026-03-01.")
@click.option("--project", metavar="FOLDER", help="Only runs in this folder, given by path or by name.")
@click.option(
    "--threshold", type=click.IntRange(THRESHOLDS[0], THRESHOLDS[-1]), help="Rounds that make a loop (default 3)."
)
@click.option(
    "--top",
    type=click.IntRange(0),
    default=10,
    help="Loops, and recurring failures, to show (default 10); 0 shows all.",
)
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
    if demo and paths:
        raise click.UsageError("--demo takes no PATH.")
    if as_json and jsonl:
        raise click.UsageError("Give --json or --jsonl, not both.")
    if cluster is not None and not cluster.strip():
        raise click.UsageError("--cluster needs a scheduler's address, such as tcp://scheduler:8786.")
    rules = current_settings(threshold=threshold).rules_for_any_project
    selection = Selection(since, project)
    scanner = Scanner(rules, selection, jobs, cluster, cached=not (no_cache or demo), streaming=jsonl)
    findings = Findings()  # a stream keeps nothing, unless it is for the page
    streamed: list[Run] = []
    looped = unreadable = False
    for found in scanner.findings(_locations(paths, demo)):
        if any(run.cases for run in found.runs):
            looped = True
        if found.errors:
            unreadable = True
        if jsonl:
            _print_stream(found)
            streamed += [_outline_of(run) for run in found.runs if run.started and run.project]
        if html or not jsonl:
            _add_to(findings, found)
    restarts = _print_restarts(streamed, rules) if jsonl else []
    findings.runs = with_restarts(findings.runs, rules)
    looped = looped or bool(restarts) or any(run.cases for run in findings.runs)
    if html:
        _write_page(html, findings, rules)
    if not jsonl:
        findings.recurring = recurring_in(findings.runs)
        findings.totals = totals_of(findings.runs)
        if as_json:
            _print_json(msgspec.to_builtins(findings))
        elif findings.runs:
            _print_report(findings, top, demo)
        elif not findings.errors:
            click.echo(_why_empty(paths, selection))
        _complain(findings.errors)
    if fail_on_loop and looped:
        sys.exit(LOOP_FOUND)
    if unreadable:
        sys.exit(UNREADABLE)


def _locations(paths: tuple[str, ...], demo: bool) -> list[str]:
    if demo:
        return [str(DEMO)]
    if paths:
        return list(paths)
    return host_locations(Path.home(), os.environ)


def _add_to(findings: Findings, found: Findings) -> None:
    findings.runs += found.runs
    findings.errors += found.errors
    findings.skipped += found.skipped


def _write_page(path: Path, findings: Findings, rules: Rules) -> None:
    from loopwarden.dashboard.report import write_report

    write_report(path, findings, rules)
    warn(f"Wrote {path}")


def _print_report(findings: Findings, top: int, demo: bool) -> None:
    from loopwarden.views.scan_report import print_report

    if demo:  # where the package is installed is of no interest
        findings = replace(findings, runs=[replace(run, path=DEMO.name) for run in findings.runs])
        print_report(console(), findings, top, "`loopwarden show --demo` gives its rounds.")
    else:
        print_report(console(), findings, top)


def _print_stream(found: Findings) -> None:
    _print_lines("run", [replace(run, ending=msgspec.UNSET) for run in found.runs])
    _print_lines("error", found.errors)
    _complain(found.errors)


def _outline_of(run: Run) -> Run:
    """As much of a run as a stream has to keep, to join it to others at the end."""
    return replace(run, cases=[], signals=[], outcomes="", damage=[], hints=[], failures=[])


def _print_restarts(runs: list[Run], rules: Rules) -> list[ScannedCase]:
    cases = []
    for index, case in restart_cases(runs, rules):
        _print_json({"type": "restarts", "path": runs[index].path, "case": msgspec.to_builtins(case)})
        cases.append(case)
    return cases


def _print_lines(kind: str, items: Iterable[msgspec.Struct]) -> None:
    for item in items:
        _print_json({"type": kind, **msgspec.to_builtins(item)})


def _print_json(value: object) -> None:
    import json  # msgspec refuses a file name that is not text

    click.echo(json.dumps(value))


def _complain(problems: list[Problem]) -> None:
    for problem in problems:
        warn(f"Cannot read {problem.path}: {problem.message}")


def _why_empty(paths: tuple[str, ...], selection: Selection) -> str:
    if selection != Selection():
        return "No run matches --since and --project."
    if paths:
        return "No transcripts found there."
    return f"No runs of {host_titles('or')} found. Give a PATH, or try: loopwarden scan --demo"
