"""Scan one file."""

import os
from collections.abc import Container
from operator import attrgetter
from pathlib import Path

from msgspec import UNSET
from msgspec.structs import asdict, replace

from loopwarden.decoding.neutral import neutral
from loopwarden.decoding.recording import Recording
from loopwarden.decoding.source import Source, UnreadableError
from loopwarden.engine.cases import Case, pattern_of, with_agent_type
from loopwarden.engine.endings import EndingTracker
from loopwarden.engine.events import Event, ToolCall
from loopwarden.engine.ladder import Action
from loopwarden.engine.observations import SeenCall
from loopwarden.engine.observing.calls import observe_call
from loopwarden.engine.observing.parsed import ParsedCall, ParsedResult
from loopwarden.engine.recurrences import Recurrence, Recurrences
from loopwarden.engine.rules import Rules
from loopwarden.engine.session import Session
from loopwarden.redact import excerpt
from loopwarden.scan.results import Findings, Problem, Run, RunFailure, ScannedCase, Spent, Step, outcome_mark
from loopwarden.scan.spending import Spending
from loopwarden.settings.silences import rules_in
from loopwarden.transcripts.discovery import Candidate
from loopwarden.transcripts.formats import TRANSCRIPT_ENDINGS, NotATranscriptError, read_file, read_source


def scan_file(candidate: Candidate, rules: Rules) -> Findings:
    """Never raises: one bad file must not cost the report on the others."""
    scans: list[_RunScan] = []

    def start(format: str) -> Recording:
        scans.append(_RunScan(format, rules))
        return scans[-1].recording

    path = candidate.path
    try:
        source = Source(Path(path))
        read_source(source, start)
        runs = [scan.result(path) for scan in scans]
        if runs:  # damage belongs to the file, and is told once
            runs[0] = replace(runs[0], damaged_lines=source.damaged_lines, damage=source.damage)
        return Findings(runs=runs)
    except UnreadableError as error:
        if not scans and _is_stray(candidate, error):
            return Findings(skipped=1)
        return Findings(errors=[Problem(path, str(error))])
    except Exception as error:  # noqa: BLE001
        return Findings(errors=[Problem(path, f"a fault in loopwarden stopped the reading ({excerpt(repr(error))})")])


def _is_stray(candidate: Candidate, error: UnreadableError) -> bool:
    """Is this some other file that happens to lie among the transcripts?"""
    if candidate.named or not os.access(candidate.path, os.R_OK):
        return False
    return isinstance(error, NotATranscriptError) or not candidate.path.endswith(TRANSCRIPT_ENDINGS)


def steps_in(path: str, id: str | None, rules: Rules, numbers: Container[int] | None = None) -> list[Step]:
    """The calls of one run in the file, or those with these numbers. Empty if the file cannot be read any more."""
    runs: list[tuple[Recording, list[Step]]] = []

    def start(format: str) -> Recording:
        steps: list[Step] = []

        def keep_step(event: Event) -> None:
            is_other_run = run.id not in (None, id)  # a file may give the id after the first calls
            if is_other_run or not isinstance(event, ToolCall):
                return
            if numbers is None or event.number in numbers:
                result = ParsedResult(ParsedCall(neutral(event)))
                steps.append(Step.of(observe_call(result, event.number or 0, rules)))

        run = Recording(format, keep_step)
        runs.append((run, steps))
        return run

    try:
        read_file(Path(path), start)
    except UnreadableError:
        return []
    return sorted(next((steps for run, steps in runs if run.id == id), []), key=attrgetter("number"))


class _RunScan:
    """Feeds a run to the engine, and keeps what the report needs beside the cases."""

    def __init__(self, format: str, rules: Rules) -> None:
        self.recording = Recording(format, self._see)
        self._session = Session(rules)
        self._project: str | None = None  # for which the session has its rules
        self._escalated_at: dict[tuple[int, Action], int] = {}
        self._outcomes: dict[int, str] = {}
        self._spending = Spending()
        self._recurrences = Recurrences()
        self._ending = EndingTracker()

    def _see(self, event: Event) -> None:
        session = self._session
        if self._project != self.recording.project:
            self._project = self.recording.project
            session.configure(rules_in(self._project, session.rules), session.mode)
        seen = session.take(neutral(event))
        for escalation in session.escalations():
            self._escalated_at.setdefault(escalation, self.recording.calls)
        self._spending.see(event)
        self._recurrences.see(seen, session.rules)
        self._ending.see(seen)
        if isinstance(seen, SeenCall):
            self._outcomes[seen.number] = outcome_mark(seen)

    def result(self, path: str) -> Run:
        run = self.recording
        run.finish()
        self._spending.take_spends(list(run.spends.values()))
        spent = self._spending.of_run(run.calls)
        return Run(
            path=path,
            format=run.format,
            calls=run.calls,
            cases=[self._scanned(with_agent_type(case, run.agent_types)) for case in self._session.cases],
            signals=self._session.signals,
            hints=self._session.hints,
            id=run.id,
            project=run.project,
            ended=self._spending.clock.latest,
            damaged_lines=0,
            outcomes="".join(self._outcomes.get(number, ".") for number in range(1, run.calls + 1)),
            failures=list(map(self._failure, self._recurrences.by_cause.values())),
            started=self._spending.clock.first,
            spent=spent,
            ending=self._ending.of_run(run.id or path, spent, self._session.rules, is_attended=run.is_attended)
            or UNSET,
        )

    def _scanned(self, case: Case) -> ScannedCase:
        stop_at = self._escalated_at.get((case.id, "stop"))
        block_at = self._escalated_at.get((case.id, "block"), stop_at)
        billed = replace(case, spent=self._spent(case))
        return ScannedCase(**asdict(billed), would_block_at=block_at, would_stop_at=stop_at)

    def _spent(self, case: Case) -> Spent:
        calls = case.all_calls
        if not calls:
            return Spent(0, None, None, None)
        return self._spending.of_stretch(calls[0], calls[-1], None if pattern_of(case).spans_agents else case.agent)

    def _failure(self, found: Recurrence) -> RunFailure:
        spent = self._spending.of_calls(found.calls)
        return RunFailure(found.key, found.result, found.command, found.times, spent, list(found.remedies.values()))
