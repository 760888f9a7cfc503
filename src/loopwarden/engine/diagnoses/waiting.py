"""A program holds the terminal: it has asked something and takes each command for an answer, or it never ends."""

import re

from loopwarden.engine.diagnoses import catalogue
from loopwarden.engine.diagnoses.stretch import Stretch
from loopwarden.engine.failures.servers import is_meant_to_last
from loopwarden.engine.observations import Diagnosis, SeenCall
from loopwarden.engine.observing.parsed import ParsedResult
from loopwarden.redact import excerpt, quoted
from loopwarden.regexes import regex

_LAST_LINES = 4  # a host may add a note below the question
_LONGEST_QUESTION = 300  # characters
_HOSTS_NOTE = regex(r"\[.{20,1000}\]$|.{0,40}\b(?:timed out|still running)\b")
_CHOICES = r"[\[(](?:y(?:es)?/no?|no?/y(?:es)?)(?:/[\w\[\]?]{1,13}){0,6}[\])]|\[[a-z](?:,[a-z?/]){2,12}\]|\[y\]es"
_QUESTION = regex(
    rf"(?:{_CHOICES}).{{0,30}}$|\bok to proceed\?|\b(?:press|hit) (?:any key|\W?enter|\W?return)\b"
    r"|\b(?:password|passphrase|username|login|enter|select|choose|choice|geographic area)\b.{0,120}[:?]$"
    r"|^\? \w|^(?:overwrite|replace|remove|continue|proceed|(?:do|would|are) you)\b.{0,200}\?$",
    re.IGNORECASE,
)
_HOLDERS = (
    (regex(r"\(END\)|--More--.{0,9}|:|lines \d+-\d+.{0,20}"), "A pager holds the terminal until it gets `q`"),
    (regex(r"(?:[db]?quote|heredoc|cmdsubst)>"), "The shell waits for an open quotation to be closed"),
    (regex(r"\(i?[Pp]db\)|ipdb>|\((?:gdb|lldb)\)|>>>"), "A debugger or an interpreter holds the terminal"),
    (regex(r">"), "A program, or an unfinished line, waits at a `>` prompt"),
)


def question_in(result: ParsedResult) -> Diagnosis | None:
    call = result.parsed.call
    has_no_status = call.ending == "finished" and call.exit_code is None and call.is_error is None
    may_be_waiting = call.ending in ("running", "timeout") or has_no_status
    if call.kind != "shell" or not may_be_waiting:
        return None
    lines = [text for line in result.lines[-2 * _LAST_LINES :] if (text := line.strip())]
    last = next((text for text in reversed(lines[-_LAST_LINES:]) if not _HOSTS_NOTE.match(text)), "")
    for prompt, fact in _HOLDERS:
        if prompt.fullmatch(last):
            return catalogue.WAITING_AT_PROMPT.says(f"{fact}, and takes each command for input.")
    only_shows_text = result.parsed.role in ("read", "search") and call.ending == "finished"
    if only_shows_text or len(last) > _LONGEST_QUESTION or not _QUESTION.search(last):
        return None
    fact = f"The program asked {quoted(excerpt(last))}, and takes whatever comes next for the answer."
    return catalogue.WAITING_AT_PROMPT.says(fact)


def never_exits(result: ParsedResult) -> Diagnosis | None:
    command, call = result.parsed.command, result.parsed.call
    if call.ending != "timeout" or command is None or not is_meant_to_last(command, call.output):
        return None
    return catalogue.NEVER_EXITS.says("This starts a server or a watcher, which runs until it is stopped.")


def earlier_question(stretch: Stretch) -> Diagnosis | None:
    """The question is asked once, and the calls that go round only meet a busy terminal."""
    if not _meets_busy_terminal(stretch.latest):
        return None
    for call in reversed(stretch.acts):
        diagnosis = call.clues.diagnosis
        if diagnosis and diagnosis.name == catalogue.WAITING_AT_PROMPT.name:
            return diagnosis
        if "shell" in call.traits and not _meets_busy_terminal(call):
            return None
    return None


def _meets_busy_terminal(call: SeenCall) -> bool:
    return "interrupts" in call.traits or call.ending == "running"
