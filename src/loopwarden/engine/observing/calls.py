"""Observe a tool call."""

from loopwarden.digests import digest
from loopwarden.engine.causes.cause import Cause
from loopwarden.engine.diagnoses.clues import clues_in
from loopwarden.engine.diagnoses.installations import asks_installer
from loopwarden.engine.diagnoses.nearest_text import Miss
from loopwarden.engine.failures.noise import normalise
from loopwarden.engine.observations import Clues, Intent, SeenCall, Shown, Trait
from loopwarden.engine.observing import keys, phrases
from loopwarden.engine.observing.attempts import remedy_of, tries_a_fix
from loopwarden.engine.observing.comparisons import comparison_in
from loopwarden.engine.observing.deferral import Deferred, when_read
from loopwarden.engine.observing.outlines import DeferredOutline
from loopwarden.engine.observing.parsed import ParsedCall, ParsedResult
from loopwarden.engine.observing.shown import cause_of, shown_of
from loopwarden.engine.observing.symptoms import symptoms_in
from loopwarden.engine.observing.traits import traits_of
from loopwarden.engine.rules import Rules
from loopwarden.engine.shell import without_heredocs
from loopwarden.engine.stored import StoredCall, stored_call
from loopwarden.redact import excerpt, masked_id, name_excerpt

_MAX_ERRORS = 20
_MAX_EDITED = 20
_LAST_LINES = 20


class DeferredCall(Deferred, SeenCall):
    """What the detectors read of every call is worked out at once, and the rest when it is read."""

    def __init__(self, result: ParsedResult, number: int, rules: Rules, miss: Miss | None = None) -> None:
        parsed, assessment = result.parsed, result.assessment
        call, path = parsed.call, parsed.path
        was_applied = _was_applied(result)
        is_run = parsed.role == "run"
        self._result = result
        self._miss = miss.diagnosis if miss else None
        self.size = len(call.output) + len(call.arguments.text)
        self.number = number
        self.agent = masked_id(call.agent)
        self.role = parsed.role
        self.call_key = parsed.key
        self.outcome = assessment.outcome
        self.ending = call.ending
        self.fingerprint = assessment.fingerprint
        self.tally = assessment.tally
        self.passes = phrases.passes_in(result.lines) if is_run else 0
        self.comparison = comparison_in(assessment) if is_run and result.failed else None
        self.folder = parsed.folder and name_excerpt(parsed.folder)
        self.path = path and name_excerpt(path)
        self.edited = tuple(map(name_excerpt, parsed.edited[:_MAX_EDITED])) if was_applied else ()
        self.rewrites = parsed.rewrites and was_applied
        self.changes = tuple(map(keys.change_of, parsed.replacements())) if was_applied else ()
        self.traits = traits_of(result)
        self.symptoms = symptoms_in(result)
        self.tries_a_fix = tries_a_fix(parsed)
        self.remedy = remedy_of(parsed)
        self.outline = DeferredOutline(result)
        self.batch = call.batch and masked_id(call.batch)
        self.time = call.time
        if rules.allow and rules.allows(*self._names()):
            self.traits |= {"allowed"}

    def stored(self) -> StoredCall:
        return stored_call(self)

    @property
    def lists_packages(self) -> bool:
        has_its_clues = "clues" in vars(self)
        return (has_its_clues or asks_installer(self._result.parsed)) and super().lists_packages

    @property
    def most_lines(self) -> int:
        return super().most_lines if "lines" in vars(self) else self._result.parsed.call.output.count("\n") + 1

    def result_to_keep(self) -> str | SeenCall:
        return self.result_key if "result_key" in vars(self) else self

    @when_read
    def id(self) -> str | None:
        id = self._result.parsed.call.id
        return id and masked_id(id)

    @when_read
    def tool(self) -> str:
        return name_excerpt(self._result.parsed.call.tool)

    @when_read
    def label(self) -> str:
        return excerpt(_label(self._result.parsed))

    @when_read
    def action_key(self) -> str:
        parsed = self._result.parsed
        return digest(parsed.command.action if parsed.command else parsed.call.tool)

    @when_read
    def search_key(self) -> str | None:
        return keys.search_key(self._result.parsed) if self.role == "search" else None

    @when_read
    def edit_key(self) -> frozenset[int]:
        return keys.edit_key(self._result.parsed.replacements())

    @when_read
    def result_key(self) -> str:
        return keys.result_key(self._result)

    @when_read
    def answer_key(self) -> str | None:
        return keys.answer_key(self._result, lambda: self.result_key, self.traits)

    @when_read
    def error_key(self) -> int | None:
        return keys.error_key(self._error) if self._error else None

    @when_read
    def error_keys(self) -> frozenset[int]:
        return frozenset(map(keys.error_key, self._result.assessment.facts[-_MAX_ERRORS:]))

    @when_read
    def bare_error_key(self) -> str | None:
        return keys.bare_error_key(self._error) if self._result.failed else None

    @when_read
    def lines(self) -> bytes:
        looks_into_file = self.role in ("read", "search") and bool(self._result.parsed.path)
        shows_lines_of_file = looks_into_file and not self._error
        return keys.line_checksums(self._result.parsed.call.output) if shows_lines_of_file else b""

    @when_read
    def excerpt(self) -> str:
        return excerpt(self._result.assessment.headline or _telling_line(self._result))

    @when_read
    def shown(self) -> Shown:
        return shown_of(self._result, self._cause, self.label)

    @when_read
    def clues(self) -> Clues:
        return clues_in(self._result, self._cause, self._miss)

    @when_read
    def _cause(self) -> Cause | None:
        return cause_of(self._result, self.traits)

    @when_read
    def _error(self) -> str:
        return _main_error(self._result, self.traits)

    def _names(self) -> list[str]:
        """By which the settings can allow it. `dismiss --always` allows a command as it was shown."""
        parsed = self._result.parsed
        names = [parsed.call.tool, self.label]
        if parsed.command:
            names += [parsed.line, parsed.command.core]
        if self.shown.command:
            names.append(self.shown.command)
        return names


def intent_of(parsed: ParsedCall) -> Intent:
    path = parsed.call.path or next(iter(parsed.edited), None)
    return Intent(masked_id(parsed.call.agent), parsed.key, parsed.role, parsed.edited, path)


def _label(parsed: ParsedCall) -> str:
    call, path = parsed.call, parsed.path
    if parsed.line:
        return _without_content(parsed.line, path)
    if call.arguments.subject or path:
        return " ".join(filter(None, (call.tool, call.arguments.subject, path)))
    return f"{call.tool} {call.arguments.text}"


def _without_content(command: str, path: str | None) -> str:
    """A here-document is often a file's content, which is not ours to keep."""
    line, heredocs = without_heredocs(command)
    if not heredocs:
        return line
    if path is None or path in line:
        return f"{line} <<…"
    return f"{line} <<… {path}"


def _telling_line(result: ParsedResult) -> str:
    if result.parsed.role not in ("run", "other"):  # the rest would quote a file
        return ""
    tail = [line for line in result.lines[-_LAST_LINES:] if line]
    if not tail:
        return ""
    return next(filter(phrases.sounds_wrong, tail), tail[-1])


def _main_error(result: ParsedResult, traits: frozenset[Trait]) -> str:
    if result.assessment.headline:
        return result.assessment.headline
    return normalise(_telling_line(result)) if "sounds_wrong" in traits else ""


def _was_applied(result: ParsedResult) -> bool:
    """A command line that edits and then runs a check has made its edit, even if the check fails."""
    if result.parsed.call.ending != "finished":
        return False
    return result.parsed.role == "run" or not result.failed
