"""Runs that `watch` or `run` follow. Their engine is in that process, and the journal has no calls."""

import time

import msgspec
from msgspec.structs import replace

from loopwarden.engine.cases import Case
from loopwarden.exports.news import News, news_between, untold
from loopwarden.live.journal.database import Journal
from loopwarden.live.journal.entries import Dismissed, Entry, Mentioned, Reset
from loopwarden.live.journal.runs import Runs
from loopwarden.views.snapshot import Gates, LiveRun, Stop


def put(store: Runs, run: LiveRun, added: list[Entry], *, exports: bool) -> list[News]:
    """Store the run and return its news. A dismissed case stays so, which the follower may not know yet."""
    namesakes = store.snapshots(id=run.id)
    records = _records_of(run, namesakes)
    dismissed = _dismissed_in(records) | _dismissed_by(added, run)
    run = replace(run, cases=[_with_dismissal(case, dismissed) for case in run.cases], followed=True)
    has_hooks = any(not known.followed for known in namesakes)  # which tell its news themselves
    with store.journal.transaction():
        key = store.journal.key_of(f"{run.format} followed", run.id, run.updated)
        store.journal.put_snapshot(key, time.time(), msgspec.json.encode(run))
        if has_hooks or not exports:
            return []
        before = records[0] if records else _before_first_sight(run)
        return _take_news(store.journal, key, before, run)


def dismissed_cases(store: Runs, run: LiveRun) -> set[int]:
    return _dismissed_in(_records_of(run, store.snapshots(id=run.id)))


def without_doubles(runs: list[LiveRun]) -> list[LiveRun]:
    """A run that is both hooked and followed is shown as its hooks know it."""
    hooked = {run.id for run in runs if not run.followed}
    return [run for run in runs if not (run.followed and run.id in hooked)]


def as_killed(run: LiveRun) -> LiveRun:
    """`run -kill` interrupts its command at the first case."""
    if not run.cases:
        return run
    case = run.cases[-1]
    return replace(run, stop=Stop(case.id, f"{case.summary}, so the command was interrupted.", run.updated))


def _records_of(run: LiveRun, namesakes: list[LiveRun]) -> list[LiveRun]:
    return [known for known in namesakes if known.followed and known.started == run.started]


def _dismissed_in(records: list[LiveRun]) -> set[int]:
    return {case.id for known in records for case in known.cases if case.status == "dismissed"}


def _dismissed_by(added: list[Entry], run: LiveRun) -> set[int]:
    dismissed = {entry.case for entry in added if isinstance(entry, Dismissed)}
    if Reset() in added:
        dismissed |= {case.id for case in run.open_cases}
    return dismissed


def _with_dismissal(case: Case, dismissed: set[int]) -> Case:
    if case.id in dismissed:
        return replace(case, status="dismissed")
    return case


def _before_first_sight(run: LiveRun) -> LiveRun:
    """A transcript is read from its start, so what is over at first sight may be weeks old. A screen has no past."""
    if run.format == "run":
        return replace(run, cases=[], signals=[], told=[], gates=Gates())
    if not run.open_cases:
        return run
    return replace(run, cases=[case for case in run.cases if case.status != "open"], signals=[])


def _take_news(journal: Journal, key: int, before: LiveRun, run: LiveRun) -> list[News]:
    news = news_between(before, run, time.time())
    if not news:
        return []
    news, marks = untold(news, {entry.message for entry in journal.entries(key) if isinstance(entry, Mentioned)})
    for position, mark in enumerate(marks, journal.length(key)):
        journal.append(key, position, Mentioned(mark))
    return news
