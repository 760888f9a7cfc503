"""What goes into Gemini CLI."""

from pathlib import Path

from loopwarden.decoding.fields import Record
from loopwarden.hosts.gemini_cli.hooks import EVENTS
from loopwarden.hosts.gemini_cli.obstacles import obstacles
from loopwarden.hosts.gemini_cli.spec import HOME, HOOK_NAME, HOST
from loopwarden.hosts.hook_event import Kind
from loopwarden.hosts.install_plan import InstallPlan, command_handler, timeout_of
from loopwarden.hosts.spec import Environment, Setup


def plan(project: Path | None, environment: Environment) -> InstallPlan:
    hooks = {name: _handler(kind) for name, kind in EVENTS.items()}
    if project:
        advice = "Sessions that start from now on are watched, in a folder that Gemini trusts."
        return InstallPlan(project / ".gemini" / "settings.json", hooks, advice=advice)
    advice = "Sessions that start from now on are watched."
    return InstallPlan(HOME.path(environment) / "settings.json", hooks, advice=advice)


def _handler(kind: Kind) -> Record:
    milliseconds = timeout_of(kind) * 1000
    return {"name": HOOK_NAME} | command_handler(HOST.name, milliseconds)


SETUP = Setup(plan, obstacles)
