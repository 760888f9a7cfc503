"""Programs that are meant to run until they are stopped. To cut one off is no sign that it hung."""

import re

from loopwarden.engine.shell.command import Command
from loopwarden.regexes import regex

_REACH = 3000  # characters from either end of an output

_LASTING_COMMAND = regex(
    r"(?<![\w./-])(?:\w{1,20}:)?(?:dev|serve|server|start|watch|preview|up|runserver|port-forward|storybook|nodemon"
    r"|[gu]v?n?icorn|http\.server|flask run|streamlit run|top|ping|--watch\w{0,3}|--follow)(?![\w./-])"
    r"|\b(?:tail|logs|journalctl)\b[^;|]{0,200} -\w{0,3}[fF]\b"
)
_RUNS_TESTS = regex(r"(?<![\w./-])(?:(?:py|vi|unit)?test|jest|mocha|rspec)(?![\w./-])")
_IS_UP = regex(
    r"\b(?:listening|serving|running|started|available) (?:\w{1,10} )?(?:on|at):? +(?:port|http|\S{0,40}:\d)"
    r"|\bready in \d|\bLocal: +http|\b(?:watching|waiting) for (?:file )?changes|\bpress ctrl.c"
    r"|\b(?:server|application|bot) (?:is )?(?:started|running|ready|startup complete)",
    re.IGNORECASE,
)
_TIME_LIMIT = regex(r"\bg?timeout (?:-\S{1,30} (?:[A-Z]{3,8} )?){0,3}(\d{1,6})s? ")


def is_meant_to_last(command: Command, output: str) -> bool:
    if _RUNS_TESTS.search(command.core):  # they start servers too, and a runner that watches unasked hangs
        return "watch" in command.core
    if _LASTING_COMMAND.search(command.core):
        return True
    return bool(_IS_UP.search(output[:_REACH]) or _IS_UP.search(output[-_REACH:]))


def time_limit_of(command: Command) -> int | None:
    """The seconds that `timeout` gives it."""
    limit = _TIME_LIMIT.search(command.core)
    return int(limit[1]) if limit else None


def is_smoke_test(command: Command, output: str) -> bool:
    """A server is started under `timeout`, to see whether it comes up."""
    return time_limit_of(command) is not None and is_meant_to_last(command, output)
