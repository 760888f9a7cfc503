"""Decide how a run ended, or a job with all its runs. The worst news comes first."""

from collections.abc import Mapping
from pathlib import Path

from msgspec.structs import replace

from loopwarden.engine.events import OWN_STOP
from loopwarden.gates.declaration import declared
from loopwarden.gates.trust import approval_of
from loopwarden.places import places, project_of
from loopwarden.settings import lenient_settings
from loopwarden.views.budget_text import UNMEASURED
from loopwarden.views.outcome import EXIT_STATUSES, Name, Outcome
from loopwarden.views.snapshot import CheckView, LiveRun, Stop

Finding = tuple[Name, str]

_NO_AGENT = "No agent's hooks were heard from. `loopwarden doctor` may say why."
_NOT_APPROVED = "It is declared, and runs only after `loopwarden trust --yes`."


def nothing_watched(reason: str) -> Outcome:
    return Outcome("unwatched", EXIT_STATUSES["unwatched"], reason, None)


def outcome_of(runs: list[LiveRun], environment: Mapping[str, str]) -> Outcome:
    """`runs` are one run, or those of one job with the latest first."""
    run = next((run for run in runs if run.stop), runs[0])
    run = replace(run, gates=replace(run.gates, checks=_standing_checks(runs)))
    name, reason = _of_stop(run.stop) or _of_gates(run) or _of_declaration(run, environment) or _of_the_rest(run)
    return Outcome(name, EXIT_STATUSES[name], reason, run)


def _standing_checks(runs: list[LiveRun]) -> list[CheckView]:
    """A later run that changed nothing leaves an earlier one's result standing, and none undoes its shortcuts."""
    standing: dict[str, CheckView] = {}
    for check in (check for run in reversed(runs) for check in run.gates.checks):
        earlier = standing.setdefault(check.root, check)
        if check.state != "unchanged":
            standing[check.root] = replace(check, shortcuts=tuple(dict.fromkeys(earlier.shortcuts + check.shortcuts)))
    return list(standing.values())


def _of_stop(stop: Stop | None) -> Finding | None:
    if stop is None:
        return None
    reason = stop.reason.removeprefix(OWN_STOP).strip().partition("\n")[0]
    return "stopped-budget" if stop.cause == "budget" else "stopped-loop", reason[:1].upper() + reason[1:]


def _of_gates(run: LiveRun) -> Finding | None:
    checks = run.gates.checks
    if any(check.is_red for check in checks):
        return "red", "The check fails, whatever the agent has said."
    if any(check.state in ("unverified", "missing") for check in checks):
        return "unverified", "The check could not decide."
    if run.gates.has_unchecked_work:
        return "unverified", "The run has work that its check has not seen: it is still going, or was cut short."
    if any(check.shortcuts for check in checks):
        return "green-by-other-means", "The check turned green in a turn that weakened it."
    if run.is_unmeasured:
        return "unverified", UNMEASURED
    if any(check.state == "untrusted" for check in checks):
        return "unapproved", _NOT_APPROVED
    return None


def _of_declaration(run: LiveRun, environment: Mapping[str, str]) -> Finding | None:
    """A check that never came due has left nothing on record, whether or not it could have run."""
    if not run.project or any(check.state == "green" for check in run.gates.checks):
        return None
    root, state_folder = project_of(Path(run.project)), places(environment).state
    settings, _ = lenient_settings(root, environment)
    declaration = declared(root, settings, state_folder)
    if declaration.check is None:
        return None
    if declaration.check_digest not in approval_of(root, state_folder).checks:
        return "unapproved", _NOT_APPROVED
    if run.followed:
        return "unwatched", "A check is declared, and no hook was there to run it."
    return None


def _of_the_rest(run: LiveRun) -> Finding:
    if run.followed and run.job:
        has_only_a_time_limit = run.format == "run" and bool(run.budget)
        if has_only_a_time_limit:
            return "fine", "The command kept its time limit. No agent was seen in it."
        return "unwatched", _NO_AGENT
    if any(check.state == "green" for check in run.gates.checks):
        return "fine", "The run was not stopped, and its check is green."
    return "fine", "The run was not stopped, and no check was due."
