"""What goes into Pi: one extension, which passes its events on."""

from pathlib import Path

from loopwarden.hosts.install_plan import InstallPlan
from loopwarden.hosts.pi.obstacles import PERSONAL_FILE, PROJECT_FOLDER, TEAM_FILE, obstacles
from loopwarden.hosts.pi.spec import HOME, HOST
from loopwarden.hosts.plugins import Plugin, script_named
from loopwarden.hosts.spec import Environment, Setup


def extension() -> Plugin:
    return Plugin(HOST.name, script_named("pi.js"), first_event="session_start")


def plan(project: Path | None, environment: Environment) -> InstallPlan:
    folder = project / PROJECT_FOLDER if project else HOME.path(environment)
    where = ", in a folder that Pi trusts" if project else ""
    return InstallPlan(
        files={folder / PERSONAL_FILE: extension().installed()},
        advice=f"Sessions that start from now on are watched{where}.",
    )


def team_plan(project: Path) -> InstallPlan:
    return InstallPlan(
        files={project / PROJECT_FOLDER / TEAM_FILE: extension().for_team()},
        advice="Start it in the repository's root, and trust the folder.",
        personal=(f"/{PROJECT_FOLDER}/{PERSONAL_FILE}",),
    )


SETUP = Setup(plan, team_plan, obstacles)
