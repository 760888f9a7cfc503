"""What keeps Claude Code from running our hooks, as observed with 2.1.358."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from loopwarden.files import text_in
from loopwarden.host_settings.layers import Layer, deciding_layer, layer_that_sets
from loopwarden.hosts.claude_code.spec import HOME
from loopwarden.hosts.site import ASK_ADMINISTRATOR, Obstacle, Site, is_on

_MANAGED_FOLDER = Path("/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code")
_SWITCH = "disableAllHooks"
_MODES_WITHOUT_HOOKS = ("CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_SIMPLE")
_LOCK = "strictPluginOnlyCustomization"


def obstacles(site: Site) -> Iterator[Obstacle]:
    files = _SettingsFiles(site)
    yield from _unreadable_files(site, files)
    yield from _switched_off(files)
    yield from _restrictions(files.managed)
    yield from _variables(site, files)
    if site.for_team and site.folder != site.root:
        text = "Claude Code reads a project's shared settings only in the folder where it starts, so not here"
        yield Obstacle(text, f"Start it in {site.root}, or run `loopwarden install claude-code`.", "idle")


class _SettingsFiles:
    """Claude Code's settings for one folder. Each list goes from the weakest file to the strongest."""

    def __init__(self, site: Site) -> None:
        self.unreadable: dict[Path, str] = {}
        self.user = self._read(HOME.path(site.environment) / "settings.json")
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


def _unreadable_files(site: Site, files: _SettingsFiles) -> Iterator[Obstacle]:
    ours = site.root / ".claude/settings.local.json" if site.for_project else files.user.path
    if site.for_team:
        ours = files.project.path
    fix = "Correct the file. It must be JSON without comments."
    for path, cause in files.unreadable.items():
        is_needed = path == ours or path.is_relative_to(_MANAGED_FOLDER)
        yield Obstacle(f"Claude Code does not load {path}: {cause}", fix, "broken" if is_needed else "caveat")


def _switched_off(files: _SettingsFiles) -> Iterator[Obstacle]:
    layers = [files.user]
    # A repository's shared file can switch hooks off, but cannot switch on what the person has switched off.
    if files.project.get(_SWITCH):
        layers.append(files.project)
    if layer := layer_that_sets(True, [*layers, *files.local, *files.managed], _SWITCH):
        fix = ASK_ADMINISTRATOR if layer in files.managed else f"Remove {_SWITCH} from {layer.path}."
        yield Obstacle(f"all hooks are switched off by {_SWITCH} in {layer.path}", fix)


def _restrictions(managed: list[Layer]) -> Iterator[Obstacle]:
    """These keys mean nothing outside the managed settings."""
    if layer := layer_that_sets(True, managed, "allowManagedHooksOnly"):
        yield Obstacle(f"allowManagedHooksOnly in {layer.path} shuts our hooks out", ASK_ADMINISTRATOR)
    if layer := deciding_layer(managed, _LOCK):
        locks_hooks = layer.get(_LOCK) is True or layer.lists("hooks", _LOCK)
        if locks_hooks:
            yield Obstacle(f"{_LOCK} in {layer.path} shuts our hooks out", ASK_ADMINISTRATOR)


def _variables(site: Site, files: _SettingsFiles) -> Iterator[Obstacle]:
    for name in _MODES_WITHOUT_HOOKS:
        layer = deciding_layer([files.user, *files.managed], "env", name)  # a project cannot choose these modes
        if is_on(site.environment.get(name)):
            yield Obstacle(f"{name} is set, so no hook runs", "Unset it.")
        elif layer and is_on(layer.get("env", name)):
            yield Obstacle(f"{name} is set in {layer.path}, so no hook runs", "Remove it from `env` there.")
    layer = deciding_layer([files.user, files.project, *files.local, *files.managed], "env", "LOOPWARDEN_DISABLE")
    if layer and site.disables_us(str(layer.get("env", "LOOPWARDEN_DISABLE")).encode("utf-8", "replace")):
        yield Obstacle(f"LOOPWARDEN_DISABLE is set in {layer.path}, so hooks do nothing", "Remove it from `env` there.")
