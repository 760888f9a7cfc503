"""`loopwarden run --guard`: give the command's agents hooks, hold it to its limits, and say how it ended."""

import os
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import msgspec
from msgspec.structs import replace

from loopwarden.budget.entries import Exhausted, Job
from loopwarden.budget.gauges import Gauge, gauge_of
from loopwarden.commands.context import current_settings
from loopwarden.engine.rules import THRESHOLDS
from loopwarden.hosts import HOSTS, host_named
from loopwarden.hosts.spec import Host
from loopwarden.installing.one_job import host_started_by, with_hooks
from loopwarden.live.gate_notes import JOB_VARIABLE
from loopwarden.live.jobs import notices_from
from loopwarden.live.journal.entries import Configured, Halted, Opened
from loopwarden.live.journal.state import RunState
from loopwarden.live.messenger import is_disabled
from loopwarden.live.outcome import nothing_watched, outcome_of
from loopwarden.live.rpc import WardenError, add_to, ask, live_runs, show
from loopwarden.redact import excerpt, printable
from loopwarden.settings import Budget, Settings
from loopwarden.terminal import statuses
from loopwarden.terminal.minder import Minder
from loopwarden.terminal.outlet import tell
from loopwarden.terminal.protocol import Watching
from loopwarden.terminal.wrapper import Killing, wrap
from loopwarden.units import MINUTE
from loopwarden.views import budget_text
from loopwarden.views.outcome import Outcome
from loopwarden.views.outcome_text import plain_text
from loopwarden.views.snapshot import LiveRun, Stop

_QUOTED_PROGRAM = 60  # characters
_LAST_HOOK_WAIT = 5.0  # seconds
_BETWEEN_LOOKS = 0.05


def guard(watching: Watching, killing: Killing, flags: Budget, named_host: str | None, *, quiet: bool) -> int:
    """Returns our exit status."""
    if named_host not in (None, *HOSTS):
        raise click.BadParameter(f"choose from {', '.join(HOSTS)}", param_hint="--host")
    if watching.threshold:
        os.environ["LOOPWARDEN_THRESHOLD"] = str(min(max(watching.threshold, THRESHOLDS[0]), THRESHOLDS[-1]))
    settings = current_settings()
    in_force = settings.budget.without(flags).lowered_to(flags).lowered_to(settings.repository_budget)
    agent = host_started_by(watching.words)
    _refuse_what_cannot_be_measured(in_force, watching.words, agent or (host_named(named_host) if named_host else None))
    with TemporaryDirectory(prefix="loopwarden-", ignore_cleanup_errors=True) as folder:
        started = time.time()
        limits = replace(flags, minutes=in_force.minutes)
        job = Job(f"job-{os.getpid()}-{started:.0f}", started, limits, str(Path(folder, "notices")))
        os.environ[JOB_VARIABLE] = msgspec.json.encode(job).decode()
        launch = with_hooks(watching.words, os.environ, Path(folder), {JOB_VARIABLE: os.environ[JOB_VARIABLE]})
        os.environ.update(launch.variables)
        for warning in launch.warnings:
            _refuse_or_warn(in_force, warning)
        minder = _minder_of(job, is_agent=agent is not None)
        watching = watching._replace(words=launch.words, is_guarded=True, judges_output=agent is None)
        status = wrap(watching, killing, minder)
    outcome = _outcome_of(job, agent, _stop_by_us(job, minder, killing, status), settings, succeeded=status == 0)
    if outcome.exit_status or not quiet:
        tell(f"loopwarden: {plain_text(outcome, time.time())}\n")
    never_started = status in (statuses.NOT_FOUND, statuses.NOT_RUNNABLE)
    failed_without_agent = outcome.outcome == "unwatched" and status != 0 and (agent is None or never_started)
    return status if failed_without_agent else outcome.exit_status or status


def _refuse_what_cannot_be_measured(limits: Budget, words: list[str], host: Host | None) -> None:
    needs_hooks = ", ".join(_needing_hooks(limits))
    needs_usage = ", ".join(key for key in _needing_hooks(limits) if key != "calls")
    if needs_hooks and is_disabled(os.environb.get(b"LOOPWARDEN_DISABLE", b"")):
        raise click.UsageError(f"The limit on {needs_hooks} cannot be measured while LOOPWARDEN_DISABLE is set.")
    if host is None and (of_the_command := [key for key in _needing_hooks(limits) if key != "daily_dollars"]):
        raise click.UsageError(
            f"The limit on {', '.join(of_the_command)} cannot be measured: {excerpt(words[0], _QUOTED_PROGRAM)} is no"
            f" agent that loopwarden knows. If it starts one, name that with --host {'|'.join(HOSTS)}."
            " Only --max-minutes works for any command."
        )
    if host and needs_usage:
        for flag in set(words) & set(host.flags_without_transcript):
            raise click.UsageError(f"The limit on {needs_usage} cannot be measured: with {flag}, no usage is recorded.")


def _refuse_or_warn(limits: Budget, why_no_hooks: str) -> None:
    if needs_hooks := ", ".join(_needing_hooks(limits)):
        raise click.UsageError(printable(f"The limit on {needs_hooks} cannot be measured. {why_no_hooks}"))
    tell(f"loopwarden: {printable(why_no_hooks)}\n")


def _needing_hooks(limits: Budget) -> list[str]:
    return [key for key in limits.limits if key != "minutes"]


def _minder_of(job: Job, *, is_agent: bool) -> Minder:
    """A script would only start its agent again, so it gets no time to end by itself."""
    minutes = job.limits.minutes
    minder = Minder(None if minutes is None else minutes * MINUTE)
    os.mkfifo(job.pipe, 0o600)

    def take_notices() -> None:
        for notice in notices_from(job):
            if notice.stops:
                minder.stop(at_once=not (is_agent and notice.ends_by_itself))
            if notice.text:
                tell(f"loopwarden: {printable(notice.text)}\n")

    minder.run_beside(take_notices)
    return minder


def _stop_by_us(job: Job, minder: Minder, killing: Killing, status: int) -> Stop | None:
    if minder.is_out_of_time:
        return Stop(0, budget_text.stop(_time_gauges(job)), time.time(), cause="budget")
    if killing.on_loop and status == statuses.STOPPED_A_LOOP:
        return Stop(0, "Its output went round in circles.", time.time())
    return None


def _time_gauges(job: Job) -> list[Gauge]:
    if job.limits.minutes is None:
        return []
    used = min((time.time() - job.started) / MINUTE, job.limits.minutes)  # without the time that it took to end
    return [gauge_of("minutes", "job", used, job.limits.minutes)]


def _stop_by_host(run: LiveRun) -> Stop | None:
    """For the last run of a command that has exited with 0."""
    host = host_named(run.format)
    was_cut_off = host.ends_loops_silently and run.is_unanswered
    if run.stop or not was_cut_off:
        return None
    reason = f"{host.title} ended the run without an answer, as it does when its own detector finds a loop."
    return Stop(0, reason, time.time())


def _outcome_of(job: Job, agent: Host | None, stop: Stop | None, settings: Settings, *, succeeded: bool) -> Outcome:
    """The job is put on record first, so that `status --check` says the same later."""
    try:
        if not (succeeded or stop):
            _wait_for_last_hook(job)
        runs = _runs_of(job)
        for run in runs:
            if not run.ended:
                ask("close", run.format, run.id)
        if runs and succeeded:
            stop = stop or _stop_by_host(runs[0])
        if runs and stop:
            entry_type = Exhausted if stop.cause == "budget" else Halted
            add_to(runs[0].id, [entry_type(stop.reason, stop.time)])
        runs = _runs_of(job)
    except WardenError as error:
        if stop is None:
            return nothing_watched(f"There is no record of the job: {error}")
        runs = []
    if not runs:
        runs = [_record_without_agent(job, agent, stop, settings)]
        show(runs[0])
    return outcome_of(runs, os.environ)


def _wait_for_last_hook(job: Job) -> None:
    def is_awaited(run: LiveRun) -> bool:
        return run.is_unanswered and not run.ended and host_named(run.format).reports_failure_late

    give_up_at = time.monotonic() + _LAST_HOOK_WAIT
    while any(map(is_awaited, _runs_of(job)[:1])) and time.monotonic() < give_up_at:
        time.sleep(_BETWEEN_LOOKS)


def _runs_of(job: Job) -> list[LiveRun]:
    return [run for run in live_runs(job.started) if run.job == job.id]


def _record_without_agent(job: Job, agent: Host | None, stop: Stop | None, settings: Settings) -> LiveRun:
    state = RunState(agent.name if agent else "run", job.id)
    with suppress(FileNotFoundError):
        state.apply(Opened(printable(str(Path.cwd())), job.started))
    state.apply(Configured("stop", settings.rules))
    now = time.time()
    budget = _time_gauges(job)
    return replace(state.snapshot(), stop=stop, updated=now, ended=now, followed=True, job=job.id, budget=budget)
