"""What Now is given: the runs that `status` lists."""

from msgspec import Struct

from loopwarden.dashboard.pairs import key_of, shown
from loopwarden.scan.projects import names_of, projects_of
from loopwarden.views.case_facts import agent_name
from loopwarden.views.gate_text import gate_words
from loopwarden.views.reason_text import why
from loopwarden.views.short_ids import short_ids
from loopwarden.views.snapshot import LiveRun

_MAX_LISTED = 100  # runs


class NowRun(Struct):
    key: str
    name: str  # of its project
    short_id: str
    attention: bool
    in_doubt: bool
    words: list[str]  # by which else a search finds it
    why: dict[int, str]  # by a case's id
    agent_names: dict[int, str]
    run: LiveRun


class Now(Struct):
    runs: list[NowRun]
    left_out: int
    version: str  # it changes with anything that a view shows
    trouble: str


def now_of(recent: list[LiveRun], version: str, trouble: str) -> Now:
    """The order is by nothing that a call changes, so that runs at work keep their places."""
    by_last_call = sorted(recent, key=lambda run: (_group_of(run), -run.updated))
    listed = sorted(by_last_call[:_MAX_LISTED], key=lambda run: (_group_of(run), -(run.ended or run.started), run.id))
    projects = projects_of(run.project for run in listed)
    names, ids = names_of(set(projects.values())), short_ids(run.id for run in recent)
    runs = [
        NowRun(
            key=key_of(run),
            name=shown(names[projects[run.project]]),
            short_id=ids[run.id],
            attention=run.needs_attention,
            in_doubt=run.is_in_doubt,
            words=gate_words(run.gates),
            why={case.id: why(case) for case in run.cases},
            agent_names={case.id: agent_name(case) for case in run.cases},
            run=run,
        )
        for run in listed
    ]
    return Now(runs, len(recent) - len(listed), version, trouble)


def _group_of(run: LiveRun) -> tuple[bool, bool]:
    return not run.needs_attention, bool(run.ended)
