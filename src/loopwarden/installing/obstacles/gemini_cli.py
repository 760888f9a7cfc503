"""What keeps Gemini CLI from running our hooks, as observed with 0.61."""

import sys
from collections.abc import Iterator
from pathlib import Path

from loopwarden.hosts.gemini_cli import HOOK_NAME, own_folder
from loopwarden.installing.obstacles.site import Layer, Obstacle, Site, layer_that_sets
from loopwarden.installing.plans import InstallError, read_settings

_SYSTEM_FOLDER = Path("/Library/Application Support/GeminiCli" if sys.platform == "darwin" else "/etc/gemini-cli")


def obstacles(site: Site) -> Iterator[Obstacle]:
    system = _read(Path(site.environment.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or _SYSTEM_FOLDER / "settings.json"))
    defaults_file = site.environment.get("GEMINI_CLI_SYSTEM_DEFAULTS_PATH")
    defaults = _read(Path(defaults_file or system.path.with_name("system-defaults.json")))
    user = _read(own_folder(site.environment) / "settings.json")
    workspace = _read(site.folder / ".gemini/settings.json")
    yield from _distrust(site, [defaults, user, system])
    layers = [defaults, user, workspace, system]
    if switch := layer_that_sets(False, layers, "hooksConfig", "enabled"):
        yield Obstacle(f"all hooks are switched off in {switch.path}", "Remove `enabled` from hooksConfig there.")
    for layer in {layer.path: layer for layer in layers}.values():  # these lists add up
        disabled = layer.get("hooksConfig", "disabled")
        if isinstance(disabled, list) and HOOK_NAME in disabled:
            fix = f'Remove "{HOOK_NAME}" from hooksConfig.disabled there.'
            yield Obstacle(f"our hooks are switched off in {layer.path}", fix)
    if site.for_project and site.folder != site.root:
        text = "Gemini CLI reads a project's settings only in the folder where it starts, so not here"
        yield Obstacle(text, f"Start it in {site.root}, or run `loopwarden install gemini-cli`.", "idle")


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
    default_file = own_folder(site.environment) / "trustedFolders.json"
    rules = _read(Path(site.environment.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or default_file))
    level = _trust_level(site.folder, rules)
    if level is None:
        text = f"no hook runs in {site.folder} until Gemini CLI is told to trust it"
        yield Obstacle(text, "Start `gemini` there, and answer its question.", "idle")
    elif level == "DO_NOT_TRUST":
        text = f"Gemini CLI does not trust {site.folder}, so no hook runs there"
        yield Obstacle(text, f"Change that with /permissions in `gemini`, or in {rules.path}.")


def _trust_level(folder: Path, rules: Layer) -> object:
    """Of the rules that cover the folder, the one with the longest path decides."""
    for path in sorted(rules.values, key=len, reverse=True):
        level = rules.values[path]
        covered = Path(path).parent if level == "TRUST_PARENT" else Path(path)
        if folder.resolve().is_relative_to(covered.resolve()):
            return level
    return None
