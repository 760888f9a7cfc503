"""What goes into OpenCode: one plugin, which passes its events on."""

import json
from pathlib import Path

from loopwarden.hosts.install_plan import InstallPlan, client_words
from loopwarden.hosts.opencode.obstacles import obstacles
from loopwarden.hosts.opencode.spec import HOME
from loopwarden.hosts.spec import Environment, Setup
from loopwarden.hosts.team_hooks import SAY_MISSING, SIGNATURE, WIDER_PATH
from loopwarden.places import ASSETS

_PLUGIN = ASSETS / "opencode" / "loopwarden.js"
# The plugin adds `hook opencode` as arguments, and takes no answer for leave to go on.
_TEAM_SCRIPT = (
    f'{WIDER_PATH}; command -v loopwarden >/dev/null && exec loopwarden "$@" team; '
    f"""grep -q '"hook_event_name":"event:session.created"' && {SAY_MISSING}"""
)


def plan(project: Path | None, environment: Environment) -> InstallPlan:
    folder = project / ".opencode" if project else HOME.path(environment)
    return InstallPlan(
        files={folder / "plugins" / _PLUGIN.name: _plugin_that_starts(client_words())},
        advice="Sessions that start from now on are watched. `opencode run` exits before a red check can hold it.",
    )


def team_plan(project: Path) -> InstallPlan:
    """The file has a name of its own, so that no release's `install` or `uninstall` takes it for the person's."""
    plugin = _plugin_that_starts(["sh", "-c", _TEAM_SCRIPT, "sh"])
    plugin = plugin.replace("Written by `loopwarden install opencode`", SIGNATURE)
    return InstallPlan(
        files={project / ".opencode" / "plugins" / "loopwarden-team.js": plugin},
        personal=(f"/.opencode/plugins/{_PLUGIN.name}",),
    )


def _plugin_that_starts(words: list[str]) -> str:
    return _PLUGIN.read_text("utf-8").replace('["loopwarden"]', json.dumps(words))


SETUP = Setup(plan, team_plan, obstacles)
