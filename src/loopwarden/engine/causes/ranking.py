"""The causes in the output of any tool. Each line that tells of trouble gets a rank, and the best rank wins."""

import re
from enum import IntEnum, auto
from itertools import pairwise

from loopwarden.engine.causes.cause import Cause
from loopwarden.engine.causes.surroundings import cause_at
from loopwarden.engine.failures import shapes
from loopwarden.engine.failures.families import CRASH, FAILED, HEADING, PASSED, TROUBLE, is_exception
from loopwarden.engine.observing.obstacles import obstacle_in
from loopwarden.regexes import regex
from loopwarden.stems import Sieved, has_any

MAX_CAUSES = 5

_SAME_GROUP = 2  # lines apart
_REACH = 600  # characters of a line


class Rank(IntEnum):
    OBSTACLE = auto()  # programs pass it on under words of their own
    NAMED_ERROR = auto()  # an exception, a compiler's error, or the shell's
    STATED_ERROR = auto()
    MISMATCH = auto()
    FINDING = auto()  # a file and a line, with no word of trouble
    TROUBLE_WORD = auto()
    FAILING_TEST = auto()
    SUMMING_UP = auto()


DEBUG_PRINT = regex(r"\W{0,4}(?:debug|dbg|trace)\b(?![/.\\-]\w)|.{0,60}\b(?:DEBUG|TRACE)\b", re.IGNORECASE)

_TELLING_STEMS = (
    *("err", "fail", "fatal", "panic", "exception", "n't", "not", "no ", "unable", "denied", "refused", "reject"),
    *("invalid", "undefined", "unknown", "unrecog", "missing", "time", "conflict", "abort", "mismatch", "overflow"),
    *("exceed", "died", "unbound", "forbid", "unauth", "assert", "expect", "receiv", "actual", "got", "want"),
    *("should", "bug", "broken", "wrong", "incorrect", "fault", "killed", "already", "expired", "locked", "space"),
)
_TELLING_MARK = regex(r"[:(]\d|[45]\d\d|[✕✖✗×✘❌●]")
_INFORMS = regex(r".{0,120}\b(?:INFO|level=info)\b|\[\w{1,30}\] \$ |[$>+] \w|\((?:pass|skip)\) ")
_NUMBERED_SOURCE = regex(r"(?:Line )?\d{1,7}(?:\t|→|:(?!\d))")
_OTHER_WORDS = Sieved(
    regex(r"(?i)(?<![\w/.-])(?:bug|broken|wrong|incorrect|killed|already)(?![\w/-]|\.\w)|❌"),
    "bug|broken|wrong|incorrect|killed|already|❌",
)
_NO_TROUBLE = Sieved(
    regex(r"(?i)\b(?:0|no|without) (?:errors?|fail\w{0,5})\b|(?:errors?|fail\w{0,5})[:=] ?0\b"),
    "error|fail",
)
_HAS_VALUE = regex(r"[\d:='\"`(\[]")
_TEST_DURATION = regex(r"\d ?m?s\)?$")
_EXPLAINS_FINDING = regex(r"\s{0,40}(?:--> |┌─ |╭─\[|,-\[)")
_SAYS_ERROR = regex(
    r"(?i)\W{0,3}(?:[\w.-]{1,40}:? )?(?:fatal|error|panic)\b(?:\[\w{1,12}\]| [A-Z]{0,4}\d{1,6})?[:\]!] *\S"
    r"|(?-i:CMake Error\b|ERR_[A-Z_]{3,60} )|\S{1,200} : \w.{0,300}\b(?:is not recognized|cannot)\b"
)
# These follow any failure, so they do not say which it is.
_SUMS_UP = regex(
    r"g?make(?:\[\d+\])?: (?:\*\*\* )?\["
    r"|npm (?:error|ERR!)(?: (?:code|errno|path|command|workspace|location|Lifecycle)\b|$)"
    r"|.{0,80}(?:\b(?:ELIFECYCLE|aborting due|could not compile|failed to push some|ld returned|build stopped)\b"
    r"|\bexit(?:ed with)? (?:code|status)\b|\b(?:errors?|output|logs?|details) (?:above|below)\b|\bsee above\b"
    r"|\b(?:task|test|build|command|check|run|job|step|script)s? failed(?:\W{0,9}$|, to rerun| with exit)"
    r"|\bplease (?:report|file|open) (?:this|an?) (?:bug|issue)"
    r"|errors were emitted|(?:ended|finished|completed) with (?:errors|problems|exception))"
    r"|.{0,40}\b(?:errors|failures): \d{1,6}$|Node\.js v\d|Execution halted|\d{1,6} expect\(\) calls|(?-i:Error)$",
    re.IGNORECASE,
)


def ranked_causes(lines: list[str], *, is_report_of_a_check: bool, worst: Rank = Rank.SUMMING_UP) -> list[Cause]:
    """The lines of the best rank, in their order. A check's tests may print any obstacle."""
    by_rank: dict[Rank, list[int]] = {}
    for index, line in enumerate(lines):
        text = line[:_REACH].strip()
        if not _may_tell(text) or _is_quoted_source(lines, index):
            continue
        rank = _rank_of(text, "".join(lines[index + 1 : index + 2]))
        if not is_report_of_a_check and _names_obstacle(line):
            rank = Rank.OBSTACLE
        if rank and rank <= worst:
            by_rank.setdefault(rank, []).append(index)
    if not by_rank:
        return []
    best = min(by_rank)
    indexes = _last_group(by_rank[best]) if best is Rank.TROUBLE_WORD else by_rank[best]
    return [cause_at(lines, index)._replace(only_sums_up=best is Rank.SUMMING_UP) for index in indexes[:MAX_CAUSES]]


def _may_tell(text: str) -> bool:
    return bool(_TELLING_MARK.search(text)) or has_any(text.lower(), _TELLING_STEMS)


def _last_group(indexes: list[int]) -> list[int]:
    """A program that went on for some time after such a word did not fail of it."""
    starts = [later for earlier, later in pairwise(indexes) if later - earlier > _SAME_GROUP]
    return [index for index in indexes if index >= max(starts, default=0)]


def says_nothing(text: str) -> bool:
    """Is the line a passing check, a debug print, a warning or decoration?"""
    quiet = (shapes.PASSING, shapes.CHATTER, shapes.PROGRESS, shapes.WARNING, DEBUG_PRINT)
    return any(pattern.match(text) for pattern in quiet) or text.endswith("...Passed")


def _is_quoted_source(lines: list[str], index: int) -> bool:
    text = lines[index].strip()
    if shapes.CODE_FRAME.match(text) or _NUMBERED_SOURCE.match(text):
        return True
    is_below_frame = index > 0 and lines[index - 1].lstrip().startswith('File "') and lines[index].startswith("    ")
    following = "".join(lines[index + 1 : index + 2]).strip()
    return is_below_frame or bool(shapes.POINTER.match(following))


def _names_obstacle(line: str) -> bool:
    """An installer tells of the network only in its warnings, and then blames the package."""
    text = line.strip()
    obstacle = obstacle_in(text)
    if obstacle is None or not obstacle.stops_every_command or _INFORMS.match(text):
        return False
    return "Retrying" in text or not says_nothing(text)


def _rank_of(text: str, following: str) -> Rank | None:
    if prefix := shapes.LOG_PREFIX.match(text):
        text = text[prefix.end() :]
    if text.startswith("^-"):  # ShellCheck's finding looks like a ruled line
        return Rank.FINDING
    is_frame = shapes.FRAME.match(text) and not shapes.DIAGNOSTIC.match(text)
    if says_nothing(text) or is_frame or _INFORMS.match(text) or PASSED.match(text):
        return None
    if _SUMS_UP.match(text):
        return Rank.SUMMING_UP
    if _EXPLAINS_FINDING.match(following) or _is_drawn_finding(text, following):
        return Rank.NAMED_ERROR
    return _rank_by_shape(text) or _rank_by_words(text)


def _is_drawn_finding(text: str, following: str) -> bool:
    """Test runners put the same mark in front of a test's name, with no empty line below it."""
    return text.startswith("× ") and not following.strip() and not _TEST_DURATION.search(text)


def _rank_by_shape(text: str) -> Rank | None:
    if shapes.DIAGNOSTIC.match(text):
        message = text.partition(" ")[2]
        is_error = _SAYS_ERROR.match(message.removeprefix("- "))
        if is_error:
            return Rank.NAMED_ERROR
        tells_of_trouble = shapes.ERROR_WORDS.search(message) or shapes.COMPARISON.search(message)
        return Rank.STATED_ERROR if tells_of_trouble else Rank.FINDING
    if is_exception(text) or TROUBLE.match(text) or " panicked at " in text:
        return Rank.NAMED_ERROR
    if HEADING.match(text) or shapes.TALLY.match(text):
        return None if text.startswith("===") else Rank.FAILING_TEST
    counts_failures = shapes.FAILURE_COUNT.search(text) and (FAILED.match(text) or shapes.OTHER_COUNT.search(text))
    if counts_failures or shapes.SECTION.match(text):
        return Rank.SUMMING_UP
    if CRASH.match(text) or _SAYS_ERROR.match(text):
        return Rank.STATED_ERROR
    return None


def _rank_by_words(text: str) -> Rank | None:
    if _NO_TROUBLE.search(text):
        return None
    if FAILED.match(text) and len(text.split()) <= 3:  # such as `FAIL`, with a package and a time
        return Rank.SUMMING_UP
    if shapes.COMPARISON.search(text) and _HAS_VALUE.search(text) and not text.endswith((";", "{")):
        return Rank.MISMATCH
    if shapes.ERROR_WORDS.search(text) or _OTHER_WORDS.search(text):
        is_one_word = text.isalpha()
        return Rank.SUMMING_UP if is_one_word else Rank.TROUBLE_WORD
    return Rank.FAILING_TEST if FAILED.match(text) else None
