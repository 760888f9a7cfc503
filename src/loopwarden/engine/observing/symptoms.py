"""What a result shows to be wrong with a running system, whatever its exit status and whichever tool looked."""

import re

from msgspec.structs import replace

from loopwarden.digests import checksum
from loopwarden.engine.causes.cause import Cause
from loopwarden.engine.causes.quoting import quote_of
from loopwarden.engine.failures.noise import lines_of
from loopwarden.engine.observations import Symptom
from loopwarden.engine.observing.obstacles import obstacle_in, target_of
from loopwarden.engine.observing.parsed import ParsedCall, ParsedResult
from loopwarden.regexes import regex
from loopwarden.stems import has_any

_MAX_SYMPTOMS = 3
_FIRST_LINES = 6  # where a response has its status
_LAST_LINES = 30  # where a log has its news
_LINE_LENGTH = 400
_LONGEST_ANSWER = 4000  # characters; a tool's longer answer is a page or a report, which may speak of any error
_MOST_KEY_WORDS = 10
_FEWEST_KEY_WORDS = 3

_LOG_PROGRAMS = frozenset(("docker", "docker-compose", "podman", "kubectl", "journalctl", "dmesg", "gh"))
_LOG_ENDINGS = tuple(mark + word for mark in "._" for word in ("log", "out", "output", "err"))

# A lone letter for a log's level, as Android, Kubernetes and microcontrollers write it.
_LEVEL_E = r"(?-i:^(?:[\d :.-]{9,45} )?E(?:/|\d{4} | \(\d{1,12}\) |(?<=\d E) ))"
_TROUBLE = regex(
    r"(?<![\w/.-])(?<!\b0 )(?<!\bno )(?:error|fatal|panic|exception|failed|failure|emerg|crit(?:ical)?|denied|refused"
    r"|rejected|cannot|can't|could not|couldn't|unable to|does not exist|doesn't exist|no such|not found|invalid"
    r"|timed out)(?![\w/-]|\.\w|\W{1,3}(?:0|null|none|false)\b|\": ?(?:\"\"|\[\]))"
    r"|(?-i:[a-z](?:Error|Exception):|\b(?:ERROR|FATAL|SEVERE)[/-])|\bsegmentation fault\b|" + _LEVEL_E,
    re.IGNORECASE,
)
_REMARK = regex(
    r"^(?:[-+@] |[$*✓✔]|# |//|at |File \"|(?:pass|success|ok)\b)|^.{0,60}\b(?:debug|deprecated)\b"
    r"|\b(?:skipping|ignor(?:ing|ed)|falling back|as expected)\b",
    re.IGNORECASE,
)
_WARNING = regex(r".{0,60}\bwarn(?:ing)?\b", re.IGNORECASE)
_CODE = regex(r"[;{(]$|^(?:\d{1,6}[:-])?\s{0,40}(?:raise|throw|except|catch|return|import|const|def|func|if)\b")
# These follow any failure, so they do not say which it is.
_SUMMING_UP = regex(
    r"\bexit(?:ed with)? (?:code|status)|\b(?:above|below)\b|\*\*\*"
    r"|\b(?:task|test|build|command|check|run|job|step|script)s? failed\W{0,9}$",
    re.IGNORECASE,
)
_HAS_STARTED = regex(
    r"\b(?<!not )(?:ready (?:in|on|to)|listening (?:on|at)|running (?:on|at)|started (?:on|in|at)|startup complete"
    r"|(?:compiled|started|built) successfully)\b"
)
_HAS_SUCCEEDED = regex(r"\b(?<!not )(?:succe(?:eded|ssful(?:ly)?)|done in)\b")
_ASSERTION = regex(r"\b(?:[Aa]ssert|[Ee]xpected\b.{0,200}\b(?:to|but|got)\b)")
_AMOUNT = regex(r"(?:^| )(\d{1,6}) (?:of \d|[a-z]{2,20}s\b)|\b[Ff]ailed(?: [a-z]{2,20}s)?: (\d{1,6})\b")
_TIME_OF_DAY = regex(r"\d\d:\d\d:\d\d")
_WORD = regex(r"\b[^\W\d]{2,}\b")

# Each line that can be a symptom holds one of these, which are much quicker to look for.
_STEMS = (
    *("err", "fail", "fatal", "panic", "exception", "emerg", "crit", "denied", "refused", "reject", "n't", "not"),
    *("unable", "no ", "invalid", "time", "unhealthy", "backoff", "oom", "restarting", "already", "cert", "x509"),
    *("pkix", "expired", "credentials", "required", "locked", "exceeded", "unreach", "out of", "read-only", "exists"),
    *("eacces", "eperm", "enospc", "eaddrinuse", "eai_again", "daemon", "server", "fault"),
)
_STATUS_OR_LEVEL = regex(r"[45]\d\d|e(?<!\we)[/ \d]")


def symptoms_in(result: ParsedResult) -> tuple[Symptom, ...]:
    """The last few, each once. What a program printed before it said that all is well did not hinder it."""
    lines = _telling_lines(result)
    if not lines:
        return ()
    is_log = _shows_log(result.parsed)
    heeds_warnings = is_log and _are_mostly_warnings(lines)
    found: dict[int, Symptom] = {}
    printed_since: list[str] = []  # the lines between this one and the next symptom
    for whole_line in filter(None, reversed(lines)):
        line = whole_line[:_LINE_LENGTH].strip()
        if not heeds_warnings and _is_warning(line):
            continue
        symptom = _symptom_in(line, result)
        if symptom is None:
            printed_since.append(line)
            continue
        if any(_says_all_is_well(later.lower(), is_log=is_log) for later in printed_since):
            break
        printed_since.clear()
        found.setdefault(symptom.key, symptom)
        if len(found) == _MAX_SYMPTOMS:
            break
    return tuple(replace(symptom, line=quote_of(Cause(symptom.line))) for symptom in found.values())


def _is_warning(line: str) -> bool:
    return "warn" in line.lower() and bool(_WARNING.match(line))


def _may_be_a_symptom(line: str) -> bool:
    lowered = line.lower()
    return has_any(lowered, _STEMS) or bool(_STATUS_OR_LEVEL.search(lowered))


def _says_all_is_well(line: str, *, is_log: bool) -> bool:
    """In a log, what succeeded may be another request than the one that failed."""
    return bool(_HAS_STARTED.search(line) or (not is_log and _HAS_SUCCEEDED.search(line)))


def _telling_lines(result: ParsedResult) -> list[str]:
    parsed, call = result.parsed, result.parsed.call
    if call.ending != "finished":
        return []
    acts = parsed.role in ("run", "other")
    if result.failed:
        return [_cause_of_failure(result)] if acts else []
    if _shows_log(parsed):
        lines = result.lines or lines_of(call.output[-_LAST_LINES * _LINE_LENGTH :])
        return lines[-_LAST_LINES:]
    is_page_or_report = parsed.role == "other" and len(call.output) > _LONGEST_ANSWER
    if is_page_or_report or not acts:
        return []
    if result.lines_after_pass is not None:  # passing tests print the errors that they provoke
        return []
    return result.lines[:_FIRST_LINES] + result.lines[_FIRST_LINES:][-_LAST_LINES:]


def _cause_of_failure(result: ParsedResult) -> str:
    """Installers and clients put their own words first, and the obstacle that they met somewhere below."""
    failure = result.assessment
    if failure.tally:  # a check's report, whose tests may print anything
        return failure.headline
    lines = (line[:_LINE_LENGTH] for line in (failure.headline, *result.lines[-_LAST_LINES:]))
    return next(filter(_names_an_obstacle, lines), failure.headline)


def _names_an_obstacle(line: str) -> bool:
    obstacle = obstacle_in(line)
    if obstacle is None or not obstacle.stops_every_command or not _may_be_a_symptom(line):
        return False
    return not (_REMARK.search(line) or _CODE.search(line) or _is_warning(line))


def _are_mostly_warnings(lines: list[str]) -> bool:
    """Most logs have a warning or two that nobody minds. One that is full of them shows a program that is retrying."""
    warnings = sum(map(_is_warning, lines))
    return warnings > max(1, len(lines) / 2)


def _shows_log(parsed: ParsedCall) -> bool:
    command = parsed.command
    if parsed.role not in ("read", "search"):
        return False
    if command is None:
        return _is_log_file(parsed.path or "")
    if not _LOG_PROGRAMS.isdisjoint(command.programs):
        return True
    return any(map(_is_log_file, (*command.operands, *command.searched)))


def _is_log_file(path: str) -> bool:
    return path.startswith("/var/log/") or path.endswith(_LOG_ENDINGS)


def _symptom_in(line: str, result: ParsedResult) -> Symptom | None:
    if not _may_be_a_symptom(line):
        return None
    obstacle = obstacle_in(line)
    words = [] if obstacle else _words_of_trouble(line)
    tells_of_trouble = obstacle or len(words) >= _FEWEST_KEY_WORDS
    if not tells_of_trouble or _REMARK.search(line):
        return None
    entry = _entry_of(line, result.parsed)
    if obstacle:
        target = target_of(obstacle, line, result.parsed.line or result.parsed.call.arguments.text)
        return Symptom(checksum(obstacle.name), line, entry, target, obstacle.stops_every_command)
    is_report_of_a_check = result.assessment.tally or _ASSERTION.search(line)  # whose details tell more
    if is_report_of_a_check:
        return None
    counted = _AMOUNT.search(line)
    amount = int(counted[1] or counted[2]) if counted else None
    return None if amount == 0 else Symptom(checksum(" ".join(words)), line, entry, amount=amount)


def _entry_of(line: str, parsed: ParsedCall) -> int | None:
    """A log keeps its old entries, so to see one again says nothing of what has happened since."""
    if not _shows_log(parsed):
        return None
    return checksum(line if _TIME_OF_DAY.search(line) else parsed.call.output[-_LONGEST_ANSWER:])


def _words_of_trouble(line: str) -> list[str]:
    """The message, without what stands in front of it and without its numbers and ids."""
    trouble = _TROUBLE.search(line)
    if trouble is None:
        return []
    if _CODE.search(line) or _SUMMING_UP.search(line):
        return []
    words = _WORD.findall(line, trouble.start())
    if len(words) <= _FEWEST_KEY_WORDS:  # as in `relation "users" does not exist`
        words = _WORD.findall(line, 0, trouble.start())[-_FEWEST_KEY_WORDS:] + words
    return words[:_MOST_KEY_WORDS]
