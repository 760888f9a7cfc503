"""The error in a response that a command prints. `curl` and its like exit 0 once they have any answer."""

import re

from loopwarden.engine.failures.bodies import error_in_body, tells_of_absence
from loopwarden.engine.shell.command import Command
from loopwarden.regexes import regex

_CLIENTS = frozenset(("curl", "curl.exe", "wget", "http", "https", "xh", "grpcurl", "Invoke-RestMethod"))
_URL = regex(r"(?:https?://|localhost\b|127\.0\.0\.1)[^\s?#'\"]{0,300}")
_STATUS_LINE = regex(r"^(?:< | {2})?HTTP/[\d.]{1,3} (\d{3})\b", re.MULTILINE)
_WRITTEN_STATUS = regex(r"(?<![\w.:/-])[1-5]\d\d(?![\w.])|(?<=:)[1-5]\d\d$")
_BODY_START = regex(r"^[{\[]", re.MULTILINE)
_REACH = 10_000  # characters within which the headers end
_FIRST_ERROR_STATUS = 400


def error_in_response(command: Command, output: str) -> str | None:
    """Of several requests some may be meant to fail, so only a single response counts."""
    is_in_a_loop = any(source.startswith("for ") for source in command.inputs)
    if command.role != "run" or is_in_a_loop:
        return None
    requests = len([program for program in command.programs if program in _CLIENTS]) + command.core.count("gh api ")
    if requests == 1:
        return _error_of_request(command, output)
    shows_a_file = not requests and "json.tool" in command.core
    return None if shows_a_file else error_in_body(output)


def _error_of_request(command: Command, output: str) -> str | None:
    status = _status_in(output, command)
    start = _BODY_START.search(output, 0, _REACH)
    error = error_in_body(output[start.start() :]) if start else None
    if error and not tells_of_absence(error):
        return error
    if not error and status < _FIRST_ERROR_STATUS:
        return None
    # This says little, and from another address it is another failure.
    url = _URL.search(command.core)
    return " from ".join(filter(None, (error or f"HTTP error {status}", url and url[0])))


def _status_in(output: str, command: Command) -> int:
    """The last one, which is after any redirect, or 0 if none is shown."""
    statuses = _STATUS_LINE.findall(output, 0, _REACH)
    if not statuses and "%{http_code}" in command.core:
        last_line = output[-_REACH:].rstrip().rpartition("\n")[2]
        statuses = _WRITTEN_STATUS.findall(last_line.rpartition("}")[2])[:1]
    return int(statuses[-1]) if statuses else 0
