"""The analysing process: a copy of the output comes in, warnings go out."""

import os
import socket
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from threading import Event, Lock, Thread

from msgspec.structs import replace

from loopwarden import problems
from loopwarden.engine.advice import WORDING
from loopwarden.engine.cases import Case, Evidence
from loopwarden.engine.messages import quoted
from loopwarden.engine.rules import THRESHOLDS
from loopwarden.following.native import NativeRun
from loopwarden.live.journal.entries import Configured, Opened
from loopwarden.live.journal.state import RunState
from loopwarden.live.rpc import show
from loopwarden.places import places
from loopwarden.redact import excerpt, printable
from loopwarden.settings import lenient_settings
from loopwarden.terminal import tap
from loopwarden.terminal.lines.repeats import Repeat, RepeatedLines
from loopwarden.terminal.screen import Screen

_TICK = 0.25  # seconds between looks at a transcript, and between updates of `status`
_PERSON_DRIVES = 2.0  # seconds after a key in which a full screen shows what the person asked for
_MAX_CASES = 100
_ERASES_HISTORY = b"\x1b[3J"


def analyse(connection: socket.socket, watching: tap.Watching, group: int, since: float) -> None:
    try:
        _Analysis(connection, watching, group, since).run()
    except BaseException as error:  # noqa: BLE001 - the emulator's panics are not exceptions
        problems.record(places(os.environ).state, f"the analysis of a wrapped command ended: {error!r}")


class _Analysis:
    def __init__(self, connection: socket.socket, watching: tap.Watching, group: int, since: float) -> None:
        folder = _working_folder()
        if folder is None:
            os.chdir("/")  # finding our own files, and asking the resident process, need a folder that exists
        settings, _ = lenient_settings(Path.cwd(), os.environ)
        threshold = watching.threshold or settings.threshold
        self._rules = replace(settings.rules, threshold=max(threshold, THRESHOLDS[0]))
        self._connection = connection
        self._command = excerpt(" ".join(watching.words))
        self._lines = RepeatedLines(threshold, watching.window)
        self._native = NativeRun.of(watching.words, group, since, self._rules, os.environ) if folder else None
        self._screens = {tap.OUTPUT: Screen(200, 50), tap.ERRORS: Screen(200, 50)}
        self._key_at = 0.0
        self._cases: list[Case] = []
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
            while frame := tap.next_frame(stream):
                self._take(*frame)
        self._ended.set()
        ticker.join()
        self._tick(ended=time.time())

    def _take(self, kind: int, data: bytes) -> None:
        if kind == tap.KEYS:
            self._key_at = time.monotonic()
        elif kind == tap.SIZE:
            self._screens[tap.OUTPUT].resize(*map(int, data.split()))
        else:
            screen = self._screens[kind]
            was_full = screen.full_screen
            if _ERASES_HISTORY in data:
                self._lines.forget()
            lines = screen.feed(data)
            if screen.full_screen != was_full:
                self._send("")
            browsing = screen.full_screen and time.monotonic() - self._key_at < _PERSON_DRIVES
            if not browsing and not (self._native and self._native.found):
                self._note(self._lines.see(lines))

    def _note(self, repeats: Iterable[Repeat]) -> None:
        for repeat in repeats:
            if repeat.new_episode and not self._rules.allows(repeat.line, self._command):
                closed = [replace(case, status="unknown") for case in self._cases[1 - _MAX_CASES :]]
                self._cases = [*closed, self._case(closed[-1].id + 1 if closed else 1, repeat)]
                self._send(_warning(self._cases[-1]))

    def _case(self, id: int, repeat: Repeat) -> Case:
        summary, next_check = WORDING["line"]
        evidence = Evidence(self._command, repeat.line, (), self._state.project, repeat.times, 0)
        return Case(
            id, "repeat", "line", "main", 0, (), "open", summary.format(rounds=repeat.times), evidence, next_check
        )

    def _tick_on(self) -> None:
        while not self._ended.wait(_TICK):
            self._tick()

    def _tick(self, ended: float | None = None) -> None:
        for case in self._native.poll(ended) if self._native else []:
            self._send(_warning(case))
        cases = self._cases
        if (cases or not self._native) and (cases is not self._shown or ended):
            show(replace(self._state.snapshot(), cases=cases, updated=time.time(), ended=ended))
            self._shown = cases

    def _send(self, warning: str) -> None:
        with self._sending, suppress(OSError):
            self._connection.sendall(tap.encoded(tap.News(warning, self._screens[tap.OUTPUT].full_screen)))


def _working_folder() -> Path | None:
    """None if it has been deleted."""
    try:
        return Path.cwd()
    except FileNotFoundError:
        return None


def _warning(case: Case) -> str:
    evidence = case.evidence
    quotes = (evidence.excerpt,) if case.pattern == "line" else (evidence.command, evidence.excerpt)
    return "\n".join([f"{case.summary}:", *(f"  {quoted(text)}" for text in quotes if text), f"  {case.next_check}"])
