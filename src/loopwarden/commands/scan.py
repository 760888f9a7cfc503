"""`loopwarden scan`"""

import os
import sys
import time
from pathlib import Path

import click
import msgspec
from msgspec.structs import replace

from loopwarden.commands.context import LOOP_FOUND, UNREADABLE, console, current_settings
from loopwarden.commands.scan_stream import Stream, print_json
from loopwarden.commands.scanner import Scanner, warn
from loopwarden.engine.rules import THRESHOLDS, Rules
from loopwarden.hosts import readable_hosts, titles_of
from loopwarden.places import DEMO
from loopwarden.redact import printable
from loopwarden.scan.results import Findings, Problem
from loopwarden.scan.selection import Selection, minutes_in, parse_time
from loopwarden.scan.summary import summary_of
from loopwarden.transcripts.discovery import host_locations
from loopwarden.views.quantities import counted

_MONTHS_IN_A_YEAR = 12

_HELP = f"""Find loops in recorded runs.

PATH is a transcript or a folder of them, plain or compressed, in any supported format. It may be a URL such as
s3://bucket/runs/ or 's3://bucket/*/agent'. With no PATH, your own runs are scanned: those of
{titles_of(readable_hosts(), "and")}.

\b
Examples:
  loopwarden scan --demo
  loopwarden scan --since 7d --project .
  loopwarden scan runs/ --json --fail-on-loop
  loopwarden scan s3://bucket/runs/ --cluster tcp://scheduler:8786 --jsonl
"""


def _time(ctx: click.Context, param: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    minutes = minutes_in(text)
    if minutes and minutes <= _MONTHS_IN_A_YEAR:
        meant = f"For {counted(minutes, 'month')}, give {30 * minutes}d."
        warn(f"--{param.name} {text.strip()} means {counted(minutes, 'minute')} ago. {meant}")
    try:
        return parse_time(text, time.time(), ends_period=param.name == "until")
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
@click.option("--since", callback=_time, metavar="WHEN", help="Only since then: 90m (minutes), 12h, 7d, 2026-03-01.")
@click.option("--until", callback=_time, metavar="WHEN", help="Only until then. A date includes its day.")
@click.option(
    "--project", metavar="FOLDER", help="Only runs in this folder or its worktrees, given by path or by name."
)
@click.option(
    "--threshold", type=click.IntRange(THRESHOLDS[0], THRESHOLDS[-1]), help="Rounds that make a loop (default 3)."
)
@click.option(
    "--top",
    type=click.IntRange(0),
    default=10,
    help="Projects, loops and recurring failures to show (default 10); 0 shows all.",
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
    until: float | None,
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
    if since is not None and until is not None and until < since:
        raise click.UsageError("--until lies before --since.")
    rules = current_settings(threshold=threshold).rules_for_any_project
    selection = Selection(since, project, until)
    scanner = Scanner(rules, selection, jobs, cluster, cached=not (no_cache or demo), streaming=jsonl)
    stream = Stream(selection, rules)
    files: list[Findings] = []  # a stream keeps nothing, unless it is for the page
    unreadable = False
    for found in scanner.findings(_locations(paths, demo)):
        unreadable |= bool(found.errors)
        if jsonl:
            stream.print(found)
            _complain(found.errors)
        if html or not jsonl:
            files.append(found)
    stream.print_restarts()
    findings = summary_of(files, selection, rules)
    if html:
        _write_page(html, findings, rules)
    if not jsonl:
        if as_json:
            print_json(msgspec.to_builtins(findings))
        elif findings.runs:
            _print_report(findings, selection, top, demo)
        elif not findings.errors:
            click.echo(_why_empty(paths, selection, findings))
        _complain(findings.errors)
    if fail_on_loop and (stream.has_loop or any(run.cases for run in findings.runs)):
        sys.exit(LOOP_FOUND)
    if unreadable:
        sys.exit(UNREADABLE)


def _locations(paths: tuple[str, ...], demo: bool) -> list[str]:
    if demo:
        return [str(DEMO)]
    if paths:
        return list(paths)
    return host_locations(Path.home(), os.environ)


def _write_page(path: Path, findings: Findings, rules: Rules) -> None:
    from loopwarden.dashboard.report import write_report

    write_report(path, findings, rules)
    warn(f"Wrote {path}")


def _print_report(findings: Findings, selection: Selection, top: int, demo: bool) -> None:
    from loopwarden.views.scan_report import print_report

    if demo:  # where the package is installed is of no interest
        findings = replace(findings, runs=[replace(run, path=DEMO.name) for run in findings.runs])
        print_report(console(), findings, selection, top, "`loopwarden show --demo` gives its rounds.")
    else:
        print_report(console(), findings, selection, top)


def _complain(problems: list[Problem]) -> None:
    for problem in problems:
        warn(f"Cannot read {problem.path}: {problem.message}")


def _why_empty(paths: tuple[str, ...], selection: Selection, findings: Findings) -> str:
    if selection != Selection():
        from loopwarden.views.scan_totals import undated_remark

        flags = " and ".join(f"--{name}" for name, value in selection._asdict().items() if value is not None)
        return f"No run matches {flags}. {undated_remark(findings, selection)}".rstrip()
    if paths and findings.skipped:
        return f"No transcripts found there, only {counted(findings.skipped, 'file')} in no known format."
    if paths:
        return "No transcripts found there."
    return f"No runs of {titles_of(readable_hosts(), 'or')} found. Give a PATH, or try: loopwarden scan --demo"
