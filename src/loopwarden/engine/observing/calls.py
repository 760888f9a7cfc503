"""Observe a tool call."""

from loopwarden.digests import digest
from loopwarden.engine.diagnoses.clues import clues_in
from loopwarden.engine.diagnoses.nearest_text import Miss
from loopwarden.engine.failures.noise import normalise
from loopwarden.engine.observations import Intent, SeenCall, Trait
from loopwarden.engine.observing import keys, phrases
from loopwarden.engine.observing.attempts import remedy_of, tries_a_fix
from loopwarden.engine.observing.comparisons import comparison_in
from loopwarden.engine.observing.outlines import outline_of
from loopwarden.engine.observing.parsed import ParsedCall, ParsedResult
from loopwarden.engine.observing.shown import cause_of, shown_of
from loopwarden.engine.observing.symptoms import symptoms_in
from loopwarden.engine.observing.traits import traits_of
from loopwarden.engine.rules import Rules
from loopwarden.engine.shell import without_heredocs
from loopwarden.redact import excerpt, masked_id, name_excerpt

_MAX_ERRORS = 20
_MAX_EDITED = 20
_LAST_LINES = 20


def observe_call(result: ParsedResult, number: int, rules: Rules, miss: Miss | None = None) -> SeenCall:
    parsed, assessment = result.parsed, result.assessment
    call, path = parsed.call, parsed.path
    label = excerpt(_label(parsed))
    traits = traits_of(result, label, rules)
    cause = cause_of(result, traits)
    shown = shown_of(result, cause, label)
    if shown.command and rules.allows(shown.command):  # `dismiss --always` allows a command as it was shown
        traits |= {"allowed"}
    telling_line = assessment.headline or _telling_line(result)
    error = _main_error(result, telling_line, traits)
    result_key = keys.result_key(result)
    replacements = parsed.replacements()
    was_applied = _was_applied(result)
    looks_into_file = parsed.role in ("read", "search") and bool(path)
    shows_lines_of_file = looks_into_file and not error
    return SeenCall(
        number=number,
        agent=masked_id(call.agent),
        tool=name_excerpt(call.tool),
        role=parsed.role,
        label=label,
        call_key=parsed.key,
        action_key=digest(parsed.command.action if parsed.command else call.tool),
        search_key=keys.search_key(parsed) if parsed.role == "search" else None,
        outcome=assessment.outcome,
        ending=call.ending,
        result_key=result_key,
        fingerprint=assessment.fingerprint,
        error_key=keys.error_key(error) if error else None,
        error_keys=frozenset(map(keys.error_key, assessment.facts[-_MAX_ERRORS:])),
        bare_error_key=keys.bare_error_key(error) if result.failed else None,
        answer_key=keys.answer_key(result, result_key, traits),
        tally=assessment.tally,
        passes=phrases.passes_in(result.lines) if parsed.role == "run" else 0,
        comparison=comparison_in(assessment) if parsed.role == "run" else None,
        excerpt=excerpt(telling_line),
        shown=shown,
        clues=clues_in(result, cause, miss.diagnosis if miss else None),
        folder=parsed.folder and name_excerpt(parsed.folder),
        path=path and name_excerpt(path),
        lines=keys.line_checksums(call.output) if shows_lines_of_file else b"",
        edited=tuple(map(name_excerpt, parsed.edited[:_MAX_EDITED])) if was_applied else (),
        rewrites=parsed.rewrites and was_applied,
        changes=tuple(map(keys.change_of, replacements)) if was_applied else (),
        edit_key=keys.edit_key(replacements),
        traits=traits,
        symptoms=symptoms_in(result),
        tries_a_fix=tries_a_fix(parsed),
        remedy=remedy_of(parsed),
        outline=outline_of(result),
        batch=call.batch and masked_id(call.batch),
        id=call.id and masked_id(call.id),
        time=call.time,
    )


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


def _main_error(result: ParsedResult, telling_line: str, traits: frozenset[Trait]) -> str:
    if result.assessment.headline:
        return result.assessment.headline
    return normalise(telling_line) if "sounds_wrong" in traits else ""


def _was_applied(result: ParsedResult) -> bool:
    """A command line that edits and then runs a check has made its edit, even if the check fails."""
    if result.parsed.call.ending != "finished":
        return False
    return result.parsed.role == "run" or not result.failed
