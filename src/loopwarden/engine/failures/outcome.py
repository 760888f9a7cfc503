"""Did it fail? The exit status is only a witness: pipes hide failures, and `grep` exits 1 to say "no"."""

from typing import Literal

from loopwarden.engine.failures.families import CRASH, EXCEPTION, FAILED, PASSED, TROUBLE
from loopwarden.engine.failures.servers import is_smoke_test
from loopwarden.engine.shell.command import Command
from loopwarden.regexes import regex

Outcome = Literal["passed", "failed", "unknown"]

INTERRUPTED = 130
OUT_OF_TIME = 124  # from `timeout`

_LAST_WORDS = regex(r"(?:[A-Z]\w{0,60})?Error: +[^\d\s-]")
_BROKEN_PIPE = 141
_SHELLS = ("bash", "sh", "zsh", "(eval)")

# How many of an output's last lines are searched.
_LINES_FOR_A_PASS = 40
_LINES_FOR_A_FAILED_WRITE = 20
_LINES_FOR_LAST_WORDS = 2


def outcome_of(command: Command, lines: list[str], exit_code: int | None) -> tuple[Outcome, str]:
    """The outcome, and the reason for it."""
    if exit_code == INTERRUPTED:
        return "unknown", "it was interrupted"
    if exit_code == OUT_OF_TIME and is_smoke_test(command, "\n".join(lines)):
        exit_code = None  # it was meant to end so
    if _searched_what_is_there(command, lines):
        return "passed", "the search has results, though some of its paths are missing"
    answered_no = exit_code == 1 and command.answers_with_status
    if exit_code not in (None, 0, _BROKEN_PIPE) and not answered_no:
        return "failed", f"exit status {exit_code}"
    stripped = [line.strip() for line in lines if line]
    status_counts = exit_code == 0 and not command.hides_status
    if not status_counts and any(_is_trouble(line, command) for line in stripped if ":" in line):
        return "failed", "the shell or a utility reports an error"
    if command.role == "run" and any(map(FAILED.match, stripped)):
        return "failed", "the output has a failing summary"
    if not status_counts and _shows_crash(stripped, command):
        return "failed", "the output shows a crash or a fatal error"
    if answered_no:
        if command.role == "run" and not command.ends_in_question:
            return "failed", "exit status 1"
        return "passed", 'exit status 1 is an answer here ("no match", "they differ")'
    if exit_code is not None:
        return "passed", f"exit status {exit_code}, and no failing summary"
    if command.role == "run" and reports_pass(stripped):
        return "passed", "the output has a passing summary"
    return "unknown", "there is no exit status and no summary"


def reports_pass(lines: list[str]) -> bool:
    return lines_after_pass(lines) is not None


def lines_after_pass(lines: list[str]) -> list[str] | None:
    """What follows the last passing summary, or None if there is none near the end."""
    tail = lines[-_LINES_FOR_A_PASS:]
    for index in reversed(range(len(tail))):
        if PASSED.match(tail[index].strip()):
            return tail[index + 1 :]
    return None


def _searched_what_is_there(command: Command, lines: list[str]) -> bool:
    if command.role != "search" or len(command.programs) != 1:
        return False
    printed = list(filter(None, lines))
    complaints = [line for line in printed if line.startswith(f"{command.programs[0]}: ")]
    return 0 < len(complaints) < len(printed) and all("No such file" in line for line in complaints)


def _is_trouble(line: str, command: Command) -> bool:
    """A log being shown can hold such a line too, so for a mere look the speaker must be part of the command."""
    if not TROUBLE.match(line):
        return False
    speaker = line.partition(":")[0].rpartition("/")[2]
    if speaker in ("find", "grep", "du", "rg") and "Permission denied" in line:
        return False  # one closed folder among many
    return command.role == "run" or speaker in (*command.programs, *_SHELLS)


def _shows_crash(lines: list[str], command: Command) -> bool:
    if command.role == "run":
        return not reports_pass(lines) and _crashed(lines)
    if command.role == "write":
        return _crashed(lines[-_LINES_FOR_A_FAILED_WRITE:])
    return False


def _crashed(lines: list[str]) -> bool:
    if any(map(CRASH.match, lines)):
        return True
    if any(line.startswith("Traceback (most") for line in lines):
        return True
    has_stack = any(line.startswith(('File "', "at ")) for line in lines)
    if has_stack:
        return any(map(EXCEPTION.match, lines))
    return any(map(_LAST_WORDS.match, lines[-_LINES_FOR_LAST_WORDS:]))
