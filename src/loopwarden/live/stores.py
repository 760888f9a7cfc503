"""The runs on disk and in memory. What changes in one is passed on to BB and to the exports."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from loopwarden.exports.bb_dispatch import ReportDispatch
from loopwarden.exports.dispatch import dispatch
from loopwarden.exports.news import News, news_between, untold
from loopwarden.live import followed, gate_notes
from loopwarden.live.gate_views import with_stamped_stage
from loopwarden.live.jobs import job_in, report_to_guard
from loopwarden.live.journal.database import Journal, JournalError
from loopwarden.live.journal.entries import Entry, Mentioned
from loopwarden.live.journal.runs import OpenRun, Runs
from loopwarden.live.journal.state import RunState
from loopwarden.live.request import Request
from loopwarden.settings import Settings
from loopwarden.units import DAY
from loopwarden.views.snapshot import LiveRun


class Stores:
    def __init__(self, folder: Path, code: str, *, resident: bool) -> None:
        self.folder = folder
        self.disk = Runs(Journal(folder), code)
        self._memory = Runs(Journal(None), code)
        self.all = (self.disk, self._memory)
        self._bb = ReportDispatch(folder, resident=resident)

    def chosen(self, settings: Settings) -> Runs:
        if settings.storage == "disk":
            return self.disk
        return self._memory

    @contextmanager
    def open(
        self, host: str, id: str, settings: Settings, request: Request, store: Runs | None = None
    ) -> Iterator[OpenRun]:
        """News is found inside the transaction, so by one process only, and leaves once that has held."""
        store = store or self.chosen(settings)
        news: list[News] = []
        with store.open(host, id, request.time) as run:
            has_listener = settings.exports or run.state.tab.job or job_in(request.environment)
            before = run.state.snapshot() if has_listener else None
            yield run
            if before and run.has_news:
                news = _take_news(run, before, request.time)
        if run.has_news:
            self._report_to_bb(run.state)
        dispatch(news, settings, request.environment, self.folder)
        if before and run.state.tab.job:
            report_to_guard(run.state.tab.job, run.state, before, news, request)

    def put_followed(self, store: Runs, run: LiveRun, added: list[Entry], settings: Settings, request: Request) -> None:
        news = followed.put(store, run, added, exports=settings.exports)
        dispatch(news, settings, request.environment, self.folder)

    def forget_old_runs(self, settings: Settings) -> None:
        earliest = time.time() - settings.keep_days * DAY
        gate_notes.forget_before(self.folder, earliest)
        for store in self.all:
            with suppress(JournalError):
                store.forget_before(earliest)

    def _report_to_bb(self, state: RunState) -> None:
        if state.thread and state.server:
            self._bb.send(state.server, with_stamped_stage(state.snapshot()))


def _take_news(run: OpenRun, before: LiveRun, now: float) -> list[News]:
    news, marks = untold(news_between(before, run.state.snapshot(), now), run.state.mentioned)
    for mark in marks:
        run.add(Mentioned(mark))
    return news
