"""OpenCode gets a job's plugin through the settings that it takes from a variable."""

import json
from collections.abc import Iterator

from loopwarden.decoding.fields import items
from loopwarden.files import replace_file
from loopwarden.host_settings.json_edits import Document
from loopwarden.host_settings.reading import NEW_SETTINGS, InstallError
from loopwarden.hosts.guarding import CHANNEL, PLUGIN_NAME, Guarding, Start, flag_warnings
from loopwarden.hosts.opencode.install import plan
from loopwarden.hosts.opencode.obstacles import obstacles
from loopwarden.hosts.opencode.spec import HOST
from loopwarden.hosts.site import Site

_SETTINGS = "OPENCODE_CONFIG_CONTENT"
_FILE_NAME = f"{PLUGIN_NAME}.js"  # an installed plugin that finds this in the variable leaves the work to it


def variables(start: Start) -> dict[str, str]:
    [installed] = plan(None, start.environment).files.values()
    plugin = start.folder / _FILE_NAME
    words = f'"hook", {json.dumps(HOST.name)}'
    replace_file(plugin, installed.replace(words, f"{words}, {json.dumps(CHANNEL)}").encode())
    try:
        return {_SETTINGS: _with_plugin(start.environment.get(_SETTINGS, ""), plugin.as_uri())}
    except (ValueError, RecursionError) as error:
        raise InstallError(f"{_SETTINGS}: not valid settings: {error}") from error


def warnings(arguments: list[str], site: Site) -> Iterator[str]:
    yield from flag_warnings(("--pure",), arguments)
    yield from (f"{each.text}. {each.fix}" for each in obstacles(site))


def _with_plugin(settings: str, address: str) -> str:
    """The plugin takes the place of an outer job's. OpenCode adds this list to those in its files."""
    document = Document(settings.strip() or NEW_SETTINGS)
    if "plugin" not in document.value:
        document.append([], [], "plugin")
    if not isinstance(document.value["plugin"], list):
        raise ValueError('"plugin" must be a list')
    for position, plugin in reversed(list(enumerate(items(document.value["plugin"])))):
        if str(plugin).endswith(f"/{_FILE_NAME}"):
            document.remove(["plugin", position])
    document.append(["plugin"], address)
    return document.text


GUARDING = Guarding(variables=variables, warnings=warnings)
