"""What goes into Codex. Any change to a handler revokes Codex's trust in it, so they stay constant."""

from pathlib import Path

from loopwarden.hosts.codex.hooks import EVENTS
from loopwarden.hosts.codex.obstacles import TRUST_ADVICE, obstacles
from loopwarden.hosts.codex.spec import HOME, HOST
from loopwarden.hosts.hook_event import Kind
from loopwarden.hosts.install_plan import InstallPlan, command_handler, timeout_of
from loopwarden.hosts.spec import Environment, Setup
from loopwarden.hosts.team_hooks import team_handler

_SESSION_END_TIMEOUT = 3  # seconds


def plan(project: Path | None, environment: Environment) -> InstallPlan:
    folder = project / ".codex" if project else HOME.path(environment)
    hooks = {name: command_handler(HOST.name, _timeout(kind)) for name, kind in EVENTS.items()}
    return InstallPlan(folder / "hooks.json", hooks, advice=TRUST_ADVICE)


def team_plan(project: Path) -> InstallPlan:
    hooks = {name: team_handler(HOST.name, kind, _timeout(kind)) for name, kind in EVENTS.items()}
    return InstallPlan(project / ".codex" / "hooks.json", hooks, advice=TRUST_ADVICE)


def _timeout(kind: Kind) -> int:
    if kind == "end":
        return _SESSION_END_TIMEOUT
    return timeout_of(kind)


SETUP = Setup(plan, team_plan, obstacles)
