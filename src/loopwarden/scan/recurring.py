"""The failures that come back in run after run of a project."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from loopwarden.engine.spent import total_of
from loopwarden.scan.results import Recurring, Run, RunFailure

_FEWEST_RUNS = 2
_RUNS_OF_A_REMEDY = 2  # one success may be chance, or another task


class Occurrence(NamedTuple):
    run: Run
    failure: RunFailure


def recurring_in(runs: Iterable[Run]) -> list[Recurring]:
    """Those in the most runs first."""
    found = [recurring for recurring, _ in recurring_with_occurrences(runs)]
    return sorted(found, key=lambda recurring: (-recurring.runs, -recurring.times))


def recurring_with_occurrences(runs: Iterable[Run]) -> list[tuple[Recurring, list[Occurrence]]]:
    """Runs that name no project count as one where their files lie together."""
    groups: defaultdict[tuple[str, str], list[Occurrence]] = defaultdict(list)
    for run in runs:
        for failure in run.failures:
            groups[run.project or posixpath.dirname(run.path), failure.key].append(Occurrence(run, failure))
    return [(_recurring(project, each), each) for (project, _), each in groups.items() if len(each) >= _FEWEST_RUNS]


def _recurring(project: str, occurrences: list[Occurrence]) -> Recurring:
    failures = [occurrence.failure for occurrence in occurrences]
    [(excerpt, _)] = Counter(failure.excerpt for failure in failures).most_common(1)
    [(command, _)] = Counter(failure.command for failure in failures).most_common(1)
    line, runs_remedied = _best_remedy(failures)
    return Recurring(
        project=project,
        excerpt=excerpt,
        command=command,
        times=sum(failure.times for failure in failures),
        runs=len(failures),
        spent=total_of([failure.spent for failure in failures]),
        runs_without_price=sum(failure.spent.dollars is None for failure in failures),
        agents_md=line,
        remedied_in=runs_remedied,
    )


def _best_remedy(failures: list[RunFailure]) -> tuple[str | None, int]:
    remedies = [remedy for failure in failures for remedy in failure.remedies]
    for key, runs in Counter(remedy.key for remedy in remedies).most_common(1):
        if runs >= _RUNS_OF_A_REMEDY:
            [(line, _)] = Counter(remedy.line for remedy in remedies if remedy.key == key).most_common(1)
            return line, runs
    return None, 0
