"""Which calls were spent on a loop: its rounds, and the work between them that belongs to it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count, pairwise, takewhile

from loopwarden.engine.cases import Case, pattern_of
from loopwarden.engine.worklog import Work, Worklog

_ONE_ATTEMPT = 5  # calls between two rounds: a look or two, and a fix


def calls_by_case(cases: Sequence[Case], log: Worklog) -> dict[int, list[int]]:
    """No call is given to two cases. It goes to the one whose round it is, and else to the older."""
    owners: dict[int, int] = {}
    for case in reversed(cases):
        owners.update(dict.fromkeys(_Loop(case, log).calls(), case.id))
    for case in reversed(cases):
        owners.update(dict.fromkeys(case.calls, case.id))
    calls: dict[int, list[int]] = {case.id: [] for case in cases}
    for number in sorted(owners):
        calls[owners[number]].append(number)
    return calls


class _Loop:
    def __init__(self, case: Case, log: Worklog) -> None:
        self._case = case
        self._pattern = pattern_of(case)
        self._log = log
        self._forgotten = Work(case.agent)  # stands for a call that the log no longer has

    def calls(self) -> Iterator[int]:
        if self._case.calls:
            yield from self._of_its_own_pattern()
        for folded in self._case.folded:  # it may be about something else, so its longer gaps are not looked into
            yield from folded.calls
            for gap in self._gaps(folded.calls):
                if len(gap) <= _ONE_ATTEMPT:
                    yield from self._until_another_task(gap)

    def _of_its_own_pattern(self) -> Iterator[int]:
        rounds = self._rounds()
        yield from rounds
        gaps = self._gaps(rounds)
        if self._pattern.spans_tasks:
            for gap in gaps:
                yield from self._until_another_task(gap)
            return
        files = self._files(rounds, gaps)
        for gap in gaps:
            is_one_attempt = len(gap) <= _ONE_ATTEMPT
            yield from self._until_another_task(gap) if is_one_attempt else self._related(gap, files)
        if self._pattern.spans_agents:
            for number in rounds:
                yield from takewhile(self._is_of_a_subagent, count(number + 1))

    def _rounds(self) -> list[int]:
        """A case does not list the times round that had an excuse, nor the middle of a very long loop."""
        listed = set(self._case.calls)
        if self._pattern.quotes_speech:  # its calls only mark where the words stood
            return sorted(listed)
        keys = {self._work(number).call_key for number in listed} - {""}
        failures = {self._work(number).fingerprint for number in listed} - {None}

        def goes_round(number: int) -> bool:
            work = self._work(number)
            return self._is_own(number) and (work.call_key in keys or work.fingerprint in failures)

        return [n for n in range(min(listed), max(listed) + 1) if n in listed or goes_round(n)]

    def _gaps(self, rounds: Sequence[int]) -> list[list[int]]:
        return [[*filter(self._is_own, range(start + 1, end))] for start, end in pairwise(rounds)]

    def _files(self, rounds: list[int], gaps: list[list[int]]) -> set[str]:
        """The files that the rounds are about or name, and those that are edited for them."""
        files = {name for number in rounds for name in self._work(number).files}
        edited_in_gaps: Counter[str] = Counter()
        evidence = self._case.evidence
        named = " ".join((evidence.command, evidence.excerpt, evidence.where))
        for gap in gaps:
            edited = {name for work in map(self._work, gap) if work.edits for name in work.files}
            edited_in_gaps.update(edited)
            files |= edited if len(gap) <= _ONE_ATTEMPT else {name for name in edited if name in named}
        return files | {name for name, times in edited_in_gaps.items() if times > 1}

    def _related(self, gap: list[int], files: set[str]) -> list[int]:
        """After other work, an edit just before the next round is the fix that the round tries out."""
        if (last := self._work(gap[-1])).edits and self._pattern.refuses.is_about_edits:
            files = files.union(last.files)
        return [number for number in gap if not files.isdisjoint(self._work(number).files)]

    def _until_another_task(self, gap: list[int]) -> Iterator[int]:
        """The prompt of a complaint can pass for a new task, so there the first call sets which one is meant."""
        if not gap:
            return iter(())
        task = self._work(gap[0] if self._pattern.spans_tasks else gap[0] - 1).task
        return takewhile(lambda number: self._work(number).task == task, gap)

    def _is_own(self, number: int) -> bool:
        """All that is done about a complaint counts, whichever agent does it."""
        return self._pattern.spans_tasks or self._work(number).agent == self._case.agent

    def _is_of_a_subagent(self, number: int) -> bool:
        return self._work(number).agent != self._case.agent

    def _work(self, number: int) -> Work:
        return self._log.calls.get(number, self._forgotten)
