"""What goes into Copilot CLI: one file of hooks, which is ours alone."""

import json
from collections.abc import Callable
from pathlib import Path

from loopwarden.decoding.fields import Record
from loopwarden.hosts.copilot_cli import stopping
from loopwarden.hosts.copilot_cli.hooks import EVENTS, progress_line
from loopwarden.hosts.copilot_cli.obstacles import obstacles
from loopwarden.hosts.copilot_cli.spec import HOME, HOST
from loopwarden.hosts.hook_event import Kind
from loopwarden.hosts.install_plan import InstallPlan, hook_command, timeout_of
from loopwarden.hosts.spec import Environment, Setup
from loopwarden.hosts.team_hooks import MISSING, SIGNATURE, printing, team_command
from loopwarden.problems import NOTICE_FORM

_PROJECT_FOLDER = ".github/hooks"
_PERSONAL_FILE = "loopwarden.json"
_NOTICE_FORM = json.dumps(progress_line("%s")).replace('"%s"', "%s")


def plan(project: Path | None, environment: Environment) -> InstallPlan:
    folder = project / _PROJECT_FOLDER if project else HOME.path(environment) / "hooks"
    where = ", in a folder that Copilot CLI trusts" if project else ""
    return InstallPlan(
        files={folder / _PERSONAL_FILE: installed_hooks()},
        advice=f"Sessions that start from now on are watched{where}.",
    )


def team_plan(project: Path) -> InstallPlan:
    say_missing = printing(progress_line(MISSING))
    hooks = _hooks_file(SIGNATURE, lambda kind: team_command(HOST.name, kind, say_missing))
    return InstallPlan(
        files={project / _PROJECT_FOLDER / "loopwarden-team.json": hooks},
        advice="Trust the folder.",
        personal=(f"/{_PROJECT_FOLDER}/{_PERSONAL_FILE}",),
    )


def installed_hooks(*channel: str) -> str:
    return _hooks_file(f"Written by `loopwarden install {HOST.name}`", lambda kind: hook_command(HOST.name, *channel))


def _hooks_file(signature: str, command_for: Callable[[Kind], str]) -> str:
    """Any status but 0 would deny a call, and none of these commands ends with one."""
    common: Record = {"type": "command", "env": {NOTICE_FORM: _NOTICE_FORM}}
    hooks = {
        event: [common | {"bash": command_for(kind), "timeoutSec": timeout_of(kind)}] for event, kind in EVENTS.items()
    }
    stopper = {"type": "command", "matcher": stopping.SHELL_TOOL, "bash": stopping.PERMISSION_COMMAND}
    content = {"version": 1, "description": signature, "hooks": hooks | {"permissionRequest": [stopper]}}
    return json.dumps(content, indent=2) + "\n"


SETUP = Setup(plan, team_plan, obstacles)
