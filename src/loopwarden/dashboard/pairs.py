"""A run can have two records, the journal and a transcript. Here they are brought together.

The journal leads: numbers, cases and their status are as `status` has them. The transcript adds what was spent, and the
calls and loops that no hook heard of.
"""

from dataclasses import dataclass, field

from loopwarden.digests import digest
from loopwarden.live.twins import twins_of
from loopwarden.redact import mask, printable
from loopwarden.scan.projects import names_of, projects_of
from loopwarden.scan.results import Run, ScannedCase
from loopwarden.scan.totals import without_copies
from loopwarden.views.short_ids import short_ids
from loopwarden.views.snapshot import LiveRun

TRANSCRIPT_ONLY = "t"  # stands before the transcript's number of a call or a case that the journal lacks


@dataclass(slots=True)
class Pair:
    key: str  # it stays the same from one day to the next, for bookmarks
    run: Run | LiveRun  # the record that leads
    recorded: Run | None = None
    project: str | None = None
    name: str = ""  # of the project
    short_id: str = ""
    twins: dict[int, ScannedCase] = field(default_factory=dict)  # by the id of the leading record's case
    subagents: list[Run] = field(default_factory=list)  # those that the hooks heard here, and a scan has as runs
    is_counted_in_parent: bool = False  # it is one of another pair's `subagents`
    cases_in_parent: set[int] = field(default_factory=set)  # the ids of a subagent's cases that the hooks saw

    @property
    def live(self) -> LiveRun | None:
        return self.run if isinstance(self.run, LiveRun) else None

    @property
    def transcript(self) -> str | None:
        """The hooks name a transcript before a scan has found it, and one that lies where no scan looks."""
        if self.recorded:
            return self.recorded.path
        return self.live.transcript if self.live else None

    @property
    def transcript_only_cases(self) -> list[ScannedCase]:
        joined = set(self.twins.values())
        return [case for case in self.recorded.cases if case not in joined] if self.recorded else []


def paired(recorded: list[Run], live: list[LiveRun]) -> dict[str, Pair]:
    pairs = {key_of(run): Pair(key_of(run), run) for run in live}
    hooked_files = {run.transcript for run in live}
    for run in sorted(without_copies(recorded), key=lambda run: run.path not in hooked_files):
        known = pairs.get(key := key_of(run))
        while known and known.recorded:  # files are not merged for sharing an id
            known = pairs.get(key := digest(key, run.path))
        if known and known.live:
            known.recorded, known.twins = run, twins_of(known.live, run)
        else:
            pairs[key] = Pair(key, run, run, twins={case.id: case for case in run.cases})
    for pair in pairs.values():
        _join_subagents(pair, pairs)
    _name(list(pairs.values()))
    return pairs


def key_of(run: Run | LiveRun) -> str:
    if isinstance(run, Run) and not run.id:
        return digest(run.path)
    return digest(run.id or "")


def shown(text: str | None) -> str:
    """Paths and ids are stored whole."""
    return printable(mask(text or ""))


def _join_subagents(parent: Pair, pairs: dict[str, Pair]) -> None:
    """Where a subagent's transcript is a run of its own, the hooks have its calls and loops in the parent."""
    if parent.live is None:
        return
    for agent in {*parent.live.agent_types, *(case.agent for case in parent.live.cases)}:
        if (own := pairs.get(digest(agent))) and own.recorded and not own.live:
            parent.subagents.append(own.recorded)
            own.is_counted_in_parent = True
            for case_id, twin in twins_of(parent.live, own.recorded, agent).items():
                parent.twins.setdefault(case_id, twin)
                own.cases_in_parent.add(twin.id)


def _name(pairs: list[Pair]) -> None:
    of_folders = projects_of(pair.live.project for pair in pairs if pair.live)
    for pair in pairs:
        pair.project = pair.recorded.project if pair.recorded else None
        if pair.live and not pair.project:
            pair.project = of_folders[pair.live.project]
    names = names_of({pair.project for pair in pairs})
    ids = short_ids(pair.run.id or "" for pair in pairs)
    for pair in pairs:
        pair.name, pair.short_id = shown(names[pair.project]), printable(ids[pair.run.id or ""])
