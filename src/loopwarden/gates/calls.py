"""Note of each call what the end of the turn must know. No git runs here."""

from pathlib import Path

from loopwarden.engine.observing.parsed import ParsedCall, ParsedResult
from loopwarden.engine.shell import Step, parse
from loopwarden.engine.shell.command import command_of
from loopwarden.gates import entries, scope
from loopwarden.gates.failure import fact_digests
from loopwarden.gates.file_names import name_of
from loopwarden.gates.ledger import Gated
from loopwarden.gates.own_commands import own_commands
from loopwarden.gates.ownership import sample_of_words
from loopwarden.gates.plain_stamps import Said, plain_stamp, said_by
from loopwarden.gates.roots import Roots
from loopwarden.gates.shortcuts.tries import shows_red
from loopwarden.regexes import regex

# Ways in which a command that mainly looks can still change a file. One that is missing here only weakens the
# command's claim against another run's, since git finds what changed after any command.
_WRITES_IN_PASSING = regex(
    r" -(?:delete|exec|fprint|i\b|o\b|x\b)|inplace|\b(?:tee|source|system)\b|\$\(|`|^\. |>(?![>&]| ?/dev/)"
)
_MAY_REMOVE = frozenset(("rm", "unlink", "mv", "git"))
_MAX_REMOVED = 50


def written_paths(parsed: ParsedCall, project: Path) -> list[Path]:
    return _resolved([*parsed.written, *parsed.moved_to], parsed, project)


def note_call(roots: Roots, parsed: ParsedCall, number: int, began: float) -> None:
    """Note a call that goes ahead: the files that it names, and the repositories in which it could write others."""
    if parsed.call.kind in ("read", "search"):
        return
    if said := plain_stamp(parsed.call):  # it counts now, since the host may refuse to run it
        _note_stamp(roots, said)
        return
    named_roots = _note_named_files(roots, parsed, number, began)
    if parsed.call.kind == "edit":
        return
    folders = {scope.resolved(folder, roots.project) for folder in {parsed.folder, parsed.call.cwd} if folder}
    visited_roots = [root for folder in folders for root in roots.gated_roots(folder)]
    reaches = dict.fromkeys([*named_roots, *visited_roots], _reach_of(parsed))
    if roots.project not in folders:  # from elsewhere, a command can still write into the project
        for root in roots.gated_roots(roots.project):
            reaches.setdefault(root, "unlikely")
    for root, reach in reaches.items():
        roots.add(entries.Ran(str(root), number, began, is_check=_is_check(roots, root, parsed), reach=reach))


def note_result(roots: Roots, result: ParsedResult, number: int) -> None:
    """Note a stage or a handoff, and what the agent's own run of the check has shown."""
    call = result.parsed.call
    if said := plain_stamp(call):
        _reassure(roots, said, result)
        return
    if call.ending != "finished":
        return
    for said in filter(None, map(said_by, own_commands(call.command or ""))):
        _note_stamp(roots, said)
    for root, gated in roots.ledger.repositories.items():
        if result.failed and _ran_the_check(gated, number) and _is_untouched(gated):
            roots.add(entries.FoundRed(root, fact_digests(result.assessment)))
        if number in gated.work.spans:
            _note_try(roots, root, gated, result, number)


def _note_try(roots: Roots, root: str, gated: Gated, result: ParsedResult, number: int) -> None:
    """Keep track of whether the check is known to be red."""
    is_whole_check = _ran_the_check(gated, number)
    if gated.was_seen_red:
        was_fixed_by_others = result.assessment.outcome == "passed" and _has_only_checked(gated)
        if is_whole_check and was_fixed_by_others:
            roots.add(entries.Tried(root, failed=False))
    elif shows_red(roots, Path(root), result, is_whole_check=is_whole_check):
        roots.add(entries.Tried(root, failed=True))


def _note_stamp(roots: Roots, said: Said) -> None:
    roots.add(entries.Stamped(said.kind, said.text, roots.now))


def _reassure(roots: Roots, said: Said, result: ParsedResult) -> None:
    """The agent takes a command that was refused, or could not write its stamp, for one that did not count."""
    call = result.parsed.call
    noted = roots.ledger.stage if said.kind == "stage" else roots.ledger.handoff
    has_counted = noted is not None and noted.text == said.text
    if has_counted and (call.is_error or result.failed):
        roots.receipts.append(said.receipt)


def _note_named_files(roots: Roots, parsed: ParsedCall, number: int, began: float) -> list[Path]:
    """Return the roots that those files are in."""
    named_roots = []
    for path in written_paths(parsed, roots.project):
        for root in roots.gated_roots(path):
            names = (name_of(path.relative_to(root)),)
            roots.add(entries.Wrote(str(root), names, began, number, words=_words_for(path, parsed)))
            named_roots.append(root)
    for path in _removed_paths(parsed, roots.project):
        for root in roots.gated_roots(path):
            names = (name_of(path.relative_to(root)),)
            roots.add(entries.Wrote(str(root), names, began, number, removes=True))
            named_roots.append(root)
    return named_roots


def _removed_paths(parsed: ParsedCall, project: Path) -> list[Path]:
    """A deletion leaves no time of its own behind, so it helps to know which command named it."""
    if parsed.command is None or _MAY_REMOVE.isdisjoint(parsed.command.programs):
        return []
    names = [name for step in parse(parsed.line).steps for name in _removed_by(step)]
    return _resolved(names[:_MAX_REMOVED], parsed, project)


def _removed_by(step: Step) -> list[str]:
    match [step.program, *step.operands]:
        case ["rm" | "unlink", *names] | ["git", "rm" | "unlink", *names]:
            return names
        case ["mv", *sources, _] | ["git", "mv", *sources, _]:
            return sources
    return []


def _resolved(names: list[str], parsed: ParsedCall, project: Path) -> list[Path]:
    folder = project / (parsed.folder or "").replace("\0", "")
    return [scope.resolved(name, folder) for name in names]


def _words_for(path: Path, parsed: ParsedCall) -> frozenset[int] | None:
    if not parsed.states_its_changes:
        return None
    replacements = [each for each in parsed.replacements() if Path(each.path).name == path.name]
    new_text = " ".join(each.new for each in replacements)
    old_text = " ".join(each.old for each in replacements if each.old)
    return sample_of_words(new_text, old_text)


def _reach_of(parsed: ParsedCall) -> entries.Reach:
    call = parsed.call
    if call.kind != "shell":
        return "writes" if call.tool_is_external else "unlikely"
    only_polls = not (parsed.line or call.arguments.code)
    if only_polls:
        return "unlikely"
    if parsed.role in ("run", "edit") or _WRITES_IN_PASSING.search(parsed.line):
        return "writes"
    if parsed.role == "wait":
        return "unlikely"
    return "looks"


def _is_check(roots: Roots, root: Path, parsed: ParsedCall) -> bool:
    check = roots.declared(root).check
    if check is None or parsed.command is None:
        return False
    return parsed.command.core == command_of(check.line).core


def _ran_the_check(gated: Gated, number: int) -> bool:
    span = gated.work.spans.get(number)
    return span is not None and span.is_check


def _is_untouched(gated: Gated) -> bool:
    """Is it certain that what fails now is not this run's doing?"""
    return not gated.was_left_red and _has_only_checked(gated)


def _has_only_checked(gated: Gated) -> bool:
    return not any(span.may_write for span in gated.work.spans.values() if not span.is_check)
