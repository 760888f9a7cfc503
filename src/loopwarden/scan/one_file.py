"""Scan one file."""

import os
from collections.abc import Container
from contextlib import suppress
from operator import attrgetter
from pathlib import Path

from msgspec.structs import replace

from loopwarden.decoding.logs import Log
from loopwarden.decoding.neighbours import Mirror, Neighbours
from loopwarden.decoding.neutral import neutral
from loopwarden.decoding.recording import Recording
from loopwarden.decoding.source import Source, UnreadableError
from loopwarden.engine.events import Event, ToolCall
from loopwarden.engine.observing.calls import DeferredCall
from loopwarden.engine.observing.deferral import HeldText
from loopwarden.engine.observing.parsed import ParsedCall, ParsedResult
from loopwarden.engine.rules import Rules
from loopwarden.redact import excerpt
from loopwarden.scan.cache import Scanned
from loopwarden.scan.checkpoints import checkpoint_of, read_on
from loopwarden.scan.results import Findings, Problem, Step
from loopwarden.scan.run_scan import RunScan
from loopwarden.scan.unpriced import UnpricedFile, UnpricedRun
from loopwarden.transcripts.discovery import Candidate
from loopwarden.transcripts.formats import TRANSCRIPT_ENDINGS, NotATranscriptError, read_file, read_source


def scan_file(candidate: Candidate, rules: Rules, mirror: Mirror | None = None) -> Findings:
    """Never raises: one bad file must not cost the report on the others."""
    return with_prices(scan_whole_file(candidate, rules, mirror)).findings


def scan_whole_file(candidate: Candidate, rules: Rules, mirror: Mirror | None = None) -> UnpricedFile:
    return _scan_whole(candidate, rules, Source(Path(candidate.path), Neighbours(mirror)))


def scan_growing_file(candidate: Candidate, rules: Rules, checkpoint: bytes | None, *, renews: bool) -> UnpricedFile:
    """Read on from the checkpoint if it holds. A new one is taken if it does not, or with `renews`."""
    if checkpoint:
        with suppress(Exception):  # whatever is wrong with a short cut, the long way is open
            source = Source(Path(candidate.path), notes_progress=renews)
            log, scan = read_on(checkpoint, source)
            return _scanned(candidate, source, [scan], log)
    whole = _scan_whole(candidate, rules, Source(Path(candidate.path), notes_progress=True))
    return whole._replace(checkpoint=whole.checkpoint or b"")


def with_prices(file: UnpricedFile) -> Scanned:
    try:
        return Scanned(replace(file.findings, runs=[run.priced() for run in file.runs]), file.checkpoint)
    except Exception as error:  # noqa: BLE001
        return Scanned(Findings(errors=[Problem(file.path, _own_fault(error))]))


def _scan_whole(candidate: Candidate, rules: Rules, source: Source) -> UnpricedFile:
    scans: list[RunScan] = []
    held_text = HeldText()  # one for all the runs in a database

    def start(format: str) -> Recording:
        if scans:
            scans[-1].catch_up()
        scans.append(RunScan(format, rules, held_text))
        return scans[-1].recording

    try:
        return _scanned(candidate, source, scans, read_source(source, start))
    except UnreadableError as error:
        if _is_stray(candidate, error, has_run=bool(scans)):
            return UnpricedFile(candidate.path, Findings(skipped=1))
        cause = str(error)
    except Exception as error:  # noqa: BLE001
        cause = _own_fault(error)
    return UnpricedFile(candidate.path, Findings(errors=[Problem(candidate.path, cause)]))


def _own_fault(error: Exception) -> str:
    return f"a fault in loopwarden stopped the reading ({excerpt(repr(error))})"


def _scanned(candidate: Candidate, source: Source, scans: list[RunScan], log: Log | None) -> UnpricedFile:
    checkpoint = checkpoint_of(log, scans[0]) if log else None
    parts = [os.path.relpath(part, source.path.parent) for part in source.parts]
    runs: list[UnpricedRun] = []
    for scan in scans:
        run, costs = scan.result(candidate.path, parts)
        if not run.ended:
            run = replace(run, written=source.path.stat().st_mtime)
        if not runs:  # damage belongs to the file, and is told once
            run = replace(run, damaged_lines=source.damaged_lines, damage=source.damage)
        runs.append(UnpricedRun(run, costs))
    return UnpricedFile(candidate.path, Findings(neighbours=source.neighbours.states), tuple(runs), checkpoint)


def _is_stray(candidate: Candidate, error: UnreadableError, *, has_run: bool) -> bool:
    """Is this some other file that happens to lie among the transcripts?"""
    if candidate.named or not os.access(candidate.path, os.R_OK):
        return False
    return isinstance(error, NotATranscriptError) or not (has_run or candidate.path.endswith(TRANSCRIPT_ENDINGS))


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
                steps.append(Step.of(DeferredCall(result, event.number or 0, rules)))

        run = Recording(format, keep_step)
        runs.append((run, steps))
        return run

    try:
        read_file(Path(path), start)
    except UnreadableError:
        return []
    for run, _ in runs:
        run.finish()
    return sorted(next((steps for run, steps in runs if run.id == id), []), key=attrgetter("number"))
