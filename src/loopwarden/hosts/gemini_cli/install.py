"""What goes into Gemini CLI."""

from pathlib import Path

from loopwarden.decoding.fields import Record
from loopwarden.hosts.gemini_cli.hooks import EVENTS
from loopwarden.hosts.gemini_cli.obstacles import obstacles
from loopwarden.hosts.gemini_cli.spec import HOME, HOOK_NAME, HOST
from loopwarden.hosts.install_plan import InstallPlan, command_handler, milliseconds_of
from loopwarden.hosts.spec import Environment, Setup
from loopwarden.hosts.team_hooks import team_handler


def plan(project: Path | None, environment: Environment) -> InstallPlan:
    hooks = {name: _named(command_handler(HOST.name, milliseconds_of(kind))) for name, kind in EVENTS.items()}
    if project:
        advice = "Sessions that start from now on are watched, in a folder that Gemini trusts."
        return InstallPlan(project / ".gemini" / "settings.json", hooks, advice=advice)
    advice = "Sessions that start from now on are watched."
    return InstallPlan(HOME.path(environment) / "settings.json", hooks, advice=advice)


def team_plan(project: Path) -> InstallPlan:
    hooks = {name: _named(team_handler(HOST.name, kind, milliseconds_of(kind))) for name, kind in EVENTS.items()}
    advice = "Start it in the repository's root, and trust the folder."
    return InstallPlan(project / ".gemini" / "settings.json", hooks, advice=advice)


def _named(handler: Record) -> Record:
    return {"name": HOOK_NAME} | handler


SETUP = Setup(plan, team_plan, obstacles)
