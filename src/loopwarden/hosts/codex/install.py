"""What goes into Codex. Any change to a handler revokes Codex's trust in it, so they stay constant."""

from pathlib import Path

from loopwarden.hosts.codex.hooks import EVENTS
from loopwarden.hosts.codex.obstacles import TRUST_ADVICE, obstacles
from loopwarden.hosts.codex.spec import HOME, HOST
from loopwarden.hosts.install_plan import InstallPlan, command_handler, timeout_of
from loopwarden.hosts.spec import Environment, Setup

_SESSION_END_TIMEOUT = 3  # seconds


def plan(project: Path | None, environment: Environment) -> InstallPlan:
    folder = project / ".codex" if project else HOME.path(environment)
    hooks = {name: command_handler(HOST.name, timeout_of(kind)) for name, kind in EVENTS.items()}
    hooks["SessionEnd"] = command_handler(HOST.name, _SESSION_END_TIMEOUT)
    return InstallPlan(folder / "hooks.json", hooks, advice=TRUST_ADVICE)


SETUP = Setup(plan, obstacles)
