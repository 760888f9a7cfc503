"""What became of the edits between the rounds: undone, void, never applied, or themselves the cause."""

import posixpath
import re
from itertools import pairwise

from loopwarden.digests import checksum
from loopwarden.engine import patterns
from loopwarden.engine.diagnoses import catalogue
from loopwarden.engine.diagnoses.rows import named
from loopwarden.engine.diagnoses.stretch import Stretch
from loopwarden.engine.observations import Clues, Diagnosis, SeenCall
from loopwarden.engine.observing.parsed import ParsedCall
from loopwarden.redact import quoted
from loopwarden.regexes import regex

_MAX_ADDED = 40  # lines
_LONGEST_EDIT = 20_000  # characters
_SHORTEST_TELLING_LINE = 12  # characters
_RUNS_OF_PRINTS = 2

_PRINT = r"(?:printf?|e?println!?|dbg!|console\.(?:log|debug|error)|(?:fmt|System\.out)\.F?[Pp]rint\w{0,2})\("
_PRINTS = regex(rf"(?:(?:if|for) .{{1,200}}: )?{_PRINT}")
_SCRIPTED_INSERT = regex(r"^sed -i\S{0,9} (['\"])(?:\d{1,7}|/[^/]{1,200}/) ?[ai] ?\\?(.*?)\1 \S+$", re.DOTALL)
_TRIMS = regex(r"\||[^2]>|--(?:tb|silent|quiet|show-capture)")  # so that prints would not show anyway
_DOES_NOT_PARSE = regex(r"(?:Indentation|Tab|Syntax)Error\b")


def clues_of_edit(parsed: ParsedCall) -> Clues:
    added, removed = _changed_lines(parsed)
    statements = [line for line in added if not line.startswith(("#", "//", "import "))]
    only_adds_prints = bool(statements) and not removed and all(map(_PRINTS.match, statements))
    return Clues(added_lines=frozenset(map(checksum, added[:_MAX_ADDED])), only_adds_prints=only_adds_prints)


def checksum_of_code(line: str) -> int | None:
    return checksum(line) if len(line) >= _SHORTEST_TELLING_LINE else None


def _changed_lines(parsed: ParsedCall) -> tuple[list[str], list[str]]:
    """The lines that it adds, and those that it removes. A whole file says nothing of what is new in it."""
    if parsed.command and (insert := _SCRIPTED_INSERT.match(parsed.command.core[:_LONGEST_EDIT])):
        return _lines_in(insert[2].replace("\\n", "\n").replace("\\\n", "\n")), []
    edits = [edit for edit in parsed.replacements() if edit.old is not None]
    old = _lines_in("\n".join(edit.old or "" for edit in edits))
    new = _lines_in("\n".join(edit.new for edit in edits))
    in_both = set(old).intersection(new)
    return [line for line in new if line not in in_both], [line for line in old if line not in in_both]


def _lines_in(text: str) -> list[str]:
    return [stripped for line in text[:_LONGEST_EDIT].split("\n") if (stripped := line.strip())]


def undone_by_a_tool(stretch: Stretch) -> Diagnosis | None:
    """The same replacement applied twice, so its old text was back, and only a formatter wrote in between."""
    for earlier, later in reversed(list(pairwise(stretch.rounds))):
        replaces_known_text = bool(later.changes) and all(change.before for change in later.changes)
        between = stretch.between_rounds(earlier, later)
        rewriters = [call for call in between if call.rewrites]
        was_edited = any(path in call.edited for call in between for path in (later.path, "."))
        if replaces_known_text and earlier.changes == later.changes and rewriters and not was_edited:
            fact = f"The same edit had to be made again after {quoted(rewriters[-1].label)}, which rewrites files."
            return catalogue.EDIT_UNDONE.says(fact)
    return None


def changed_nothing(stretch: Stretch) -> Diagnosis | None:
    if stretch.pattern != patterns.IDLE_EDIT:
        return None
    fact = (
        f"The scripts end without an error, and what is read back from {_name_of(stretch.latest.path)} stays the same."
    )
    return catalogue.EDIT_CHANGED_NOTHING.says(fact)


def never_applied(stretch: Stretch) -> Diagnosis | None:
    between = stretch.between
    has_failed_edits = any(call.role == "edit" and call.fingerprint for call in between)
    may_have_changed = any(not call.fingerprint or call.edited for call in between)
    if stretch.latest.role != "run" or not stretch.is_whole or may_have_changed or not has_failed_edits:
        return None
    return catalogue.EDITS_NOT_APPLIED.says("Every edit between these runs failed, so the code is as it was.")


def broke_the_syntax(stretch: Stretch) -> Diagnosis | None:
    failure = stretch.latest
    if not (_DOES_NOT_PARSE.search(failure.shown.result) and failure.clues.stack):
        return None
    file = failure.clues.stack[-1]
    if not any(is_same_file(path, file) for call in stretch.acts for path in call.edited):
        return None
    return catalogue.BROKEN_SYNTAX.says(f"Since the agent's edits {_name_of(file)} does not parse, so none of it runs.")


def wrote_the_failing_line(stretch: Stretch) -> Diagnosis | None:
    failure = stretch.latest.clues
    if failure.failing_line is None or not failure.stack:
        return None
    for call in stretch.acts:
        is_in_the_file = any(is_same_file(path, failure.stack[-1]) for path in call.edited)
        # An edit that came after the failure has only rewritten a line that failed already.
        if is_in_the_file and failure.failing_line in call.clues.added_lines and not _failed_before(call, stretch):
            fact = f"The line that fails, in {_name_of(failure.stack[-1])}, is one that the agent wrote in this run."
            return catalogue.WROTE_FAILING_LINE.says(fact)
    return None


def added_only_prints(stretch: Stretch) -> Diagnosis | None:
    runs = []
    for earlier, later in reversed(list(pairwise(stretch.rounds))):
        edits = [call for call in stretch.between_rounds(earlier, later) if call.edited]
        if not edits or not all(call.clues.only_adds_prints for call in edits):
            break
        runs.append((earlier, later))
    if not runs or stretch.latest.role != "run":
        return None
    if all(earlier.result_key == later.result_key and not _TRIMS.search(later.label) for earlier, later in runs):
        return catalogue.PRINTS_NEVER_SHOW.says("Prints were added, and the output has not changed by a line.")
    if len(runs) >= _RUNS_OF_PRINTS:
        return catalogue.ONLY_PRINTS_ADDED.says("The latest edits only added prints, which cannot change the outcome.")
    return None


def is_same_file(edited: str, printed: str) -> bool:
    """One folder can go by two names, so the file's name and the folder that holds it have to do."""
    edited_parts, printed_parts = (posixpath.normpath(path).split("/")[-2:] for path in (edited, printed))
    if min(len(edited_parts), len(printed_parts)) == 1:
        return edited_parts[-1] == printed_parts[-1]
    return edited_parts == printed_parts


def _failed_before(edit: SeenCall, stretch: Stretch) -> bool:
    key = stretch.latest.error_key
    return any(call.number < edit.number and call.error_key == key for call in (*stretch.acts, *stretch.rounds))


def _name_of(path: str | None) -> str:
    return named(posixpath.basename(path or ""))
