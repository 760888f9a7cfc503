"""Tell an attempt at a fix from housekeeping, which changes files but nothing that anybody wrote."""

import re

from loopwarden.engine.shell.git import GitCommand
from loopwarden.engine.shell.script import Step
from loopwarden.regexes import regex

_MAKERS = ("mkdir", "rmdir", "touch")
_REMOVERS = ("rm", "unlink", "truncate", "remove-item")
_COPIERS = ("cp", "mv", "ln")
_LEFTOVERS = (".log", ".pid", ".bak", ".orig", ".old")
_PRINT_NOTHING = (":", "true", "echo", "printf", "cat")

_AUTHORED = regex(
    r"\.(?:pyi?|[cm]?[jt]sx?|vue|svelte|s?css|go|rs|rb|php|java|kts?|scala|swift|dart|exs?|erl|hs|ml|lua|pl|r|jl|zig"
    r"|[ch](?:pp|xx)?|cc|cs|m|sh|sql|proto|tf|md|rst|toml|ya?ml|ini|cfg)\Z"
    r"|(?:^|/)(?:src/|(?:Make|Docker)file\Z|(?:package|tsconfig)\.json\Z|\.\w{1,20}rc(?:\.json)?\Z)",
    re.IGNORECASE,
)
_GENERATED = regex(
    r"(?:^|/)[._]{0,2}(?:build|dist|out|output|target|obj|coverage|node_modules|venv|tox|next|te?mp|logs|generated"
    r"|(?:py|\w{1,20}_)?cache)_{0,2}(?:/|\Z)"
    r"|-lock\.|\.(?:o|a|so|pyc|class|log|tmp|egg-info)\Z"
)


def only_removes_or_makes(step: Step) -> bool:
    """Is every operand of the step a path that it creates, empties or deletes?"""
    return step.program.lower() in (*_MAKERS, *_REMOVERS)


def edits_among(written: tuple[str, ...], step: Step) -> tuple[str, ...]:
    """Those of the paths written by the step whose change can be a fix."""
    program = step.program.lower()
    makes_empty_item = program == "new-item" and "-Value" not in step.words
    if program in _MAKERS or makes_empty_item:
        return ()
    if program == "git" and GitCommand(step).effect == "tidy":
        return ()
    if program in _REMOVERS or _empties_its_target(step):
        return tuple(path for path in written if _is_authored(path))
    if program in _COPIERS:
        written = tuple(path for path in written if not _is_surely_generated(path))
    return tuple(path for path in written if not path.endswith(_LEFTOVERS))


def _is_authored(path: str) -> bool:
    if _GENERATED.search(path) or path.endswith(_LEFTOVERS):
        return False
    return bool(_AUTHORED.search(path))


def _is_surely_generated(path: str) -> bool:
    """A whole project may lie under /tmp or /build, so only a relative path tells."""
    return not path.startswith("/") and bool(_GENERATED.search(path))


def _empties_its_target(step: Step) -> bool:
    if step.program not in _PRINT_NOTHING or _has_input(step):
        return False
    return all(word in ("", "/dev/null") for word in step.operands)


def _has_input(step: Step) -> bool:
    if step.upstream or step.sources:
        return True
    return bool(step.heredocs) or "<<<" in step.text
