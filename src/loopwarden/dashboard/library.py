"""All the runs that the dashboard knows, and the JSON of each view."""

import time
from collections.abc import Callable
from pathlib import Path
from threading import Event, Thread
from typing import Generic, TypeVar

import msgspec

from loopwarden.dashboard.history import history_of
from loopwarden.dashboard.joined_calls import joined_calls
from loopwarden.dashboard.live_feed import LiveFeed
from loopwarden.dashboard.now import now_of
from loopwarden.dashboard.opened_call import OpenedCall, opened_call
from loopwarden.dashboard.pairs import Pair, paired
from loopwarden.dashboard.run_page import page_of
from loopwarden.dashboard.scan_feed import ScanFeed
from loopwarden.engine.rules import Rules
from loopwarden.following.changing_files import transcript_state
from loopwarden.live.selection import RECENT
from loopwarden.scan.one_file import steps_in
from loopwarden.scan.results import Step

_POLL_EVERY = 0.25  # seconds

Value = TypeVar("Value")


class _Latest(Generic[Value]):
    """One value, which is made again only when its key changes."""

    def __init__(self) -> None:
        self._kept: tuple[object, Value] | None = None  # one tuple, so that no thread sees half of a change

    def get(self, key: object, make: Callable[[], Value]) -> Value:
        kept = self._kept
        if kept is None or kept[0] != key:
            kept = self._kept = key, make()
        return kept[1]


class Library:
    def __init__(self, paths: list[str], rules: Rules) -> None:
        self.live = LiveFeed()
        self._scans = ScanFeed(paths)
        self._rules = rules
        self._started = time.time_ns()
        self._pairs = _Latest[dict[str, Pair]]()
        self._history = _Latest[bytes]()
        self._hooked_steps = _Latest[list[Step]]()
        self._steps_for_page = _Latest[list[Step]]()
        self._steps_for_call = _Latest[list[Step]]()
        self._closed = Event()

    def start(self) -> None:
        self.live.start()
        Thread(target=self._poll_on, daemon=True).start()
        Thread(target=self._scans.follow, args=[self._closed], daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        self._scans.close()

    def now(self) -> bytes:
        version = self._version  # first, so that it is never newer than the runs
        recent = [run for run in self.live.runs.values() if run.updated > time.time() - RECENT]
        return msgspec.json.encode(now_of(recent, version, self.live.trouble))

    def history(self) -> bytes:
        return self._history.get(self._version, self._encode_history)

    def page(self, key: str) -> bytes:
        pair = self._all().get(key)
        if pair is None:
            return msgspec.json.encode({"indexing": not self._scans.version})
        hooked = self._hooked(pair)
        recorded = []
        if _transcript_adds_calls(pair, hooked):
            # A long transcript takes seconds to read, so it is read as seldom as it can be.
            followed_calls = pair.live.calls if pair.live and pair.live.followed else None
            recorded = self._recorded(pair, self._steps_for_page, as_of=(pair.recorded, followed_calls))
        return msgspec.json.encode(page_of(pair, joined_calls(pair.live, hooked, recorded)))

    def call(self, key: str, ref: str) -> bytes:
        pair = self._all().get(key)
        if pair is None:
            return msgspec.json.encode(OpenedCall("This run is no longer known."))
        state = transcript_state(Path(pair.transcript or ""))  # and the calls, since a subagent has a file of its own
        recorded = self._recorded(pair, self._steps_for_call, as_of=(pair.run.calls, state))
        calls = joined_calls(pair.live, self._hooked(pair), recorded)
        return msgspec.json.encode(opened_call(pair, calls, ref))

    @property
    def _version(self) -> str:
        return f"{self._started}.{self.live.version}.{self._scans.version}"

    def _all(self) -> dict[str, Pair]:
        return self._pairs.get(self._version, lambda: paired(self._scans.findings.runs, [*self.live.runs.values()]))

    def _encode_history(self) -> bytes:
        is_indexing = not self._scans.version
        history = history_of(list(self._all().values()), self._scans.findings.errors)
        history.indexing, history.trouble = is_indexing, self._scans.trouble
        return msgspec.json.encode(history)

    def _hooked(self, pair: Pair) -> list[Step]:
        live = pair.live
        return self._hooked_steps.get(live, lambda: self.live.steps(live)) if live else []

    def _recorded(self, pair: Pair, kept: _Latest[list[Step]], as_of: object) -> list[Step]:
        """The transcript is read again when `as_of` changes."""
        path = pair.transcript
        if path is None:
            return []
        return kept.get((pair.key, as_of), lambda: steps_in(path, pair.run.id, self._rules))

    def _poll_on(self) -> None:
        while not self._closed.wait(_POLL_EVERY):
            self.live.poll()


def _transcript_adds_calls(pair: Pair, hooked: list[Step]) -> bool:
    has_every_result = sum(bool(step.label) for step in hooked) >= pair.run.calls
    has_more = pair.recorded is not None and pair.recorded.calls > len(hooked)
    return has_more or not has_every_result or bool(pair.transcript_only_cases)
