"""What goes into Qwen Code."""

from pathlib import Path

from loopwarden.hosts.install_plan import InstallPlan, command_handler, milliseconds_of
from loopwarden.hosts.qwen_code.hooks import EVENTS
from loopwarden.hosts.qwen_code.obstacles import PROJECT_SETTINGS, obstacles
from loopwarden.hosts.qwen_code.spec import HOME, HOST
from loopwarden.hosts.spec import Environment, Setup
from loopwarden.hosts.team_hooks import team_handler


def plan(project: Path | None, environment: Environment) -> InstallPlan:
    """It takes a timeout of 1000 or more for milliseconds, so an hour in seconds would be over at once."""
    hooks = {name: command_handler(HOST.name, milliseconds_of(kind)) for name, kind in EVENTS.items()}
    settings_file = project / PROJECT_SETTINGS if project else HOME.path(environment) / "settings.json"
    return InstallPlan(settings_file, hooks, advice="Sessions that start from now on are watched.")


def team_plan(project: Path) -> InstallPlan:
    hooks = {name: team_handler(HOST.name, kind, milliseconds_of(kind)) for name, kind in EVENTS.items()}
    return InstallPlan(project / PROJECT_SETTINGS, hooks, advice="Start it in the repository's root.")


SETUP = Setup(plan, team_plan, obstacles)
