"""Runs that `watch` or `run` follow. Their engine is in that process, and the journal has no calls."""

import time

import msgspec
from msgspec.structs import replace

from loopwarden.exports.news import News, news_between
from loopwarden.live.exporting import untold
from loopwarden.live.journal.database import Journal
from loopwarden.live.journal.entries import Dismissed, Entry, Mentioned, Reset
from loopwarden.live.journal.runs import Runs
from loopwarden.views.snapshot import LiveRun


def put(store: Runs, run: LiveRun, added: list[Entry], *, exports: bool) -> list[News]:
    """A case that the person has dismissed stays so, which the follower may not know yet."""
    namesakes = store.snapshots(id=run.id)
    stored = _records_of(run, namesakes)
    dismissed = _dismissed_in(stored)
    dismissed |= {entry.case for entry in added if isinstance(entry, Dismissed)}
    dismissed |= {case.id for case in run.open_cases if Reset() in added}
    cases = [replace(case, status="dismissed") if case.id in dismissed else case for case in run.cases]
    run = replace(run, cases=cases, followed=True)
    with store.journal.transaction():
        key = store.journal.key_of(f"{run.format} followed", run.id, run.updated)
        store.journal.put_snapshot(key, time.time(), msgspec.json.encode(run))
        if not exports or not all(known.followed for known in namesakes):  # its hooks tell of it
            return []
        return _news(store.journal, key, stored[0] if stored else _history(run), run)


def dismissed_cases(store: Runs, run: LiveRun) -> set[int]:
    return _dismissed_in(_records_of(run, store.snapshots(id=run.id)))


def _records_of(run: LiveRun, namesakes: list[LiveRun]) -> list[LiveRun]:
    return [known for known in namesakes if known.followed and known.started == run.started]


def _dismissed_in(records: list[LiveRun]) -> set[int]:
    return {case.id for known in records for case in known.cases if case.status == "dismissed"}


def _history(run: LiveRun) -> LiveRun | None:
    """A transcript is read from its start, so what is over at first sight may be weeks old. A screen has no past."""
    if run.format == "run":
        return None
    closed = [case for case in run.cases if case.status != "open"]
    return replace(run, cases=closed, signals=[] if run.open_cases else run.signals)


def _news(journal: Journal, key: int, before: LiveRun | None, run: LiveRun) -> list[News]:
    news = news_between(before, run, time.time())
    kept = list(journal.entries(key)) if news else []
    news, marks = untold(news, {entry.message for entry in kept if isinstance(entry, Mentioned)})
    for position, mark in enumerate(marks, journal.length(key)):
        journal.append(key, position, mark)
    return news


def without_doubles(runs: list[LiveRun]) -> list[LiveRun]:
    hooked = {run.id for run in runs if not run.followed}
    return [run for run in runs if not (run.followed and run.id in hooked)]
