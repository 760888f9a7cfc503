"""Calls that the gates deny: edits outside the scope, and commands that are the person's alone. No git runs here."""

import glob
from pathlib import Path
from typing import NamedTuple

from loopwarden.engine.events import OWN_WORDS
from loopwarden.engine.observing.parsed import ParsedCall
from loopwarden.gates import scope
from loopwarden.gates.calls import written_paths
from loopwarden.gates.own_commands import own_commands
from loopwarden.gates.roots import Roots
from loopwarden.redact import name_excerpt, quoted
from loopwarden.regexes import regex

_LISTED = 30  # patterns

# An option, or a word that the shell would turn into another.
_NOT_A_PLAIN_PATTERN = regex(r"""^[-~]|[$`'"\\]|\.\.""")


class Objection(NamedTuple):
    reason: str  # for the agent
    refused_path: str | None = None


def objection_to(roots: Roots, parsed: ParsedCall, exempt: tuple[str, ...]) -> Objection | None:
    """`exempt` are folders that are in every scope."""
    for words in own_commands(parsed.call.command or ""):
        folder = scope.resolved(parsed.folder or "", roots.project)
        if reason := _only_for_the_person(roots, words, folder):
            return Objection(f"{OWN_WORDS} {reason}")
    if not parsed.states_its_changes:
        return None
    for path in written_paths(parsed, roots.project):
        if any(path.is_relative_to(own_folder) for own_folder in exempt):
            continue
        if objection := _out_of_scope(roots, path):
            return objection
    return None


def _out_of_scope(roots: Roots, path: Path) -> Objection | None:
    """The scope is that of the path's own repository or, where that has none, the project's."""
    for root in filter(None, (roots.root_of(path), roots.root_of(roots.project))):
        allowed = roots.scope_of(root)
        if allowed is None:
            continue
        if scope.allows(allowed, root, path):
            return None
        return _refusal(root, path, allowed)
    return None


def _refusal(root: Path, path: Path, allowed: scope.Patterns) -> Objection:
    if path.is_relative_to(root):
        path = path.relative_to(root)
    name = name_excerpt(str(path))
    listed = ", ".join(quoted(name_excerpt(pattern)) for pattern in allowed[:_LISTED]) or "none"
    reason = (
        f"{OWN_WORDS} Edit denied: {quoted(name)} is outside this task's scope. Allowed paths: {listed}."
        " Do not write it another way. If the task needs it,"
        " ask the person to widen the scope with `loopwarden scope`."
    )
    return Objection(reason, name)


def _only_for_the_person(roots: Roots, words: tuple[str, ...], folder: Path) -> str | None:
    match words:
        case [_, "--help" | "-h"]:
            return None
        case ["trust", *_]:
            return "Only the person can approve a check. Ask them to run `loopwarden trust`."
        case ["scope", *_] if _may_widen(roots, words[1:], folder):
            return "Only the person can widen the scope. Say which paths you need, and why."
    return None


def _may_widen(roots: Roots, patterns: tuple[str, ...], folder: Path) -> bool:
    root = roots.root_of(folder) or folder
    allowed = roots.scope_of(root)
    if allowed is None:
        return False
    if any(map(_NOT_A_PLAIN_PATTERN.search, patterns)):
        return True
    # Without quotes, the shell turns `src/*` into names, and the name of a folder takes in all beneath it.
    expansions = [name for pattern in patterns for name in glob.glob(pattern, root_dir=folder)]  # noqa: PTH207
    return not scope.narrows([*expansions, *patterns], allowed, root)
