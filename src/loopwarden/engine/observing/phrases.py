"""What a result's wording suggests, where no status says it."""

import re

from loopwarden.regexes import regex
from loopwarden.stems import Sieved

SHORT_ANSWER = 200  # characters
_LINES_FOR_A_PROMPT = 3  # a host may add a note below it

_OPENS_WITH_ERROR = regex(
    r"(?:### Result\n)?\W{0,4}(?:[\w ]{1,60}: ){0,1}(?:error|failure|failed|blocked|denied|unable to|cannot|could not"
    r"|invalid|unknown (?:command|tool)|(?:mcp|api|http|tool)[ _]error|request failed|http(?:/[\d.]{1,3})? [45]\d\d"
    r"|no such file|file not found|the (?:file|path) \S+ does not exist)\b(?![-_./]\w)",
    re.IGNORECASE,
)
_JSON = regex(r'\[?\s{0,4}\{\s{0,4}"')
_LOG_TOOL = regex(r"(?i:error|diagnostic|console)|(?:(?<![A-Za-z])l|L)ogs?(?![a-z])")
_WRONG = Sieved(
    regex(
        r"(?<![\w/.-])(?<!\b0 )(?<!\bno )(?:errors?(?! +no\b|:? +-?\d)|fail(?:s|ed|ing|ure)?|exception|incorrect|wrong"
        r"|mismatch|not found|missing|bug|still"
        r"|unexpected|not working|does not|did not|no such|cannot|could not)(?![\w/-]|\.\w|: 0\b)|[✗✘❌]"
        r"|(?-i:[a-z](?:Error|Exception)\b)",
        re.IGNORECASE,
    ),
    "error|fail|exception|incorrect|wrong|mismatch|missing|bug|still|unexpected|no such|not |cannot| not|✗|✘|❌",
)
_RIGHT = regex(
    r"\b(?:pass(?:ed|es)?|success\w{0,5}|succeeded|ok|done|complete[d]?|finished|built|compiled|valid|correct(?:ly)?"
    r"|works|saved|wrote"
    r"|written|generated|no (?:errors|issues|problems)|up.to.date)\b|[✓✔✅]",
    re.IGNORECASE,
)
_PENDING = Sieved(
    regex(
        r"\b(?:in.progress|pending|queued|(?:still|is|now) running|running\W{0,3}$|status\W{1,5}running|starting"
        r"|waiting|not ready|not yet|provisioning|deploying|creating|building|initiali[sz]ing|connection refused"
        r"|failed to connect|couldn't connect|econnrefused|rate.?limit\w{0,3}|too many requests|try again"
        r"|retry (?:later|after|in)|temporar\w{1,3}|unavailable|overloaded|(?:is|was) locked|could not get lock"
        r"|429|50[23])(?!\w)",
        re.IGNORECASE | re.MULTILINE,
    ),
    "progress|pending|queued|running|starting|waiting|not ready|not yet|provisioning|deploying|creating|building"
    "|initiali|refused|connect|limit|too many|try |temporar|unavailable|overloaded|lock|429|502|503",
)
_PASSES = regex(r"\b(\d{1,7}) (?:passed|passing)\b|^[#ℹ] pass (\d{1,7})$", re.MULTILINE)
_JOB_OVER = regex(r"status\W{1,5}(?:completed|failed|killed|exited|finished)\b", re.IGNORECASE)
_FINAL_STATE = regex(r"\b(?:FAILED|CANCELL?ED|ROLLBACK_COMPLETE|TERMINATED)\b|\bExited \(\d")
_SWALLOWING_PROMPT = regex(r"(?:[db]?quote|heredoc|cmdsubst)>|\(END\)|--More--|:")
_STATEMENT = regex(r"[\w.$ ]{1,80}(?:<-|= |\()|.{0,1000};\Z")
_INTERRUPT_KEY = regex(r"(?:C-[cdz\\]|\^[CDZ]|[\x03\x04\x1a])\s{0,4}\Z")


def opens_with_error(output: str) -> bool:
    opening = output.lstrip()[:200]
    return bool(_OPENS_WITH_ERROR.match(opening)) and not _JSON.match(opening)  # where `error` is only a key


def names_a_log(tool: str) -> bool:
    """Errors are what such a tool is asked for."""
    return bool(_LOG_TOOL.search(tool.rpartition("__")[2]))


def sounds_wrong(text: str) -> bool:
    return bool(_WRONG.search(text))


def sounds_right(text: str) -> bool:
    return bool(_RIGHT.search(text))


def tells_outcome(line: str) -> bool:
    if line.lstrip().lower().startswith("debug"):
        return False
    return sounds_wrong(line) or sounds_right(line)


def passes_in(lines: list[str]) -> int:
    tail = "\n".join(lines[-12:])
    if "pass" not in tail:
        return 0
    return max((int(before or after) for before, after in _PASSES.findall(tail)), default=0)


def sounds_pending(text: str) -> bool:
    return bool(_PENDING.search(text))


def says_job_is_over(text: str) -> bool:
    return bool(_JOB_OVER.search(text))


def is_final_state(text: str) -> bool:
    """A short answer to a poll, which names a state that nothing follows."""
    if len(text) >= SHORT_ANSWER or sounds_pending(text):
        return False
    return says_job_is_over(text) or bool(_FINAL_STATE.search(text))


def swallows_input(screen: str, typed: str) -> bool:
    """Does the screen end in a pager's prompt, or in the shell's for an unfinished line?

    Many programs prompt with `>` too. They answer what is typed, unless it is a statement of their own language.
    """
    lines = [line.strip() for line in screen.split("\n") if line.strip()]
    last_lines = lines[-_LINES_FOR_A_PROMPT:]
    if any(map(_SWALLOWING_PROMPT.fullmatch, last_lines)):
        return True
    if ">" not in last_lines or _STATEMENT.match(typed):
        return False
    above = lines[: len(lines) - 1 - lines[::-1].index(">")]
    return not above or above[-1].removeprefix(">").strip() in typed


def is_interrupt(keys: str) -> bool:
    return bool(_INTERRUPT_KEY.match(keys))
