"""The unit of work that travels to another process: several files, and where each stands in the report."""

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from loopwarden.engine.rules import Rules
from loopwarden.fleet.remote import SCANNING, RemoteObject
from loopwarden.scan.one_file import scan_file
from loopwarden.scan.results import Findings, Problem
from loopwarden.transcripts.discovery import Candidate

# A task costs a scheduler milliseconds, so a batch should take a few hundred of them.
_MOST_FILES = 32
_MOST_BYTES = 8 * 2**20


class SharedFile(NamedTuple):
    """A file that every worker sees under the same absolute path."""

    path: str
    absolute: str
    size: int
    named: bool

    @staticmethod
    def of(file: Candidate) -> "SharedFile":
        try:
            size = os.path.getsize(file.path)  # noqa: PTH202
        except (OSError, ValueError):
            size = 0  # the reader names the cause
        # Unlike pathlib, this keeps a trailing slash and an empty path as they are.
        absolute = file.path and os.path.join(os.getcwd(), file.path)  # noqa: PTH109, PTH118
        return SharedFile(file.path, absolute, size, file.named)

    def scan(self, rules: Rules) -> Findings:
        with SCANNING:
            return scan_file(Candidate(self.absolute, self.named), rules)


# This sorts into the order of a local scan: the number of the file or URL, then (is a folder, name) along the path.
SortKey = tuple[int, list[tuple[bool, str]]]
Item = tuple[SortKey, SharedFile | RemoteObject | Problem]
Batch = list[Item]
Keyed = tuple[SortKey, Findings]


def batched(items: Iterable[Item]) -> Iterator[Batch]:
    batch: Batch = []
    total = 0
    for sort_key, file in items:
        size = 0 if isinstance(file, Problem) else file.size
        has_no_room = len(batch) == _MOST_FILES or total + size > _MOST_BYTES
        if batch and has_no_room:
            yield batch
            batch, total = [], 0
        batch.append((sort_key, file))
        total += size
    if batch:
        yield batch


def scan_batch(batch: Batch, rules: Rules) -> list[Keyed]:
    return [(sort_key, _scan(file, rules)) for sort_key, file in batch]


def failed(batch: Batch, message: str) -> list[Keyed]:
    return [(sort_key, Findings(errors=[_problem_with(file, message)])) for sort_key, file in batch]


def _problem_with(file: SharedFile | RemoteObject | Problem, message: str) -> Problem:
    if isinstance(file, Problem):
        return file
    return Problem(file.path, message)


def _scan(file: SharedFile | RemoteObject | Problem, rules: Rules) -> Findings:
    if isinstance(file, Problem):
        return Findings(errors=[file])
    findings = file.scan(rules)
    findings.runs = [replace(run, path=file.path) for run in findings.runs]
    findings.errors = [Problem(file.path, problem.message) for problem in findings.errors]
    return findings
