"""Look up in Copilot CLI's transcript what its hooks leave out. It writes that file only after a moment of quiet."""

import os
import time
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from loopwarden.bounded import BoundedDict
from loopwarden.decoding.fields import mapping, text_of
from loopwarden.decoding.recording import Recording
from loopwarden.decoding.tails import last_lines, record_in
from loopwarden.engine.events import Event, ToolCall
from loopwarden.hosts.copilot_cli.spec import HOME, HOST, SESSIONS, TRANSCRIPT
from loopwarden.hosts.copilot_cli.transcripts import Reader
from loopwarden.hosts.hook_event import HookEvent
from loopwarden.hosts.spec import Environment
from loopwarden.redact import masked_id

_REACH = 2**19  # bytes
_REACH_FOR_REFUSALS = 2**17
_LOOKS = 15
_BETWEEN_LOOKS = 0.02  # seconds
_LATEST_RUNS = 16  # among which a subagent's is looked for
_runs_above: BoundedDict[str, str] = BoundedDict(200)


def sessions_folder(environment: Environment) -> Path:
    return HOME.path(environment) / SESSIONS


def last_message(transcript: str | None, hook_time: object) -> str:
    """The main agent's. The transcript is up to date once it tells of the hook that asks."""
    if not (transcript and os.path.isdir(Path(transcript).parent)):  # noqa: PTH112 - `Path.is_dir` can raise
        return ""
    own_time = str(hook_time).encode()
    for _ in range(_LOOKS):
        lines = last_lines(transcript, _REACH)
        if any(own_time in line and b'"agentStop"' in line for line in lines):
            break
        time.sleep(_BETWEEN_LOOKS)
    records = (record_in(line) for line in reversed(lines) if b'"assistant.message"' in line)
    messages = (record for record in records if record.get("type") == "assistant.message" and "agentId" not in record)
    return text_of(mapping(next(messages, None), "data").get("content"))


def joined_to_its_command(poll: ToolCall, text: str, transcript: str | None) -> ToolCall:
    """The poll that sees a command exit stands for that command, as in a scan."""
    events: list[Event] = []
    run = _read(last_lines(transcript, _REACH), poll.cwd, events)
    run.call(poll, "poll")
    run.result("poll", text, is_error=False)
    joined = events[-1]
    assert isinstance(joined, ToolCall)
    return replace(joined, id=poll.id, number=None)


def recent_refusals(event: HookEvent) -> list[ToolCall]:
    """No hook follows a call that lacks permission. This does not wait: what is not on record yet, the next finds."""
    lines = last_lines(event.transcript, _REACH_FOR_REFUSALS)
    if not any(b'"success":false' in line for line in lines):
        return []
    events: list[Event] = []
    _read(lines, event.cwd, events)
    calls = [each for each in events if isinstance(each, ToolCall)]
    return [call for call in calls if call.ending == "refused" and masked_id(call.agent) == event.agent]


def _read(lines: list[bytes], cwd: str | None, events: list[Event]) -> Recording:
    run = Recording(HOST.name, events.append)
    reader = Reader(run, cwd)
    for line in lines:
        if not line.startswith(b'{"type":"hook.'):
            reader.add(record_in(line))
    return run


def run_above(parent: str, environment: Environment) -> str:
    """A payload names only the agent next above. Where that is a subagent too, a run's transcript has its id."""
    sessions = sessions_folder(environment)
    if os.path.isdir(sessions / parent):  # noqa: PTH112
        return parent
    if parent not in _runs_above:
        run = _run_that_names(parent, sessions)
        if run is None and os.path.isdir(sessions):  # noqa: PTH112
            time.sleep(HOST.transcript_lag)
            run = _run_that_names(parent, sessions)
        _runs_above[parent] = run or parent
    return _runs_above[parent]


def _run_that_names(agent: str, sessions: Path) -> str | None:
    with suppress(OSError, UnicodeError):
        transcripts = sorted(sessions.glob(f"*/{TRANSCRIPT}"), key=os.path.getmtime, reverse=True)
        for transcript in transcripts[:_LATEST_RUNS]:
            lines = last_lines(str(transcript), _REACH)
            if any(agent.encode() in line and record_in(line).get("agentId") == agent for line in lines):
                return transcript.parent.name
    return None
