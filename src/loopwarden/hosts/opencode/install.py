"""What goes into OpenCode: one plugin, which passes its events on."""

import json
from pathlib import Path

from loopwarden.hosts.install_plan import InstallPlan, client_words
from loopwarden.hosts.opencode.obstacles import obstacles
from loopwarden.hosts.opencode.spec import HOME
from loopwarden.hosts.spec import Environment, Setup
from loopwarden.places import ASSETS

_PLUGIN = ASSETS / "opencode" / "loopwarden.js"


def plan(project: Path | None, environment: Environment) -> InstallPlan:
    folder = project / ".opencode" if project else HOME.path(environment)
    plugin = _PLUGIN.read_text("utf-8").replace('["loopwarden"]', json.dumps(client_words()))
    return InstallPlan(
        files={folder / "plugins" / _PLUGIN.name: plugin},
        advice="Sessions that start from now on are watched. `opencode run` exits before a red check can hold it.",
    )


SETUP = Setup(plan, obstacles)
