"""Does an agent's command show that the check is red? No git runs here."""

import os
from pathlib import Path

from loopwarden.engine.observing.parsed import ParsedResult
from loopwarden.engine.shell import parse
from loopwarden.gates import scope
from loopwarden.gates.roots import Roots
from loopwarden.gates.shortcuts.reach import Reach
from loopwarden.regexes import regex

_DID_NOT_START = (126, 127)
# The agent called the runner wrongly, which says nothing about the check.
_RAN_NOTHING = regex(
    r"ERROR: (?:usage|not found|file or directory not found)|No tests? (?:files )?found|NO TESTS RAN"
    r"|[= ]*(?:no tests ran|\d+ deselected) in |\S*python[\d.]*: No module named|.{0,80}: command not found"
)


def shows_red(roots: Roots, root: Path, result: ParsedResult, *, is_whole_check: bool) -> bool:
    parsed = result.parsed
    if not result.failed or parsed.command is None or parsed.call.exit_code in _DID_NOT_START:
        return False
    if is_whole_check:
        return True
    check = roots.declared(root).check
    counts_failures = result.assessment.tally > 0
    if check is None or not (counts_failures or _is_one_run(result)):
        return False
    started_in = scope.resolved(parsed.call.cwd or "", roots.project)
    return Reach(root, parsed.line, os.path.relpath(started_in, root)).shares_a_run_with(Reach(root, check.line))


def _is_one_run(result: ParsedResult) -> bool:
    """Beside other programs, it is not known which one has failed."""
    command = result.parsed.command
    if command is None or command.role != "run" or any(map(_RAN_NOTHING.match, result.lines)):
        return False
    return sum(step.program != "export" for step in parse(command.core).steps) == 1
