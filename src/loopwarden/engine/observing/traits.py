"""The yes-or-no facts about a call that detectors ask for."""

from collections.abc import Iterator

from loopwarden.engine.failures.outcome import INTERRUPTED
from loopwarden.engine.failures.servers import is_meant_to_last, is_smoke_test
from loopwarden.engine.observations import Trait
from loopwarden.engine.observing import phrases, polls
from loopwarden.engine.observing.parsed import ParsedCall, ParsedResult


def traits_of(result: ParsedResult) -> frozenset[Trait]:
    """All but "allowed", which is up to the settings."""
    tail = "\n".join(result.lines[-20:])[-1500:].rstrip()
    return frozenset((*_of_call(result.parsed), *_of_result(result, tail), *_of_wording(result, tail)))


def _of_call(parsed: ParsedCall) -> Iterator[Trait]:
    call, command = parsed.call, parsed.command
    if call.kind == "shell":
        yield "shell"
    if call.edit.is_opaque:
        yield "opaque"
    if command is None:
        if call.tool_waits:
            yield "sleeps"
        return
    if command.sleeps:
        yield "sleeps"
    if command.background:
        yield "starts_job"
    if command.moves_revision:
        yield "moves_revision"


def _of_result(result: ParsedResult, tail: str) -> Iterator[Trait]:
    call, command = result.parsed.call, result.parsed.command
    tries_to_commit = command is not None and command.commits
    if tries_to_commit and not result.failed:
        yield "commits"
    if call.ending == "running":
        yield "starts_job"
    if _is_silent(result):
        yield "silent"
    is_at_work = polls.shows_work_under_way(result)
    if is_at_work or _is_pending(result, tail):
        yield "pending"
    if not is_at_work and _is_job_over(result, tail):
        yield "job_over"
    if _terminal_swallowed(result.parsed, tail) or _terminal_stayed_busy(result.parsed):
        yield "interrupts"


def _is_silent(result: ParsedResult) -> bool:
    call = result.parsed.call
    if result.shows_file:
        return not call.output
    found_nothing = result.parsed.role == "search" and call.says_nothing_found
    return found_nothing or not any(result.lines)


def _is_pending(result: ParsedResult, tail: str) -> bool:
    call, command, role = result.parsed.call, result.parsed.command, result.parsed.role
    lists_processes = command is not None and command.lists_processes and bool(tail)
    if call.tool_steps_debugger or lists_processes:
        return True
    shows_matches = role == "search" and not result.failed
    quotes_files = role == "edit" or shows_matches
    if quotes_files or not phrases.sounds_pending(f"{result.assessment.headline}\n{tail[-300:]}"):
        return False
    # A to-do list says "pending" only because it was told to.
    echoes_arguments = role == "other" and phrases.sounds_pending(call.arguments.text[:5000])
    return not echoes_arguments


def _is_job_over(result: ParsedResult, tail: str) -> bool:
    if result.parsed.role == "other":
        return phrases.says_job_is_over(result.parsed.call.output[:500])
    ran_well = result.parsed.role == "run" and not result.failed
    return ran_well and phrases.is_final_state(tail)


def _terminal_swallowed(parsed: ParsedCall, tail: str) -> bool:
    """The command was typed into a pager, or into an unfinished line."""
    has_status = parsed.call.exit_code is not None or parsed.call.is_error is not None
    if has_status or not parsed.line:
        return False
    return phrases.swallows_input(tail, parsed.line)


def _terminal_stayed_busy(parsed: ParsedCall) -> bool:
    call = parsed.call
    if call.ending != "running":
        return False
    return call.says_terminal_is_busy or parsed.is_interrupt


def _is_routine(parsed: ParsedCall) -> bool:
    """Such a command says the same whenever all is well."""
    command, call = parsed.command, parsed.call
    if command is None:
        return False
    is_stopped_server = call.exit_code == INTERRUPTED and is_meant_to_last(command, call.output)
    return command.routine or is_stopped_server or is_smoke_test(command, call.output)


def _of_wording(result: ParsedResult, tail: str) -> Iterator[Trait]:
    parsed = result.parsed
    if result.failed or parsed.call.ending != "finished":
        return
    if parsed.role == "edit" and phrases.sounds_wrong(parsed.call.output[:500]):
        yield "sounds_wrong"
    if parsed.role != "run":
        return
    after_pass = result.lines_after_pass
    if after_pass is not None:
        yield "sounds_wrong" if phrases.sounds_wrong("\n".join(after_pass)) else "sounds_right"
        return
    if phrases.sounds_wrong(tail):
        yield "sounds_wrong"
    elif _is_routine(parsed) or phrases.sounds_right(tail[-300:]):
        yield "sounds_right"
