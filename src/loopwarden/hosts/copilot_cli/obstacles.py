"""What keeps Copilot CLI from running our hooks, as observed with 1.0.102."""

from collections.abc import Iterator
from pathlib import Path

from loopwarden.decoding.fields import items
from loopwarden.host_settings.layers import Layer, layer_in, layer_that_sets
from loopwarden.hosts.copilot_cli.spec import HOME
from loopwarden.hosts.site import Obstacle, Site

_SWITCH = "disableAllHooks"
_USER_FILES = ("settings.json", "config.json")
_PROJECT_FILES = (
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".github/copilot/settings.json",
    ".github/copilot/settings.local.json",
)


def obstacles(site: Site) -> Iterator[Obstacle]:
    of_user = [layer_in(HOME.path(site.environment) / name) for name in _USER_FILES]
    of_project = []
    if _is_trusted(site, of_user):
        of_project = [layer_in(site.root / name) for name in _PROJECT_FILES]
    elif site.for_project:
        text = f"a project's hooks do not run in {site.folder} until Copilot CLI is told to trust it"
        yield Obstacle(text, "Start `copilot` there, and have it remember the folder.", "idle")
    if switch := layer_that_sets(True, of_project, _SWITCH):
        yield Obstacle(f"all hooks are switched off in {switch.path}", f"Remove {_SWITCH} there.")
    elif switch := layer_that_sets(True, of_user, _SWITCH):
        text = f"{switch.path} has {_SWITCH}, which version 1.0.102 does not heed there, but others may"
        yield Obstacle(text, "", "caveat")


def _is_trusted(site: Site, layers: list[Layer]) -> bool:
    if site.environment.get("COPILOT_ALLOW_ALL") == "true":
        return True
    trusted = [Path(str(folder)) for layer in layers for folder in items(layer.get("trustedFolders"))]
    return any(site.folder.resolve().is_relative_to(folder.resolve()) for folder in trusted)
