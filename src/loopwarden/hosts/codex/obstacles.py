"""What keeps Codex from running our hooks, as observed with 0.169."""

import json
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from loopwarden.decoding.fields import mapping
from loopwarden.files import content_of, text_in
from loopwarden.host_settings.hook_table import our_entries
from loopwarden.host_settings.json_edits import Document
from loopwarden.host_settings.layers import Layer, deciding_layer, layer_that_sets
from loopwarden.host_settings.reading import InstallError
from loopwarden.hosts.codex.spec import HOME
from loopwarden.hosts.codex.trust import Standing, standing_of
from loopwarden.hosts.site import ASK_ADMINISTRATOR, Obstacle, Site

TRUST_ADVICE = (
    "Start `codex` in a terminal and trust loopwarden's hooks when it asks. Until then it skips them, silently."
)

_SYSTEM_FOLDER = Path("/etc/codex")
_FEATURE_NAMES = ("hooks", "codex_hooks")  # the older name counts only where no layer has the newer
_HOOK_FILE_KEYS = {"hooks", "description"}


def obstacles_to_any_hook(site: Site) -> Iterator[Obstacle]:
    config = _Config(site)
    if config.user.get("profile") is not None:
        text = f"Codex 0.134 and later do not start while {config.user.path} selects a `profile`"
        yield Obstacle(text, "Move the profile into NAME.config.toml, and choose it with `--profile NAME`.")
    if layer := layer_that_sets(True, [config.requirements], "allow_managed_hooks_only"):
        yield Obstacle(f"allow_managed_hooks_only in {layer.path} shuts our hooks out", ASK_ADMINISTRATOR)
    yield from _switched_off(config)


def obstacles(site: Site) -> Iterator[Obstacle]:
    yield from obstacles_to_any_hook(site)
    config = _Config(site)
    if site.for_project and not config.trusts(site.root):
        text = f"Codex does not trust {site.root}, so it loads no hooks from there"
        yield Obstacle(text, f"Start `codex` there and trust the folder, or see [projects] in {config.user.path}.")
    # All worktrees of a repository use the hooks of its main checkout.
    folder = config.main_checkout / ".codex" if site.for_project else config.home
    yield from _of_hook_file(folder / "hooks.json", config.user, site.for_team)


class _Config:
    """Codex's layers of settings for one folder."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self.main_checkout = site.main_checkout()
        self.home = HOME.path(site.environment)
        # Trust is filed under the hook file's path, in which Codex resolves links only if the variable gave it.
        if site.environment.get(HOME.variable):
            self.home = self.home.resolve()
        self.user = _read(self.home / "config.toml")
        self.requirements = _read(_SYSTEM_FOLDER / "requirements.toml")
        self._system = _read(_SYSTEM_FOLDER / "config.toml")
        self._managed = _read(_SYSTEM_FOLDER / "managed_config.toml")

    def trusts(self, folder: Path) -> bool:
        for candidate in (folder, self._site.root, self.main_checkout):
            keys = ("projects", str(candidate), "trust_level")
            if layer := deciding_layer([self._system, self.user, self._managed], *keys):
                return layer.get(*keys) == "trusted"
        return False

    def layers(self, *profile: Layer) -> list[Layer]:
        """All layers, from the weakest to the strongest."""
        downwards = reversed((self._site.folder, *self._site.folder.parents))
        folders = [folder for folder in downwards if folder.is_relative_to(self._site.root) and self.trusts(folder)]
        project = [_read(folder / ".codex/config.toml") for folder in folders]
        return [self._system, self.user, *profile, *project, self._managed, self.requirements]


def _read(path: Path) -> Layer:
    try:
        return Layer(path, tomllib.loads(text_in(path)))
    except (OSError, ValueError) as error:
        raise InstallError(f"{path}: Codex cannot read it: {error}") from error


def _switched_off(config: _Config) -> Iterator[Obstacle]:
    if layer := _layer_that_disables_hooks(config.layers()):
        is_managed = layer.path.is_relative_to(_SYSTEM_FOLDER)
        fix = ASK_ADMINISTRATOR if is_managed else "Set `hooks = true` under [features] there."
        yield Obstacle(f"the hooks feature is switched off in {layer.path}", fix)
        return
    for path in sorted(config.home.glob("*.config.toml")):
        option = f"--profile {path.name.removesuffix('.config.toml')}"
        try:
            profile = _read(path)
        except InstallError:
            continue  # Codex says so itself, and only when that profile is chosen
        if _layer_that_disables_hooks(config.layers(profile)):
            text = f"with `{option}` no hook runs: the hooks feature is switched off in {path}"
            yield Obstacle(text, "Set `hooks = true` under [features] there.", "caveat")


def _layer_that_disables_hooks(layers: list[Layer]) -> Layer | None:
    for name in _FEATURE_NAMES:
        if deciding_layer(layers, "features", name):
            return layer_that_sets(False, layers, "features", name)
    return None


def _of_hook_file(path: Path, user_config: Layer, for_team: bool) -> Iterator[Obstacle]:
    try:
        document = _as_codex_reads(path)
    except (OSError, ValueError) as error:
        fix = "Correct the file. It must be JSON in UTF-8, without comments or a byte-order mark."
        yield Obstacle(f"Codex does not load {path}: {error}", fix)
        return
    events: dict[Standing, list[str]] = defaultdict(list)
    for entry in our_entries(document, team=for_team):
        matcher = document.value["hooks"][entry.event][entry.group].get("matcher")
        events[standing_of(entry, matcher, path, user_config.values)].append(entry.event)
    if not events:
        verb = "init --host codex" if for_team else "install codex --scope project"
        fix = f"Run `loopwarden {verb}` in {path.parent.parent}."
        yield Obstacle(f"Codex takes its hooks from {path}, which has none of ours", fix)
    if disabled := ", ".join(events["disabled"]):
        fix = f"Enable them under /hooks in `codex`, or remove `enabled = false` from {user_config.path}."
        yield Obstacle(f"the hooks for {disabled} are disabled", fix)
    if untrusted := ", ".join(events["untrusted"]):
        yield Obstacle(f"Codex has not been told to trust the hooks for {untrusted}", TRUST_ADVICE)
    if changed := ", ".join(events["changed"]):
        text = f"the hooks for {changed} have changed or moved since Codex was told to trust them"
        yield Obstacle(text, TRUST_ADVICE)


def _as_codex_reads(path: Path) -> Document:
    text = (content_of(path) or b"{}").decode()
    if unknown := mapping(json.loads(text)).keys() - _HOOK_FILE_KEYS:
        raise ValueError(f"it has the unknown key {min(unknown)!r}")
    return Document(text)
