"""`scan --jsonl`: a line for each run as it comes, in little memory."""

import json
from collections.abc import Iterable

import click
import msgspec
from msgspec import UNSET
from msgspec.structs import replace

from loopwarden.engine.rules import Rules
from loopwarden.scan.copies import Originals
from loopwarden.scan.restarts import restart_cases
from loopwarden.scan.results import Findings, Run
from loopwarden.scan.selection import Selection
from loopwarden.scan.summary import as_printed, with_projects

_REMEMBERED = 100_000  # calls and replies, within which a copy is known; some 15 MB


class Stream:
    def __init__(self, selection: Selection, rules: Rules) -> None:
        self.has_loop = False
        self._selection, self._rules = selection, rules
        self._originals = Originals(_REMEMBERED)
        self._outlines: list[Run] = []

    def print(self, found: Findings) -> None:
        runs = self._selection.of(list(map(self._originals.marked, with_projects(found.runs))))
        _print_lines("run", map(as_printed, runs))
        _print_lines("error", found.errors)
        self.has_loop |= any(run.cases for run in runs)
        self._outlines += [_outline_of(run) for run in runs if run.started and run.folder and not run.copy_of]

    def print_restarts(self) -> None:
        for index, case in restart_cases(self._outlines, self._rules):
            print_json({"type": "restarts", "path": self._outlines[index].path, "case": msgspec.to_builtins(case)})
            self.has_loop = True


def print_json(value: object) -> None:
    click.echo(json.dumps(value))  # msgspec refuses a file name that is not text


def _print_lines(kind: str, items: Iterable[msgspec.Struct]) -> None:
    for item in items:
        print_json({"type": kind, **msgspec.to_builtins(item)})


def _outline_of(run: Run) -> Run:
    """As much of a run as has to be kept, to join it to others at the end."""
    cases = run.cases if run.ending else []
    return replace(run, cases=cases, signals=[], outcomes="", damage=[], hints=[], failures=[], trace=UNSET)
