"""What keeps Pi from loading our extension, as observed with 1.10."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from loopwarden.decoding.fields import items
from loopwarden.host_settings.layers import Layer, layer_in
from loopwarden.hosts.pi.spec import HOME
from loopwarden.hosts.site import Obstacle, Site

PROJECT_FOLDER = ".pi"
PERSONAL_FILE = "extensions/loopwarden.js"
TEAM_FILE = "extensions/loopwarden-team.js"


def obstacles(site: Site) -> Iterator[Obstacle]:
    home = HOME.path(site.environment)
    folder = site.root / PROJECT_FOLDER if site.for_project else home
    settings = layer_in(folder / "settings.json")
    if _excludes(settings, TEAM_FILE if site.for_team else PERSONAL_FILE):
        yield Obstacle(f"our extension is switched off in {settings.path}", "Switch it on with `pi config`.")
    if site.for_project and site.folder != site.root:
        text = "Pi loads a project's extensions only in the folder where it starts, so not here"
        yield Obstacle(text, f"Start it in {site.root}, or run `loopwarden install pi`.", "idle")
    elif site.for_project and not _is_trusted(site.root, home):
        text = f"a project's extensions do not load in {site.root} until Pi is told to trust it"
        yield Obstacle(text, "Start `pi` there, and answer its question.", "idle")


def _excludes(settings: Layer, file: str) -> bool:
    """`-PATH` takes a file out, `+PATH` takes it in, and `!PATTERN` takes out what no `+` names."""
    rules = [str(rule) for rule in items(settings.get("extensions"))]
    paths = (file, f"./{file}", str(settings.path.parent / file))
    if any(f"-{path}" in rules for path in paths):
        return True
    patterns = [rule.removeprefix("!") for rule in rules if rule.startswith("!")]
    is_matched = any(fnmatchcase(name, pattern) for name in (*paths, Path(file).name) for pattern in patterns)
    return is_matched and not any(f"+{path}" in rules for path in paths)


def _is_trusted(project: Path, home: Path) -> bool:
    """The decision for the nearest folder holds."""
    decisions = layer_in(home / "trust.json").values
    for folder in (project.resolve(), *project.resolve().parents):
        if isinstance(decision := decisions.get(str(folder)), bool):
            return decision
    return layer_in(home / "settings.json").get("defaultProjectTrust") == "always"
