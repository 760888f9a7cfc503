"""Send reports to BB off the hook's path: from a thread of the resident process, or from a process of their own.

`bb_reports` is imported only for a run in BB, since `http.client` is slow to load.
"""

import sys
from pathlib import Path
from threading import Condition, Thread

import msgspec

from loopwarden import problems, processes
from loopwarden.views.snapshot import LiveRun


class _Posting(msgspec.Struct, frozen=True):
    state_folder: str
    server: str
    body: bytes


class ReportDispatch:
    def __init__(self, state_folder: Path, *, resident: bool) -> None:
        self._state_folder = state_folder
        self._resident = resident
        self._waiting: dict[str | None, _Posting] = {}  # by BB's thread, whose latest report is all that matters
        self._arrival = Condition()
        self._sender: Thread | None = None

    def send(self, server: str, run: LiveRun) -> None:
        from loopwarden.exports.bb_reports import report_of

        posting = _Posting(str(self._state_folder), server, msgspec.json.encode(report_of(run)))
        if self._resident:
            self._queue(run.thread, posting)
        else:
            self._hand_over(posting)

    def _hand_over(self, posting: _Posting) -> None:
        try:
            processes.hand_over(__name__, msgspec.json.encode(posting), environment={})
        except OSError as error:
            problems.record(self._state_folder, f"could not start {__name__}: {error}")

    def _queue(self, thread: str | None, posting: _Posting) -> None:
        with self._arrival:
            self._waiting[thread] = posting
            self._arrival.notify()
        if self._sender is None:
            self._sender = Thread(target=self._post_forever, daemon=True)
            self._sender.start()

    def _post_forever(self) -> None:
        while True:
            with self._arrival:
                self._arrival.wait_for(lambda: self._waiting)
                longest_waiting = next(iter(self._waiting))
                posting = self._waiting.pop(longest_waiting)
            _post(posting)


def _post(posting: _Posting) -> None:
    from loopwarden.exports.bb_reports import post

    post(posting.server, posting.body, Path(posting.state_folder))


def main() -> None:
    _post(msgspec.json.decode(sys.stdin.buffer.read(), type=_Posting))
