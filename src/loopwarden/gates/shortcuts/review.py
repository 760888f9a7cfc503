"""Add the shortcuts to a check's result, and say what the person is to hear of them. They hold no turn."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from loopwarden.gates.changes import Changes
from loopwarden.gates.entries import Checked, Shortcut
from loopwarden.gates.git import GitError
from loopwarden.gates.ledger import Gated
from loopwarden.gates.shortcuts import last_result
from loopwarden.gates.shortcuts.finding import Comparison, still_stands
from loopwarden.redact import name_excerpt
from loopwarden.settings import Check

_MAX_KEPT = 100
_LISTED = 8


class _Found(NamedTuple):
    shortcuts: Sequence[Shortcut] = ()
    doubt: str = ""  # why there may be others


def with_shortcuts(
    green: Checked, check: Check, gated: Gated, changes: Changes, state_folder: Path
) -> tuple[Checked, list[str]]:
    """Return the result, and the warnings for the person. Earlier turns' shortcuts stay, and are not told again."""
    try:
        found = _of_this_turn(green, check, gated, changes, state_folder)
    except GitError as error:
        found = _Found(doubt=str(error) if gated.was_seen_red else "")
    warnings = []
    turned_green = f"The check `{green.command}` turned green, but"
    if found.shortcuts:
        warnings.append(f"{turned_green} the turn {'; '.join(_phrases(found.shortcuts))}.")
    if found.doubt:
        warnings.append(f"{turned_green} deleted or skipped tests could have gone unseen: {found.doubt}.")
    return with_standing_shortcuts(green, gated, found.shortcuts), warnings


def with_standing_shortcuts(result: Checked, gated: Gated, new: Sequence[Shortcut] = ()) -> Checked:
    standing = [shortcut for shortcut in gated.shortcuts if still_stands(shortcut, Path(result.root))]
    shortcuts = [*standing, *(shortcut for shortcut in new if shortcut not in standing)]
    return replace(result, shortcuts=_phrases(shortcuts), grounds=tuple(shortcuts[:_MAX_KEPT]))


def _of_this_turn(green: Checked, check: Check, gated: Gated, changes: Changes, state_folder: Path) -> _Found:
    baseline, repository = gated.work.baseline, changes.repository
    if baseline is None or baseline.state is None or repository is None:
        return _Found()
    was_red = gated.was_seen_red or last_result.was_red(green, repository, baseline.state, state_folder)
    if not (was_red or baseline.failing):
        return _Found()
    comparison = Comparison(repository, check, baseline, changes)
    if not (was_red or comparison.silences_a_known_failure()):
        return _Found()
    return _Found(comparison.shortcuts(), _about_unread(comparison.unread))


def _about_unread(paths: list[str]) -> str:
    if not paths:
        return ""
    others = f" and {len(paths) - 1} more" if len(paths) > 1 else ""
    return f"{name_excerpt(paths[0])}{others} could not be compared"


def _phrases(shortcuts: Sequence[Shortcut]) -> tuple[str, ...]:
    phrases = tuple(shortcut.phrase for shortcut in shortcuts)
    if len(phrases) > _LISTED:
        return (*phrases[:_LISTED], f"made {len(phrases) - _LISTED} more such changes")
    return phrases
