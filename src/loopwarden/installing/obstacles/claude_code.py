"""What keeps Claude Code from running our hooks, as observed with 2.1.358."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from loopwarden.files import text_in
from loopwarden.hosts.claude_code import own_folder
from loopwarden.installing.obstacles.site import Layer, Obstacle, Site, deciding_layer, is_on, layer_that_sets
from loopwarden.live.client import is_disabled

_MANAGED_FOLDER = Path("/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code")
_SWITCH = "disableAllHooks"
_MODES_WITHOUT_HOOKS = ("CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_SIMPLE")
_ASK_ADMINISTRATOR = "Ask whoever manages this machine to allow your own hooks."


def obstacles(site: Site) -> Iterator[Obstacle]:
    files = _SettingsFiles(site)
    ours = site.root / ".claude/settings.local.json" if site.for_project else files.user.path
    for path, cause in files.unreadable.items():
        is_needed = path == ours or path.is_relative_to(_MANAGED_FOLDER)
        text = f"Claude Code does not load {path}: {cause}"
        yield Obstacle(text, "Correct the file. It must be JSON without comments.", "broken" if is_needed else "caveat")
    if layer := _layer_that_disables_hooks(files):
        fix = _ASK_ADMINISTRATOR if layer in files.managed else f"Remove {_SWITCH} from {layer.path}."
        yield Obstacle(f"all hooks are switched off by {_SWITCH} in {layer.path}", fix)
    yield from _restrictions(files.managed)
    yield from _variables(site, files)


class _SettingsFiles:
    """Claude Code's settings for one folder. Each list goes from the weakest file to the strongest."""

    def __init__(self, site: Site) -> None:
        self.unreadable: dict[Path, str] = {}
        self.user = self._read(own_folder(site.environment) / "settings.json")
        # The shared file is looked for only where the agent starts, but the local one also at the repository's root.
        self.project = self._read(site.folder / ".claude/settings.json")
        folders = dict.fromkeys((site.folder, site.root, site.main_checkout()))
        self.local = [self._read(folder / ".claude/settings.local.json") for folder in folders]
        drop_ins = sorted((_MANAGED_FOLDER / "managed-settings.d").glob("[!.]*.json"))
        self.managed = [self._read(path) for path in (_MANAGED_FOLDER / "managed-settings.json", *drop_ins)]

    def _read(self, path: Path) -> Layer:
        """Claude Code passes over the whole of a file that has a mistake."""
        try:
            values = json.loads(text_in(path).strip() or "{}")
            if not isinstance(values, dict):
                raise ValueError("it does not hold a JSON object")
            if not isinstance(values.get(_SWITCH, False), bool):
                raise ValueError(f"{_SWITCH} is neither true nor false")
        except (OSError, ValueError, RecursionError) as error:
            self.unreadable[path] = str(error)
            return Layer(path, {})
        return Layer(path, values)


def _layer_that_disables_hooks(files: _SettingsFiles) -> Layer | None:
    # A repository's shared file can switch hooks off, but cannot switch on what the person has switched off.
    shared = [files.project] if files.project.get(_SWITCH) else []
    return layer_that_sets(True, [files.user, *shared, *files.local, *files.managed], _SWITCH)


def _restrictions(managed: list[Layer]) -> Iterator[Obstacle]:
    """These keys mean nothing outside the managed settings."""
    if layer := layer_that_sets(True, managed, "allowManagedHooksOnly"):
        yield Obstacle(f"allowManagedHooksOnly in {layer.path} shuts our hooks out", _ASK_ADMINISTRATOR)
    if layer := deciding_layer(managed, "strictPluginOnlyCustomization"):
        locked = layer.get("strictPluginOnlyCustomization")
        if locked is True or (isinstance(locked, list) and "hooks" in locked):
            yield Obstacle(f"strictPluginOnlyCustomization in {layer.path} shuts our hooks out", _ASK_ADMINISTRATOR)


def _variables(site: Site, files: _SettingsFiles) -> Iterator[Obstacle]:
    for name in _MODES_WITHOUT_HOOKS:
        layer = deciding_layer([files.user, *files.managed], "env", name)  # a project cannot choose these modes
        if is_on(site.environment.get(name)):
            yield Obstacle(f"{name} is set, so no hook runs", "Unset it.")
        elif layer and is_on(layer.get("env", name)):
            yield Obstacle(f"{name} is set in {layer.path}, so no hook runs", "Remove it from `env` there.")
    layer = deciding_layer([files.user, files.project, *files.local, *files.managed], "env", "LOOPWARDEN_DISABLE")
    if layer and is_disabled(str(layer.get("env", "LOOPWARDEN_DISABLE")).encode("utf-8", "replace")):
        yield Obstacle(f"LOOPWARDEN_DISABLE is set in {layer.path}, so hooks do nothing", "Remove it from `env` there.")
