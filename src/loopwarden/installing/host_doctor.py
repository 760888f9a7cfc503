"""What `doctor` says of one host. It gets a tick only if an agent that starts in this folder would run our hooks."""

import json
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path

from loopwarden.host_settings.hook_table import our_entries
from loopwarden.host_settings.reading import InstallError, read_settings
from loopwarden.hosts import host_named
from loopwarden.hosts.install_plan import InstallPlan, hook_command
from loopwarden.hosts.site import Obstacle, Site
from loopwarden.hosts.spec import Host
from loopwarden.hosts.team_hooks import HOW_TO_INSTALL, team_command
from loopwarden.installing.finding import Finding, ago
from loopwarden.installing.plans import Installation
from loopwarden.installing.team import TeamHooks
from loopwarden.live.messenger import is_disabled
from loopwarden.live.request import PROBE
from loopwarden.places import home_folder, places, project_of
from loopwarden.views.snapshot import LiveRun

_TIMEOUT = 10  # seconds for a hook, or for a host to print its version
_SWITCHED_OFF = Obstacle("installed, but switched off by LOOPWARDEN_DISABLE", "", "idle")


def host_findings(name: str, folder: Path, environment: Mapping[str, str], runs: list[LiveRun] | None) -> list[Finding]:
    """`runs` is all that the journal holds, or None if it cannot be read."""
    host = host_named(name)
    program = shutil.which(host.program, path=environment.get("PATH"))
    is_used = bool(program) or host.home.path(environment).exists()
    found: list[Finding] = []
    for site in _sites(folder, environment):
        found += _of_team(host, site, is_used) if site.for_team else _of_site(host, site)
    if program and not found:
        return [Finding("note", f"{name}: no hooks of ours in its settings", f"Run `loopwarden install {name}`.")]
    if found and runs is not None:
        found.append(_last_heard(name, runs, works=any(finding.level == "ok" for finding in found)))
    if program and host.oldest_version:
        found += _of_version(name, program, host.oldest_version)
    return found


def _sites(folder: Path, environment: Mapping[str, str]) -> list[Site]:
    root = project_of(folder)
    for_user = Site(folder, root, for_project=False, environment=environment, disables_us=is_disabled)
    if root == home_folder(environment):
        return [for_user]
    for_project = for_user._replace(for_project=True)
    return [for_user, for_project, for_project._replace(for_team=True)]


def _of_site(host: Host, site: Site) -> Iterator[Finding]:
    """The findings on one installation, and none if we are not installed there."""
    scope, project = ("project", site.root) if site.for_project else ("user", None)
    label = f"{host.name} ({scope})"
    plan = host.setup.plan(project, site.environment)
    installation = Installation(plan, places(site.environment).state)
    try:
        if not installation.is_present():
            return
        obstacles = [*_own_faults(host.name, site, plan, installation), *host.setup.obstacles(site)]
    except InstallError as error:
        yield Finding("problem", f"{label}: {error}", "Correct the file.")
        return
    yield from _as_findings(label, installation.file, obstacles)


def _of_team(host: Host, site: Site, is_used: bool) -> Iterator[Finding]:
    """The findings on the repository's committed hooks, and none if it has none."""
    label = f"{host.name} (team)"
    hooks = TeamHooks(host, site.root)
    if not hooks.is_present():
        return
    try:
        faults, obstacles = list(_team_faults(host.name, site, hooks)), list(host.setup.obstacles(site))
    except InstallError as error:
        yield Finding("problem", f"{label}: {error}", "Correct the file.")
        return
    if obstacles and not is_used:  # a team commits hooks for agents that only some of its people have
        obstacles = [Obstacle(f"in {hooks.file}, but {host.title} was not found on this machine", "", "idle")]
    yield from _as_findings(label, hooks.file, [*faults, *obstacles])


def _team_faults(name: str, site: Site, hooks: TeamHooks) -> Iterator[Obstacle]:
    """Anybody may have written the repository's files, so the command that is tried is our own, and not theirs."""
    command = team_command(name, "before")
    if _why_broken(command, {**site.environment, "LOOPWARDEN_DISABLE": "0"}):
        text = "the hooks do nothing: they find no `loopwarden` that answers, on PATH or in ~/.local/bin"
        yield Obstacle(text, f"Put it there: {HOW_TO_INSTALL}.")
    elif not hooks.is_current():
        fix = f"Look at it, or run `loopwarden init --host {name}` and commit the change."
        yield Obstacle(f"{hooks.file} is not as this version writes it", fix, "idle")
    elif "LOOPWARDEN_DISABLE" in site.environment and _why_broken(command, site.environment):
        yield _SWITCHED_OFF


def _as_findings(label: str, file: Path, obstacles: list[Obstacle]) -> Iterator[Finding]:
    if all(obstacle.effect == "caveat" for obstacle in obstacles):
        yield Finding("ok", f"{label}: installed in {file}")
    for obstacle in obstacles:
        yield Finding("problem" if obstacle.effect == "broken" else "note", f"{label}: {obstacle.text}", obstacle.fix)


def _own_faults(name: str, site: Site, plan: InstallPlan, installation: Installation) -> Iterator[Obstacle]:
    """What is wrong on our side, whatever the host's settings say."""
    arguments = f"{name} --scope project" if site.for_project else name
    reinstall = f"Run `loopwarden install {arguments}`."
    if site.for_project:
        reinstall += " For hooks that work in every clone, run `loopwarden init`."
    switched_on = {**site.environment, "LOOPWARDEN_DISABLE": "0"}
    commands = _registered_commands(plan) or {hook_command(name)}
    for command in commands:
        if cause := _why_broken(command, switched_on):
            yield Obstacle(f"the hook does not work: {cause}", reinstall)
            return
    if changes := installation.changes_to_install():
        yield Obstacle(f"{changes[-1].path} is not as this version installs it", reinstall)
    elif "LOOPWARDEN_DISABLE" in site.environment and _why_broken(hook_command(name), site.environment):
        yield _SWITCHED_OFF


def _registered_commands(plan: InstallPlan) -> set[str]:
    if plan.settings_file is None:
        return set()
    _, document = read_settings(plan.settings_file)
    return {entry.handler["command"] for entry in our_entries(document)}


def _why_broken(command: str, environment: Mapping[str, str]) -> str | None:
    try:
        for word in shlex.split(command):
            if word.startswith("/") and not Path(word).exists():
                return f"{word} is gone"
        done = subprocess.run(command, shell=True, input=PROBE, capture_output=True, env=environment, timeout=_TIMEOUT)
        if done.stdout and json.loads(done.stdout) == json.loads(PROBE):
            return None
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        return str(error)
    return "it gave no answer"


def _last_heard(name: str, runs: list[LiveRun], works: bool) -> Finding:
    """Only hooks count: `watch` and `run` follow a host without them."""
    times = [run.updated for run in runs if run.format == name and not run.followed]
    if times:
        return Finding("ok" if works else "note", f"{name}: last heard from {ago(max(times))}")
    fix = "Start a new conversation in it, and look again." if works else ""
    return Finding("note", f"{name}: never heard from, as far as the journal goes back", fix)


def _of_version(name: str, program: str, oldest: tuple[int, ...]) -> Iterator[Finding]:
    try:
        printed = subprocess.run([program, "--version"], capture_output=True, text=True, timeout=_TIMEOUT).stdout
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        yield Finding("note", f"{name}: its version is unknown ({error})")
        return
    found = re.search(r"(\d+)\.(\d+)\.(\d+)", printed)
    if found and tuple(map(int, found.groups())) < oldest:
        fix = f"Update it to {'.'.join(map(str, oldest))} or later."
        yield Finding("problem", f"{name} {found[0]} is too old", fix)
