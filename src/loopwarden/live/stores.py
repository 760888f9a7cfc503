"""The runs on disk and in memory. What changes in one is passed on to BB and to the exports."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from loopwarden.exports.news import News, news_between
from loopwarden.live import gate_notes
from loopwarden.live.courier import Courier, Parcel
from loopwarden.live.exporting import export, untold
from loopwarden.live.gate_views import with_stamped_stage
from loopwarden.live.journal.database import Journal, JournalError
from loopwarden.live.journal.runs import OpenRun, Runs
from loopwarden.live.request import Request
from loopwarden.settings import Settings

DAY = 86_400


class Stores:
    def __init__(self, folder: Path, code: str, *, resident: bool) -> None:
        self.folder = folder
        self.disk = Runs(Journal(folder), code, self._report_to_bb)
        self._memory = Runs(Journal(None), code, self._report_to_bb)
        self.all = (self.disk, self._memory)
        self._courier = Courier(resident=resident)

    def chosen(self, settings: Settings) -> Runs:
        return self.disk if settings.storage == "disk" else self._memory

    @contextmanager
    def open(
        self, host: str, id: str, settings: Settings, request: Request, store: Runs | None = None
    ) -> Iterator[OpenRun]:
        """News is found inside the transaction, so by one process only, and leaves once that has held."""
        news: list[News] = []
        with (store or self.chosen(settings)).open(host, id, request.time) as run:
            before = run.state.snapshot() if settings.exports else None
            yield run
            if before and run.has_news:
                news, marks = untold(news_between(before, run.state.snapshot(), request.time), run.state.mentioned)
                for mark in marks:
                    run.add(mark)
        export(news, settings, request.environment, self.folder)

    def forget_old_runs(self, settings: Settings) -> None:
        moment = time.time() - settings.keep_days * DAY
        gate_notes.forget_before(self.folder, moment)
        for store in self.all:
            with suppress(JournalError):
                store.forget_before(moment)

    def _report_to_bb(self, run: OpenRun) -> None:
        state = run.state
        if state.thread and state.server:
            from loopwarden.live.bb_reports import report_of

            body = msgspec.json.encode(report_of(with_stamped_stage(state.snapshot())))
            self._courier.send(Parcel(str(self.folder), state.server, state.thread, body))
