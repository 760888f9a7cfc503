"""The analysing process: a copy of the output comes in, warnings go out."""

import os
import socket
import time
from collections import deque
from contextlib import suppress
from itertools import count
from pathlib import Path
from threading import Event, Lock, Thread

from msgspec.structs import replace

from loopwarden import problems
from loopwarden.engine.cases import Case
from loopwarden.engine.events import MAIN_AGENT
from loopwarden.engine.evidence import Evidence
from loopwarden.engine.patterns import LINE
from loopwarden.engine.rules import THRESHOLDS
from loopwarden.following.native import NativeRun
from loopwarden.live.followed import as_killed
from loopwarden.live.journal.entries import Configured, Opened
from loopwarden.live.journal.state import RunState
from loopwarden.live.rpc import show
from loopwarden.places import places
from loopwarden.redact import excerpt, printable, quoted
from loopwarden.settings import lenient_settings
from loopwarden.terminal import protocol
from loopwarden.terminal.lines.repeats import Repeat, RepeatedLines
from loopwarden.terminal.protocol import News, Watching
from loopwarden.terminal.screen import Screen

_TICK = 0.25  # seconds between looks at a transcript, and between updates of `status`
_LOOKS_FOR_TRANSCRIPT = 20
_BETWEEN_LOOKS = 0.1  # seconds
_PERSON_DRIVES = 2.0  # seconds after a key in which a full screen shows what the person asked for
_MAX_CASES = 100
_COLUMNS, _ROWS = 200, 50  # until a terminal gives its size
_ERASES_HISTORY = b"\x1b[3J"


def analyse(connection: socket.socket, watching: Watching, group: int, since: float) -> None:
    try:
        _Analysis(connection, watching, group, since).run()
    except BaseException as error:  # noqa: BLE001 - the emulator's panics are not exceptions
        problems.record(places(os.environ).state, f"the analysis of a wrapped command ended: {error!r}")


class _Analysis:
    def __init__(self, connection: socket.socket, watching: Watching, group: int, since: float) -> None:
        folder = _working_folder()
        if folder is None:
            os.chdir("/")  # finding our own files, and asking the resident process, need a folder that exists
        settings, _ = lenient_settings(Path.cwd(), os.environ)
        threshold = watching.threshold or settings.threshold
        self._rules = replace(settings.rules, threshold=max(threshold, THRESHOLDS[0]))
        self._connection = connection
        self._watching = watching
        self._command = excerpt(" ".join(watching.words))
        self._lines = RepeatedLines(threshold, watching.window)
        self._native: NativeRun | None = None
        if folder is not None:
            self._native = NativeRun.of(watching.words, group, since, self._rules, os.environ)
        self._screens = {kind: Screen(_COLUMNS, _ROWS) for kind in (protocol.OUTPUT, protocol.ERRORS)}
        self._key_at = 0.0
        self._cases: list[Case] = []  # replaced and never changed, since the ticker reads it
        self._case_ids = count(1)
        self._state = RunState("run", f"run-{group}-{since:.0f}")
        self._state.apply(Opened(printable(str(folder or os.environ.get("PWD", "/"))), since))
        self._state.apply(Configured("watch", self._rules))
        self._shown: list[Case] | None = None
        self._sending = Lock()
        self._ended = Event()

    def run(self) -> None:
        ticker = Thread(target=self._tick_on, daemon=True)
        ticker.start()
        with self._connection.makefile("rb") as stream:
            for kind, data in protocol.read_frames(stream):
                self._take(kind, data)
        self._ended.set()
        ticker.join()
        self._tick(ended=time.time())

    def _take(self, kind: int, data: bytes) -> None:
        if kind == protocol.KEYS:
            self._key_at = time.monotonic()
        elif kind == protocol.SIZE:
            columns, rows = map(int, data.split())
            self._screens[protocol.OUTPUT].resize(columns, rows)
        else:
            self._take_output(self._screens[kind], data)

    def _take_output(self, screen: Screen, data: bytes) -> None:
        was_full = screen.full_screen
        if _ERASES_HISTORY in data:
            self._lines.forget()
        lines = screen.feed(data)
        if screen.full_screen != was_full:
            self._send_news()
        is_browsing = screen.full_screen and time.monotonic() - self._key_at < _PERSON_DRIVES
        has_transcript = self._native is not None and self._native.found
        if is_browsing or has_transcript:
            return
        for repeat in self._lines.see(lines):
            if repeat.new_episode and not self._rules.allows(repeat.line, self._command):
                if self._transcript_turns_up():
                    return
                self._open_case(repeat)

    def _transcript_turns_up(self) -> bool:
        """A host may show its first calls before it has written them down. Only the first alarm waits for that."""
        if self._native is None or self._cases:
            return False
        for _ in range(_LOOKS_FOR_TRANSCRIPT):
            self._tick()
            if self._native.found:
                return True
            time.sleep(_BETWEEN_LOOKS)
        return False

    def _open_case(self, repeat: Repeat) -> None:
        case = self._case(next(self._case_ids), repeat)
        cases = deque((replace(earlier, status="unknown") for earlier in self._cases), maxlen=_MAX_CASES)
        cases.append(case)
        self._cases = list(cases)
        self._send_news(_warning(case))

    def _case(self, id: int, repeat: Repeat) -> Case:
        evidence = Evidence(self._command, repeat.line, (), self._state.project, repeat.times, 0)
        return Case(
            id=id,
            kind=LINE.kind,
            pattern=LINE.name,
            agent=MAIN_AGENT,
            opened_at=0,
            calls=(),
            status="open",
            summary=LINE.summary.format(rounds=repeat.times),
            evidence=evidence,
            next_check=LINE.next_check,
            reasons=(LINE.evidence.name,),
            confidence="low",  # a screen shows neither calls nor their results
        )

    def _tick_on(self) -> None:
        while not self._ended.wait(_TICK):
            self._tick()

    def _tick(self, ended: float | None = None) -> None:
        if self._native:
            for case in self._native.poll(ended, is_killed_on_loop=self._watching.is_killed_on_loop):
                self._send_news(_warning(case))
        self._update_status(ended)

    def _update_status(self, ended: float | None) -> None:
        cases = self._cases
        is_shown_by_transcript = self._native is not None and not cases
        if is_shown_by_transcript or self._watching.is_guarded:
            return
        if cases is not self._shown or ended:
            run = replace(self._state.snapshot(), cases=cases, updated=time.time(), ended=ended)
            show(as_killed(run) if self._watching.is_killed_on_loop else run)
            self._shown = cases

    def _send_news(self, warning: str = "") -> None:
        with self._sending, suppress(OSError):
            news = News(warning, self._screens[protocol.OUTPUT].full_screen)
            self._connection.sendall(protocol.encode_news(news))


def _working_folder() -> Path | None:
    """The working folder, or None if it has been deleted."""
    try:
        return Path.cwd()
    except FileNotFoundError:
        return None


def _warning(case: Case) -> str:
    quotes = [case.evidence.excerpt]
    if case.pattern != LINE.name:  # there, the command is the one that the person has just typed
        quotes.insert(0, case.evidence.command)
    fact = [case.diagnosis.fact] if case.diagnosis else []
    details = [*(quoted(text) for text in quotes if text), *fact, case.next_check]
    return "\n  ".join([f"{case.summary}:", *details])
