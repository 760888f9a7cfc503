"""OpenCode gets a job's plugin through the settings that it takes from a variable."""

from collections.abc import Iterator
from functools import partial

from loopwarden.decoding.fields import items
from loopwarden.files import replace_file
from loopwarden.host_settings.json_edits import Document
from loopwarden.host_settings.reading import NEW_SETTINGS, InstallError
from loopwarden.hosts.guarding import CHANNEL, PLUGIN_NAME, Guarding, Start, flag_warnings, obstacle_warnings
from loopwarden.hosts.opencode.install import plugin_for
from loopwarden.hosts.opencode.obstacles import obstacles
from loopwarden.hosts.opencode.spec import HOST, variable_of
from loopwarden.hosts.site import Site
from loopwarden.hosts.spec import Host

_FILE_NAME = f"{PLUGIN_NAME}.js"  # an installed plugin that finds this in the variable leaves the work to it


def variables(host: Host, start: Start) -> dict[str, str]:
    plugin, variable = start.folder / _FILE_NAME, variable_of(host, "CONFIG_CONTENT")
    replace_file(plugin, plugin_for(host).installed(CHANNEL).encode())
    try:
        return {variable: _with_plugin(start.environment.get(variable, ""), plugin.as_uri())}
    except (ValueError, RecursionError) as error:
        raise InstallError(f"{variable}: not valid settings: {error}") from error


def warnings(host: Host, arguments: list[str], site: Site) -> Iterator[str]:
    yield from flag_warnings(("--pure",), arguments)
    yield from obstacle_warnings(obstacles(host, site))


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


GUARDING = Guarding(variables=partial(variables, HOST), warnings=partial(warnings, HOST))
