"""Looks at another agent, a job or a live program. While that is at work, the same answer again is waiting."""

import re

from loopwarden.engine.observing import phrases
from loopwarden.engine.observing.parsed import ParsedResult
from loopwarden.regexes import regex
from loopwarden.stems import Sieved

_REACH = 1500  # characters from either end of an answer
_VERBS = 3  # operands that can still be a command's verb

_WORKER = r"(?:(?:sub)?agent|worker|job|task|teammate|process|session|terminal|shell|bash|background|run|build|deploy)"
_NAME_BREAK = regex(r"[_.-]+|(?<=[a-z])(?=[A-Z])")
# These are matched against the words of a tool's name, or of a command's program and verbs.
_FOLLOWS_WORK = regex(
    rf"\b(?:wait|await|poll|capture pane|hardcopy|(?:check|peek|monitor)(?: on)? {_WORKER}"
    rf"|{_WORKER}\w{{0,4}} (?:status|output|progress|peek)|read {_WORKER})\b"
)
_ASKS_FOR_STATE = regex(rf"\b(?:status|state|progress|ps|{_WORKER}s)\b")

_ACTIVITY = (
    r"(?:working|busy|active|thinking|generating|processing|executing|running|streaming|compiling|indexing|syncing"
    r"|uploading|downloading|scheduled|in[ _-]?progress)"
)
_ACTIVE_STATE = regex(rf"\b(?:status|state|phase)\W{{1,5}}{_ACTIVITY}\b", re.IGNORECASE)
_STATES_ACTIVITY = Sieved(
    regex(
        rf"{_ACTIVE_STATE.pattern}|\bstill {_ACTIVITY}\b|\b(?:is|are) (?:busy|thinking|generating)\b"
        rf"|\b(?:agent|worker|job|task) (?:\S{{1,40}} )?is {_ACTIVITY}\b|\bbusy\W{{1,4}}true"
        rf"|\besc to (?:interrupt|cancel)|(?:\A|\n)\W{{0,4}}{_ACTIVITY}(?:\W{{0,4}}\Z|(?:…|\.\.\.) \()",
        re.IGNORECASE,
    ),
    "ing|busy|active|scheduled|progress|esc to",
)
_ACTIVITY_IN_A_LIST = regex(rf"(?:  |[\t|:(\[\"]) ?{_ACTIVITY}(?:$|  | ?[\t|,()\]\"]| \d| for )", re.I | re.M)
_AT_REST = regex(
    r"\b(?:done|idle|completed?|finished|succeeded|success|exited|failed|stopped|killed|cancell?ed|terminated|dead)\b"
    r"|[$#%] ?\Z",  # a shell's prompt
    re.IGNORECASE,
)


def shows_work_under_way(result: ParsedResult) -> bool:
    has_answer = result.parsed.call.ending == "finished" and not result.failed
    if not has_answer or result.parsed.role not in ("run", "other", "read"):
        return False
    output = result.parsed.call.output
    answer = output if len(output) < 2 * _REACH else f"{output[:_REACH]}\n{output[-_REACH:]}"
    answer = answer.rstrip()
    name = _name_of(result)
    follows_work = bool(_FOLLOWS_WORK.search(name))
    if follows_work or _ASKS_FOR_STATE.search(name):
        if phrases.says_job_is_over(answer):  # what it printed on the way counts no more, but another job may
            return bool(_ACTIVE_STATE.search(answer))
        if _STATES_ACTIVITY.search(answer) or _ACTIVITY_IN_A_LIST.search(answer):
            return True
        return follows_work and not _AT_REST.search(answer)
    return len(answer) < phrases.SHORT_ANSWER and _states_activity(result, answer)


def _states_activity(result: ParsedResult, answer: str) -> bool:
    """A record that the call has just set to "active" only echoes it."""
    if not _STATES_ACTIVITY.search(answer):
        return False
    return result.parsed.role != "other" or not _STATES_ACTIVITY.search(result.parsed.call.arguments.text[:_REACH])


def _name_of(result: ParsedResult) -> str:
    """What a look at files says of a state is their content, so such a call has no name that counts."""
    command = result.parsed.command
    if result.parsed.role == "read":
        return ""
    if command is None:
        words = [result.parsed.call.tool.rpartition("__")[2]]
    else:
        verbs = [word for word in command.operands[:_VERBS] if word.replace("-", "").isalpha()]
        words = [command.action.partition(" ")[0], *verbs]
    if "git" in words:  # whose status is that of files
        return ""
    return _NAME_BREAK.sub(" ", " ".join(words)).lower()
