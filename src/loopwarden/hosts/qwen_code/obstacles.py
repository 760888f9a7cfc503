"""What keeps Qwen Code from running our hooks, as observed with 0.24."""

import sys
from collections.abc import Iterator
from pathlib import Path

from loopwarden.host_settings.layers import Layer, layer_in, layer_that_sets, trust_level
from loopwarden.hosts.qwen_code.spec import HOME
from loopwarden.hosts.site import Obstacle, Site, is_on
from loopwarden.hosts.spec import Environment

PROJECT_SETTINGS = ".qwen/settings.json"
DEFAULTS_VARIABLE = "QWEN_CODE_SYSTEM_DEFAULTS_PATH"

_SYSTEM_FOLDER = Path("/Library/Application Support/QwenCode" if sys.platform == "darwin" else "/etc/qwen-code")
_MODES_WITHOUT_HOOKS = ("QWEN_CODE_SAFE_MODE", "QWEN_CODE_SIMPLE")


def obstacles(site: Site) -> Iterator[Obstacle]:
    for name in _MODES_WITHOUT_HOOKS:
        if is_on(site.environment.get(name)):
            yield Obstacle(f"with {name} no hook runs", "Unset it.")
    defaults, system = layer_in(defaults_file(site.environment)), layer_in(_system_file(site.environment))
    layers = [defaults, layer_in(HOME.path(site.environment) / "settings.json"), system]
    if _is_trusted(site, layers):
        layers.insert(-1, layer_in(site.folder / PROJECT_SETTINGS))
    elif site.for_project:
        text = f"Qwen Code does not trust {site.folder}, so a project's hooks do not run there"
        yield Obstacle(text, "Trust it in `qwen`, or run `loopwarden install qwen-code`.", "idle")
    if switch := layer_that_sets(True, layers, "disableAllHooks"):
        yield Obstacle(f"all hooks are switched off in {switch.path}", "Remove disableAllHooks there.")
    if site.for_project and site.folder != site.root:
        text = "Qwen Code reads a project's settings only in the folder where it starts, so not here"
        yield Obstacle(text, f"Start it in {site.root}, or run `loopwarden install qwen-code`.", "idle")


def defaults_file(environment: Environment) -> Path:
    return Path(environment.get(DEFAULTS_VARIABLE) or _system_file(environment).with_name("system-defaults.json"))


def _system_file(environment: Environment) -> Path:
    return Path(environment.get("QWEN_CODE_SYSTEM_SETTINGS_PATH") or _SYSTEM_FOLDER / "settings.json")


def _is_trusted(site: Site, layers: list[Layer]) -> bool:
    if not layer_that_sets(True, layers, "security", "folderTrust", "enabled"):
        return True
    file = site.environment.get("QWEN_CODE_TRUSTED_FOLDERS_PATH") or HOME.path(site.environment) / "trustedFolders.json"
    return trust_level(site.folder, layer_in(Path(file))) in ("TRUST_FOLDER", "TRUST_PARENT")
