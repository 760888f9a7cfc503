"""Note of each call what the end of the turn must know. No git runs here."""

import re
from pathlib import Path
from typing import get_args

from loopwarden.engine.events import NeutralCall
from loopwarden.engine.observing.parsed import ParsedCall, ParsedResult
from loopwarden.engine.shell import parse
from loopwarden.engine.shell.command import command_of
from loopwarden.gates import entries, scope, stamps
from loopwarden.gates.failure import fact_digests
from loopwarden.gates.ledger import Gated
from loopwarden.gates.own_commands import own_commands
from loopwarden.gates.ownership import sample_of_words
from loopwarden.gates.repository import name_of
from loopwarden.gates.roots import Roots
from loopwarden.redact import excerpt

# Ways in which a command that mainly looks can still change a file. One that is missing here only weakens the
# command's claim against another run's, since git finds what changed after any command.
_WRITES_IN_PASSING = re.compile(
    r" -(?:delete|exec|fprint|i\b|o\b|x\b)|inplace|\b(?:tee|source|system)\b|\$\(|`|^\. |>(?![>&]| ?/dev/)"
)
_MAX_REMOVED = 50


def written_paths(parsed: ParsedCall, project: Path) -> list[Path]:
    return _resolved([*parsed.written, *parsed.moved_to], parsed, project)


def note_call(roots: Roots, parsed: ParsedCall, number: int, began: float) -> None:
    """A call goes ahead."""
    if parsed.call.kind in ("read", "search"):
        return
    named_roots = _note_names(roots, parsed, number, began)
    if parsed.call.kind == "edit":
        return
    folders = {scope.resolved(folder, roots.project) for folder in {parsed.folder, parsed.call.cwd} if folder}
    visited = [root for folder in folders for root in roots.gated_roots(folder)]
    reach = _reach_of(parsed)
    reaches = dict.fromkeys([*named_roots, *visited], reach)
    if roots.project not in folders:  # from elsewhere, a command can still write into the project
        for root in roots.gated_roots(roots.project):
            reaches.setdefault(root, "unlikely")
    for root, reach in reaches.items():
        roots.add(entries.Ran(str(root), number, began, _is_check(roots, root, parsed), reach))


def note_result(roots: Roots, call: NeutralCall) -> None:
    if call.ending != "finished":
        return
    for verb, *words in filter(None, own_commands(call.command or "")):
        if verb == "stage" and words[:1] and words[0] in get_args(stamps.Stage):
            roots.add(entries.Stamped("stage", words[0], roots.now))
        elif verb == "handoff" and words and not words[0].startswith("-"):
            roots.add(entries.Stamped("handoff", excerpt(" ".join(words), 300), roots.now))
    for root, gated in roots.ledger.repositories.items():
        span = gated.work.spans.get(call.number or 0)
        if span and span.is_check and _is_untouched(gated) and (result := ParsedResult(ParsedCall(call))).failed:
            roots.add(entries.FoundRed(root, fact_digests(result.assessment)))


def _note_names(roots: Roots, parsed: ParsedCall, number: int, began: float) -> list[Path]:
    named_roots = []
    for path in written_paths(parsed, roots.project):
        for root in roots.gated_roots(path):
            words = _words_for(path, parsed) if parsed.states_its_changes else None
            roots.add(entries.Wrote(str(root), (name_of(path.relative_to(root)),), began, number, words))
            named_roots.append(root)
    for path in _removed_paths(parsed, roots.project):
        for root in roots.gated_roots(path):
            roots.add(entries.Wrote(str(root), (name_of(path.relative_to(root)),), began, number, removes=True))
            named_roots.append(root)
    return named_roots


def _removed_paths(parsed: ParsedCall, project: Path) -> list[Path]:
    """A deletion leaves no time of its own behind, so it helps to know which command named it."""
    if parsed.command is None or {"rm", "unlink", "mv", "git"}.isdisjoint(parsed.command.programs):
        return []
    names: list[str] = []
    for step in parse(parsed.line).steps:
        operands = list(step.operands)
        verb, *operands = operands if step.program == "git" and operands else [step.program, *operands]
        if verb in ("rm", "unlink", "mv"):
            names += operands[:-1] if verb == "mv" else operands
    return _resolved(names[:_MAX_REMOVED], parsed, project)


def _resolved(names: list[str], parsed: ParsedCall, project: Path) -> list[Path]:
    folder = project / (parsed.folder or "").replace("\0", "")
    return [scope.resolved(name, folder) for name in names]


def _words_for(path: Path, parsed: ParsedCall) -> frozenset[int]:
    changes = [(old or "", new) for name, old, new in parsed.replacements() if Path(name).name == path.name]
    return sample_of_words(" ".join(new for _, new in changes), " ".join(old for old, _ in changes))


def _reach_of(parsed: ParsedCall) -> entries.Reach:
    call = parsed.call
    if call.kind != "shell":
        return "writes" if call.tool_is_external else "unlikely"
    if parsed.role in ("run", "edit") or _WRITES_IN_PASSING.search(parsed.line):
        return "writes"
    return "unlikely" if parsed.role == "wait" else "looks"


def _is_check(roots: Roots, root: Path, parsed: ParsedCall) -> bool:
    check = roots.declared(root).check
    return bool(check and parsed.command and parsed.command.core == command_of(check.line).core)


def _is_untouched(gated: Gated) -> bool:
    """Is it certain that what fails now is not this run's doing?"""
    left_red = gated.verdict is not None and gated.verdict.state != "green"
    return not left_red and not any(span.may_write and not span.is_check for span in gated.work.spans.values())
