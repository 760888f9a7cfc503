"""Copilot CLI gets a job's hooks as a plugin that has nothing else."""

import json

from loopwarden.files import replace_file
from loopwarden.hosts.copilot_cli.install import installed_hooks
from loopwarden.hosts.copilot_cli.obstacles import obstacles
from loopwarden.hosts.guarding import CHANNEL, PLUGIN_NAME, Guarding, Start, obstacle_warnings


def arguments(start: Start) -> list[str]:
    """A first word that is no option is a command, such as `login`, or one of another program of the same name."""
    if start.arguments and not start.arguments[0].startswith("-"):
        return start.arguments
    plugin = start.folder / PLUGIN_NAME
    replace_file(plugin / "plugin.json", json.dumps({"name": PLUGIN_NAME}).encode())
    replace_file(plugin / "hooks.json", installed_hooks(CHANNEL).encode())
    return [f"--plugin-dir={plugin}", *start.arguments]


GUARDING = Guarding(arguments=arguments, warnings=lambda arguments, site: obstacle_warnings(obstacles(site)))
