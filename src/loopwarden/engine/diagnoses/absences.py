"""What the call needs is not there: a file, a program, a target, a service, a lock or a test."""

import re

from loopwarden.engine.causes.cause import Cause
from loopwarden.engine.diagnoses import catalogue
from loopwarden.engine.diagnoses.outside import is_about_this_machine
from loopwarden.engine.diagnoses.rows import Row, first_that_fits, named
from loopwarden.engine.diagnoses.stretch import Stretch
from loopwarden.engine.observations import Diagnosis
from loopwarden.engine.observing.obstacles import obstacle_in
from loopwarden.engine.observing.parsed import ParsedResult
from loopwarden.regexes import regex

_NO_TESTS_COLLECTED = 5  # pytest's exit status
_CANNOT_EXECUTE = 126
_SHELL = r"(?:sh|\(eval\)):(?: ?(?:line )?\d{1,6}:)? "

_ROWS = (
    Row(
        catalogue.MISSING_PROGRAM,
        rf"{_SHELL}(?:([\w.+-]{{1,80}}): (?:command )?not found|command not found: ([\w.+-]{{1,80}}))$"
        r"|'([\w.+-]{1,80})' is not recognized as (?:an internal|the name of)",
        "No program named {} is on this shell's PATH.",
    ),
    Row(
        catalogue.MISSING_TARGET,
        r"no rule to make target [`']([^']{1,200})'\.|missing script: \W?([\w:.-]{1,80})"
        r"|script not found \W([\w:.-]{1,80})",
        "The project has no target or script named {}.",
    ),
    Row(
        catalogue.MISSING_FILE,
        r"cd: can't cd to (.{1,300})|cd: (.{1,300}): no such file or directory"
        r"|cd:\d+: no such file or directory: (.{1,300})",
        "The folder {} does not exist when the command tries to enter it.",
    ),
    Row(
        catalogue.MISSING_FILE,
        r"can't open file '([^']{1,300})': \[errno 2\]|cannot (?:access|stat|open) '([^']{1,300})'.{0,20}: no such file"
        rf"|{_SHELL}(\S{{0,300}}/\S{{1,100}}): no such file|file or directory not found: (\S{{1,300}})",
        "Nothing exists at {}.",
    ),
    Row(
        catalogue.MISSING_FILE,
        r"pathspec '([^']{1,300})' did not match|fatal: path '([^']{1,300})' (?:does not exist|exists, but not)",
        "Seen from this folder, git knows no {}.",
    ),
    Row(catalogue.MISSING_FILE, rf"{_SHELL}no matches found: (\S{{1,300}})", "No file matches {}."),
    Row(
        catalogue.MISSING_MODULE,
        r"cannot find (?:module|package) '([\w@][^']{0,200})'(?! or its corresponding type)",
        "From this folder no module named {} is found.",
    ),
    Row(
        catalogue.LOCK_HELD,
        r"unable to create '([^']{1,300}\.lock)': file exists|could not get lock (\S{1,300}\w)",
        "Another process holds {}, or has left it behind.",
    ),
    Row(
        catalogue.BEHIND_REMOTE,
        r"\[rejected\].{1,300}\((?:fetch first|non-fast-forward)\)",
        "The remote branch has commits that this one lacks.",
    ),
)
_ABSENT = regex(r"no such file|does not exist|file not found", re.IGNORECASE)
_NOT_EXECUTABLE = regex(rf"{_SHELL}(?:(\S{{1,300}}): Permission denied|permission denied: (\S{{1,300}}))$")
_PORT = regex(r"(?:localhost:|\d:|\bport |::)(\d{2,5})\b(?!:)")


def not_executable(result: ParsedResult, cause: Cause) -> Diagnosis | None:
    """It has the words of an outside obstacle, and is none."""
    found = _NOT_EXECUTABLE.search(cause.text)
    program = (found[1] or found[2]) if found else ""
    is_a_path = "/" in program
    if not is_a_path or result.parsed.call.exit_code != _CANNOT_EXECUTE:
        return None
    return catalogue.NOT_EXECUTABLE.says(f"The shell may not execute {named(program)}.")


def absence(result: ParsedResult, cause: Cause) -> Diagnosis | None:
    parsed = result.parsed
    runs_pytest = parsed.command is not None and "pytest" in parsed.command.core
    if runs_pytest and parsed.call.exit_code == _NO_TESTS_COLLECTED:
        return catalogue.NO_TESTS_RAN.says("No test ran: with exit status 5, pytest says that it found none there.")
    if result.assessment.tally or cause.test:
        return None
    if diagnosis := first_that_fits(_ROWS, cause.text) or _absent_service(result, cause):
        return diagnosis
    is_tools_own_path = parsed.command is None and parsed.path and parsed.role != "run"
    if is_tools_own_path and _ABSENT.search(cause.text):
        return catalogue.MISSING_FILE.says(f"The tool finds nothing at {named(parsed.path or '')}.")
    return None


def guessed_addresses(stretch: Stretch) -> Diagnosis | None:
    obstacles = [obstacle_in(call.shown.result) for call in stretch.rounds]
    all_are_absent = all(obstacle and obstacle.name == "404" for obstacle in obstacles)
    addresses = {address for call in stretch.rounds for address in re.findall(r"https?://[^\s\"']+", call.label)}
    if not all_are_absent or len(addresses) < len(stretch.rounds):
        return None
    return catalogue.GUESSED_ADDRESS.says("Each attempt asked for another address, and none of them exists.")


def _absent_service(result: ParsedResult, cause: Cause) -> Diagnosis | None:
    obstacle = obstacle_in(cause.text)
    if obstacle is None:
        return None
    port = _PORT.search(cause.text)
    where = f"port {port[1]}" if port else "that address"
    if obstacle.name == "port in use":
        return catalogue.PORT_IN_USE.says(f"Another process is listening at {where} already.")
    if obstacle.name == "no connection" and is_about_this_machine(result, cause):
        return catalogue.NOTHING_LISTENS.says(f"Nothing on this machine accepts a connection at {where}.")
    return None
