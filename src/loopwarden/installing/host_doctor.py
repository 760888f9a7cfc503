"""What `doctor` says of one host. It gets a tick only if an agent that starts in this folder would run our hooks."""

import json
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path

from loopwarden.hosts import host_named
from loopwarden.hosts.install_plan import InstallPlan, hook_command
from loopwarden.installing.finding import Finding, ago
from loopwarden.installing.hook_settings import registered
from loopwarden.installing.obstacles import OBSTACLES
from loopwarden.installing.obstacles.site import Obstacle, Site
from loopwarden.installing.plans import Installation, InstallError, read_settings
from loopwarden.live.fallback import PROBE
from loopwarden.places import home_folder, places, project_of
from loopwarden.views.snapshot import LiveRun


def host_findings(name: str, folder: Path, environment: Mapping[str, str], runs: list[LiveRun] | None) -> list[Finding]:
    """`runs` is all that the journal holds, or None if it cannot be read."""
    root = project_of(folder)
    scopes = [False] if root == home_folder(environment) else [False, True]
    sites = [Site(folder, root, for_project, environment) for for_project in scopes]
    found = [finding for site in sites for finding in _of_scope(name, site)]
    host = host_named(name)
    program = shutil.which(host.PROGRAM, path=environment.get("PATH"))
    if not found:
        missing = Finding("note", f"{name}: no hooks of ours in its settings", f"Run `loopwarden install {name}`.")
        return [missing] if program else []
    if runs is not None:
        found.append(_last_heard(name, runs, works=any(finding.level == "ok" for finding in found)))
    if program and (oldest := getattr(host, "OLDEST", None)):
        found += _of_version(name, program, oldest)
    return found


def _of_scope(name: str, site: Site) -> Iterator[Finding]:
    """Nothing if we are not installed there."""
    wiring = host_named(name).wiring(site.root if site.for_project else None, site.environment)
    installation = Installation(wiring, places(site.environment).state)
    label = f"{name} ({'project' if site.for_project else 'user'})"
    try:
        if not installation.is_present():
            return
        obstacles = [*_own_faults(name, site, wiring, installation), *OBSTACLES[name](site)]
    except InstallError as error:
        yield Finding("problem", f"{label}: {error}", "Correct the file.")
        return
    if all(obstacle.effect == "caveat" for obstacle in obstacles):
        yield Finding("ok", f"{label}: installed in {wiring.settings_file or next(iter(wiring.files))}")
    for obstacle in obstacles:
        yield Finding("problem" if obstacle.effect == "broken" else "note", f"{label}: {obstacle.text}", obstacle.fix)


def _own_faults(name: str, site: Site, wiring: InstallPlan, installation: Installation) -> Iterator[Obstacle]:
    """What is wrong on our side, whatever the host's settings say."""
    reinstall = f"Run `loopwarden install {name}{' --scope project' if site.for_project else ''}`."
    switched_on = {**site.environment, "LOOPWARDEN_DISABLE": "0"}
    for command in _registered_commands(wiring) or [hook_command(name)]:
        if cause := _why_broken(command, switched_on):
            yield Obstacle(f"the hook does not work: {cause}", reinstall)
            return
    if changes := installation.plan_install():
        yield Obstacle(f"{changes[-1].path} is not as this version installs it", reinstall)
    elif "LOOPWARDEN_DISABLE" in site.environment and _why_broken(hook_command(name), site.environment):
        yield Obstacle("installed, but switched off by LOOPWARDEN_DISABLE", "", "idle")


def _registered_commands(wiring: InstallPlan) -> set[str]:
    handlers = registered(read_settings(wiring.settings_file)[1]) if wiring.settings_file else {}
    return {str(handler["command"]) for group in handlers.values() for handler in group}


def _why_broken(command: str, environment: Mapping[str, str]) -> str | None:
    try:
        missing = [word for word in shlex.split(command) if word.startswith("/") and not Path(word).exists()]
        if missing:
            return f"{missing[0]} is gone"
        done = subprocess.run(command, shell=True, input=PROBE, capture_output=True, env=environment, timeout=10)
        return None if done.stdout and json.loads(done.stdout) == json.loads(PROBE) else "it gave no answer"
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        return str(error)


def _last_heard(name: str, runs: list[LiveRun], works: bool) -> Finding:
    """Only hooks count: `watch` and `run` follow a host without them."""
    times = [run.updated for run in runs if run.format == name and not run.followed]
    if not times:
        fix = "Start a new conversation in it, and look again." if works else ""
        return Finding("note", f"{name}: never heard from, as far as the journal goes back", fix)
    return Finding("ok" if works else "note", f"{name}: last heard from {ago(max(times))}")


def _of_version(name: str, program: str, oldest: tuple[int, ...]) -> Iterator[Finding]:
    try:
        printed = subprocess.run([program, "--version"], capture_output=True, text=True, timeout=10).stdout
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        yield Finding("note", f"{name}: its version is unknown ({error})")
        return
    found = re.search(r"(\d+)\.(\d+)\.(\d+)", printed)
    if found and tuple(map(int, found.groups())) < oldest:
        yield Finding(
            "problem", f"{name} {found[0]} is too old", f"Update it to {'.'.join(map(str, oldest))} or later."
        )
