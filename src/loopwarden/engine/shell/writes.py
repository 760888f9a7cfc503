"""The files that a command line writes, and what it puts in them."""

from typing import NamedTuple

from loopwarden.engine.shell import snippets
from loopwarden.engine.shell.git import GitCommand
from loopwarden.engine.shell.housekeeping import edits_among, only_removes_or_makes
from loopwarden.engine.shell.inputs import feeders_of, heredocs_for
from loopwarden.engine.shell.patches import patched_files
from loopwarden.engine.shell.roles import FILE_MANAGERS, Role, edits_in_place, files_of_tee
from loopwarden.engine.shell.script import Script, Step

_SOMEWHERE = (".",)  # for a step that names no file


class Writes(NamedTuple):
    paths: tuple[str, ...]
    edits: tuple[str, ...]  # the paths, less housekeeping
    content: str  # as far as the command shows it


def writes_of(script: Script, roles: list[Role]) -> Writes:
    paths: list[str] = []
    edits: list[str] = []
    authors: set[int] = set()
    for index, (step, role) in enumerate(zip(script.steps, roles, strict=True)):
        if role == "write":
            own_paths = _written_by(step, script)
            own_edits = edits_among(own_paths, step)
            paths += own_paths
            edits += own_edits
            if own_edits and _brings_content(step):
                authors.add(index)
        if role != "run":
            paths += step.targets
    return Writes(tuple(dict.fromkeys(paths)), tuple(dict.fromkeys(edits)), _content_from(authors, script))


def _written_by(step: Step, script: Script) -> tuple[str, ...]:
    if only_removes_or_makes(step):
        paths = tuple(word for word in step.operands if not word.isdecimal())  # a number is a mode or a size
        return paths or _SOMEWHERE
    if step.program == "tee":
        return files_of_tee(step)
    if step.saves_output:
        return step.targets
    if snippets.is_interpreter(step.program) and not edits_in_place(step):
        return snippets.files_written_by(snippets.snippet_of(step, script))
    if patched := patched_files("\n".join([heredocs_for(step, script), *step.words])):
        return patched
    if _names_no_file(step):
        return _SOMEWHERE
    return step.operands[-1:] or _SOMEWHERE


def _names_no_file(step: Step) -> bool:
    """Its last operand is a script, a patch or a revision, or stands for the files that `find` or `xargs` hands it."""
    if step.program == "git":
        return GitCommand(step).names_no_file
    if edits_in_place(step):
        return step.program == "find" or "xargs" in step.text.partition(step.program)[0]
    return False


def _brings_content(step: Step) -> bool:
    return step.saves_output or step.program.lower() not in FILE_MANAGERS


def _content_from(authors: set[int], script: Script) -> str:
    if not authors:
        return ""
    steps = feeders_of(script, authors) + [script.steps[index] for index in sorted(authors)]
    return "\n".join([*(step.text for step in steps), *script.heredocs])
