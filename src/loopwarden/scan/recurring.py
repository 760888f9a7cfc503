"""The failures that come back in run after run of a project."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable

from loopwarden.engine.spent import total_of
from loopwarden.scan.results import Recurring, Run, RunFailure

_FEWEST_RUNS = 2
_RUNS_OF_A_REMEDY = 2  # one success may be chance, or another task


def recurring_in(runs: Iterable[Run]) -> list[Recurring]:
    """Those in the most runs first. Runs that name no project count as one where their files lie together."""
    groups: defaultdict[tuple[str, str], list[RunFailure]] = defaultdict(list)
    for run in runs:
        for failure in run.failures:
            groups[run.project or posixpath.dirname(run.path), failure.key].append(failure)
    found = [_recurring(project, each) for (project, _), each in groups.items() if len(each) >= _FEWEST_RUNS]
    return sorted(found, key=lambda recurring: (-recurring.runs, -recurring.times))


def _recurring(project: str, failures: list[RunFailure]) -> Recurring:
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
