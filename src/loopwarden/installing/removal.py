"""Remove all that is a person's own, or all that a team has committed, and say what is left."""

import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from loopwarden.files import text_in
from loopwarden.installing import bb, ignore_rules, stored_files
from loopwarden.installing.inventory import Inventory
from loopwarden.installing.plans import Installation
from loopwarden.installing.stored_files import Stored
from loopwarden.installing.team import TeamHooks
from loopwarden.live.rpc import WardenError, live_runs, resident_id
from loopwarden.places import PROJECT_FILE, places, project_of

_TIME_TO_END = 2.0  # seconds for the resident process
_PAUSE = 0.02  # seconds


class Step(NamedTuple):
    what: str
    remove: Callable[[], object]  # raises InstallError or OSError


def personal_steps(root: Path, environment: Mapping[str, str]) -> list[Step]:
    """The hooks go first and the resident process next, so that nothing writes the files anew."""
    inventory = Inventory(root, environment)
    steps = []
    projects = sorted({root, *_projects_in_journal()})
    for each in inventory.installations():
        what = "the hooks" if each.may_be_present() else "the receipt for hooks that were"
        steps.append(Step(f"{each.label}: {what} in {each.installation.file}", partial(_uninstall, each.installation)))
    for receipt, path in inventory.out_of_reach().items():
        if path and not path.exists():
            steps.append(Step(f"the receipt for hooks that were in {path}", receipt.unlink))
    if bb.is_installed(environment):
        steps.append(Step("bb: the plugin", partial(bb.uninstall, environment, dry_run=False)))
    if process := resident_id():
        steps.append(Step(f"the resident process, {process}", _end_resident))
    for folder, what in _by_folder(stored_files.stored_files(environment, projects)).items():
        steps.append(Step(what, partial(stored_files.remove, folder, environment, projects)))
    return steps


def team_steps(root: Path, environment: Mapping[str, str]) -> list[Step]:
    steps = [
        Step(f"{hooks.host.name} (team): the hooks in {hooks.file}", partial(_remove_team_hooks, hooks))
        for hooks in Inventory(root, environment).team_hooks()
    ]
    if (file := root / PROJECT_FILE).is_file():
        steps.append(Step(f"the repository's settings, {file}", file.unlink))
    return steps


def personal_remains(root: Path, environment: Mapping[str, str]) -> Iterator[str]:
    """What `personal_steps` would remove, in short."""
    for each in Inventory(root, environment).installations():
        if each.may_be_present():
            yield f"{each.label}: the hooks in {each.installation.file}"
    if bb.is_installed(environment):
        yield "bb: the plugin"
    yield from _by_folder(stored_files.stored_files(environment, [root])).values()


def team_remains(root: Path, environment: Mapping[str, str]) -> list[str]:
    return [step.what for step in team_steps(root, environment)]


def remains_for_the_person(root: Path, environment: Mapping[str, str]) -> Iterator[str]:
    """What no command of ours removes."""
    for receipt, path in Inventory(root, environment).out_of_reach().items():
        if path is None:
            yield f"{receipt}, which names no folder: run `loopwarden uninstall --all` in the project that it is for"
        elif path.exists():
            yield f"the hooks in {path}: run `loopwarden uninstall` with the variables that `install` had"
    settings_file = places(environment).settings_file
    if settings_file.exists() and not stored_files.settings_files(environment):
        yield f"{settings_file}, which may be another program's"
    with suppress(OSError):
        if ignore_rules.HEADING in text_in(root / ignore_rules.FILE):
            yield f"the rules in {root / ignore_rules.FILE}, which may still keep personal files out of git"


def _by_folder(stored: list[Stored]) -> dict[Path, str]:
    whats: dict[Path, list[str]] = {}
    for each in stored:
        whats.setdefault(each.folder, []).append(each.what)
    return {folder: f"{', '.join(names)} in {folder}" for folder, names in whats.items()}


def _projects_in_journal() -> set[Path]:
    with suppress(WardenError):
        return {project_of(Path(run.project)) for run in live_runs(0) if run.project}
    return set()


def _uninstall(installation: Installation) -> None:
    installation.uninstall(installation.changes_to_uninstall())
    with suppress(OSError):
        installation.receipt_file.parent.rmdir()


def _remove_team_hooks(hooks: TeamHooks) -> None:
    hooks.remove(hooks.changes_to_remove())


def _end_resident() -> None:
    """It writes to the journal as it leaves, so we wait for it."""
    process = resident_id(shut_down=True)
    give_up_at = time.monotonic() + _TIME_TO_END
    with suppress(OSError):
        while process and time.monotonic() < give_up_at:
            os.kill(process, 0)
            time.sleep(_PAUSE)
