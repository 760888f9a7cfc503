"""Claude Code gets a job's hooks as a plugin that has nothing else, which leaves `--settings` to the person."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from loopwarden.decoding.fields import mapping
from loopwarden.files import replace_file, text_in
from loopwarden.hosts.claude_code.install import plan
from loopwarden.hosts.claude_code.obstacles import obstacles
from loopwarden.hosts.claude_code.spec import HOST
from loopwarden.hosts.guarding import (
    PLUGIN_NAME,
    Guarding,
    Start,
    flag_warnings,
    guard_handlers,
    obstacle_warnings,
    options_in,
    values_of,
)
from loopwarden.hosts.site import Site

_PLUGIN_FOLDERS = "CLAUDE_CODE_PLUGIN_DIRS"


def variables(start: Start) -> dict[str, str]:
    plugin = start.folder / PLUGIN_NAME
    handlers = guard_handlers(HOST.name, plan(None, start.environment))
    hooks = {event: [{"hooks": [handler]}] for event, handler in handlers.items()}
    replace_file(plugin / ".claude-plugin/plugin.json", json.dumps({"name": PLUGIN_NAME}).encode())
    replace_file(plugin / "hooks/hooks.json", json.dumps({"hooks": hooks}).encode())
    listed = start.environment.get(_PLUGIN_FOLDERS, "").split(os.pathsep)
    others = [folder for folder in listed if folder and Path(folder).name != PLUGIN_NAME]
    return {_PLUGIN_FOLDERS: os.pathsep.join([*others, str(plugin)])}


def arguments(start: Start) -> list[str]:
    """`env` in a settings file can replace the variable, so a headless run gets the option too, and loads one plugin.

    No other run does: with 2.1.358 the option turns a command such as `logs` into a prompt.
    """
    if {"-p", "--print"}.isdisjoint(options_in(start.arguments)):
        return start.arguments
    return [f"--plugin-dir={start.folder / PLUGIN_NAME}", *start.arguments]


def warnings(arguments: list[str], site: Site) -> Iterator[str]:
    yield from flag_warnings(("--bare", "--safe-mode"), arguments)
    if any(map(_disables_hooks, values_of("--settings", arguments))):
        yield "all hooks are switched off by disableAllHooks in --settings. Remove it there."
    yield from obstacle_warnings(obstacles(site))


def _disables_hooks(settings: str) -> bool:
    """The argument is JSON, or the path of a file. Claude Code itself complains of one that it cannot read."""
    with suppress(OSError, ValueError, RecursionError):
        text = settings if settings.lstrip().startswith("{") else text_in(Path(settings))
        return mapping(json.loads(text)).get("disableAllHooks") is True
    return False


GUARDING = Guarding(variables=variables, arguments=arguments, warnings=warnings)
