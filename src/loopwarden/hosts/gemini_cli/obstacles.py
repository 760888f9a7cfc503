"""What keeps Gemini CLI from running our hooks, as observed with 0.61."""

import sys
from collections.abc import Iterator
from pathlib import Path

from loopwarden.host_settings.layers import Layer, layer_that_sets, trust_level
from loopwarden.host_settings.reading import InstallError, read_settings
from loopwarden.hosts.gemini_cli.spec import HOME, HOOK_NAME
from loopwarden.hosts.site import Obstacle, Site

_SYSTEM_FOLDER = Path("/Library/Application Support/GeminiCli" if sys.platform == "darwin" else "/etc/gemini-cli")


def obstacles(site: Site) -> Iterator[Obstacle]:
    system = _read_movable(site, "GEMINI_CLI_SYSTEM_SETTINGS_PATH", _SYSTEM_FOLDER / "settings.json")
    defaults = _read_movable(site, "GEMINI_CLI_SYSTEM_DEFAULTS_PATH", system.path.with_name("system-defaults.json"))
    user = _read(HOME.path(site.environment) / "settings.json")
    workspace = _read(site.folder / ".gemini/settings.json")
    yield from _distrust(site, [defaults, user, system])
    layers = [defaults, user, workspace, system]
    if switch := layer_that_sets(False, layers, "hooksConfig", "enabled"):
        yield Obstacle(f"all hooks are switched off in {switch.path}", "Remove `enabled` from hooksConfig there.")
    for layer in {layer.path: layer for layer in layers}.values():  # these lists add up
        if layer.lists(HOOK_NAME, "hooksConfig", "disabled"):
            fix = f'Remove "{HOOK_NAME}" from hooksConfig.disabled there.'
            yield Obstacle(f"our hooks are switched off in {layer.path}", fix)
    if site.for_project and site.folder != site.root:
        text = "Gemini CLI reads a project's settings only in the folder where it starts, so not here"
        yield Obstacle(text, f"Start it in {site.root}, or run `loopwarden install gemini-cli`.", "idle")


def _read_movable(site: Site, variable: str, default: Path) -> Layer:
    return _read(Path(site.environment.get(variable) or default))


def _read(path: Path) -> Layer:
    file, document = read_settings(path)
    if file.encoding != "utf-8":
        raise InstallError(f"{path}: Gemini CLI cannot read it; save it as UTF-8 without a byte-order mark")
    return Layer(path, document.value)


def _distrust(site: Site, layers: list[Layer]) -> Iterator[Obstacle]:
    """In a folder that it does not trust, Gemini CLI runs no hooks at all, not even the user's."""
    for name, value in (("GEMINI_RESTRICTED_MODE", "true"), ("GEMINI_CLI_TRUST_WORKSPACE", "false")):
        if site.environment.get(name) == value:
            yield Obstacle(f"with {name}={value} no folder is trusted, and no hook runs", "Unset it.")
            return
    trust_is_unused = layer_that_sets(False, layers, "security", "folderTrust", "enabled")
    if trust_is_unused or site.environment.get("GEMINI_CLI_TRUST_WORKSPACE") == "true":
        return
    default_file = HOME.path(site.environment) / "trustedFolders.json"
    rules = _read_movable(site, "GEMINI_CLI_TRUSTED_FOLDERS_PATH", default_file)
    level = trust_level(site.folder, rules)
    if level is None:
        text = f"no hook runs in {site.folder} until Gemini CLI is told to trust it"
        yield Obstacle(text, "Start `gemini` there, and answer its question.", "idle")
    elif level == "DO_NOT_TRUST":
        text = f"Gemini CLI does not trust {site.folder}, so no hook runs there"
        yield Obstacle(text, f"Change that with /permissions in `gemini`, or in {rules.path}.")
