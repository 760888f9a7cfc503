"""What `doctor` looks at. Each finding that is not fine names its fix."""

import os
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from importlib import import_module
from pathlib import Path

from loopwarden import problems
from loopwarden.exports.destinations import notify_receiver, otel_endpoint, otel_environment, otel_receiver
from loopwarden.gates.trust import approval_of, digest_of
from loopwarden.hosts import HOSTS, all_hosts
from loopwarden.installing import bb
from loopwarden.installing.finding import Finding, ago
from loopwarden.installing.host_doctor import host_findings
from loopwarden.live.messenger import is_disabled
from loopwarden.live.rpc import WardenError, live_runs, resident_id
from loopwarden.places import places, project_of
from loopwarden.settings import Settings, lenient_settings
from loopwarden.units import DAY
from loopwarden.views.quantities import counted
from loopwarden.views.snapshot import LiveRun

_LISTED_PROBLEMS = 8


def findings(folder: Path, environment: Mapping[str, str]) -> Iterator[Finding]:
    settings, mistakes = lenient_settings(folder, environment)
    yield from (Finding("problem", mistake, "Hooks ignore this until it is corrected.") for mistake in mistakes)
    yield Finding("ok", f"Settings: mode {settings.mode}, threshold {settings.threshold}, storage {settings.storage}")
    if is_disabled(os.fsencode(environment.get("LOOPWARDEN_DISABLE", ""))):
        yield Finding("problem", "LOOPWARDEN_DISABLE is set, so hooks do nothing.", "Unset it.")
    root = project_of(folder)
    if settings.check and digest_of(settings.check) not in approval_of(root, places(environment).state).checks:
        yield Finding("note", "This repository's check is not approved, so it does not run.", "Run `loopwarden trust`.")
    state = places(environment).state
    runs, of_journal = _read_journal(state)
    of_hosts = [finding for host in HOSTS for finding in host_findings(host, folder, environment, runs)]
    yield from of_hosts or [Finding("note", "Not installed in any agent.", "Run `loopwarden install HOST`.")]
    yield from _of_other_agents(state)
    if bb.is_installed(environment):
        yield Finding("ok", "bb: the plugin is in place; the agents' own hooks report to it")
    if settings.otel:
        yield from _of_otel(settings, environment)
    if settings.notify:
        yield from _of_notify(settings)
    yield of_journal
    yield from _of_storage(state)


def _read_journal(folder: Path) -> tuple[list[LiveRun] | None, Finding]:
    """The journal's runs, or None if it cannot be read, and what there is to say about it."""
    try:
        runs = live_runs(0)
    except WardenError as error:
        return None, Finding("problem", str(error), "Hooks let everything pass until it can be used.")
    recent = [run for run in runs if run.updated >= time.time() - DAY]
    return runs, Finding("ok", f"Journal: {counted(len(recent), 'run')} in the last day, in {folder}")


def _of_other_agents(folder: Path) -> Iterator[Finding]:
    for host in all_hosts():
        for sender, when in host.setup.ignored_callers(folder).items():
            if when >= time.time() - DAY:
                text = f"A {host.name} hook was ignored, last {ago(when)}: it looked like a call from {sender}"
                yield Finding("note", text, f"{sender} loads {host.title}'s hooks too, {_how_it_is_watched(sender)}.")


def _how_it_is_watched(sender: str) -> str:
    for host in all_hosts():
        if host.title == sender:
            return f"but is watched only through its own: `loopwarden install {host.name}`"
    return "and is not watched"


def _of_otel(settings: Settings, environment: Mapping[str, str]) -> Iterator[Finding]:
    try:
        import_module("loopwarden.exports.otlp")
    except ImportError:
        yield _missing_extra("otel")
        return
    variables = otel_environment(settings, environment)
    if variables.get("OTEL_SDK_DISABLED", "").strip().lower() == "true":
        yield Finding("note", "otel: OTEL_SDK_DISABLED is set, so nothing is sent.")
        return
    yield Finding("ok", f"otel: events go to {otel_receiver(variables)}")
    if otel_endpoint(variables) and not settings.otel_environment:
        yield from _of_lost_otel_variables()
    protocol = variables.get("OTEL_EXPORTER_OTLP_LOGS_PROTOCOL") or variables.get("OTEL_EXPORTER_OTLP_PROTOCOL")
    if protocol == "grpc":
        fix = "Give the receiver's HTTP endpoint under [otel_environment] in your config.toml."
        yield Finding("note", "otel: the variables ask for gRPC, but events go over HTTP.", fix)


def _of_lost_otel_variables() -> Iterator[Finding]:
    for host in all_hosts():
        if not host.passes_otel_variables:
            fix = f"For {host.title}, put them under [otel_environment] in your config.toml."
            yield Finding("note", f"otel: {host.title} does not pass OTEL_* variables on to its hooks.", fix)


def _of_notify(settings: Settings) -> Iterator[Finding]:
    try:
        from loopwarden.exports.notifying import service_at
    except ImportError:
        yield _missing_extra("notify")
        return
    for number, url in enumerate(settings.notify, 1):
        name = notify_receiver(number, url)
        if service_at(url):
            yield Finding("ok", f"{name}: at most {counted(settings.notify_per_hour, 'message')} an hour")
        else:
            fix = "Correct it, or install the package that Apprise needs for that service."
            yield Finding("problem", f"{name}: Apprise does not understand it", fix)


def _missing_extra(name: str) -> Finding:
    return Finding("problem", f"{name}: its extra is missing or too old", f"Install `loopwarden[{name}]`.")


def _of_storage(folder: Path) -> Iterator[Finding]:
    if unwritable := problems.why_unwritable(folder):
        yield Finding("problem", f"{folder} cannot be written: {unwritable}", "Mend that, or set LOOPWARDEN_HOME.")
    if process := resident_id():
        yield Finding("ok", f"Resident process: running as {process}")
    else:
        yield Finding("ok", "Resident process: starts with the next hook")
    yield from _of_recent_problems(folder)


def _of_recent_problems(folder: Path) -> Iterator[Finding]:
    recent = problems.since(folder, time.time() - DAY)
    latest = {problem: when for when, problem in recent}
    for problem, times in Counter(problem for _, problem in recent).most_common(_LISTED_PROBLEMS):
        when = f"{counted(times, 'time')}, last {ago(latest[problem])}"
        yield Finding("note", f"{problem[:1].upper()}{problem[1:]} ({when})", "The agent went on.")
    if len(latest) > _LISTED_PROBLEMS:
        unlisted = counted(len(latest) - _LISTED_PROBLEMS, "rarer problem")
        yield Finding("note", f"{unlisted} not shown", f"See problems.log in {folder}.")
