"""Other agents that load Claude Code's hook settings. They would misread our replies, so their payloads are ignored.

Claude Code often gains new keys, so no one key makes a payload of its own foreign.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from loopwarden.decoding.fields import Record, string
from loopwarden.hosts.claude_code.spec import RUN_VARIABLE
from loopwarden.places import places

_CURSOR_KEYS = {"cursor_version", "conversation_id", "generation_id", "workspace_roots"}
# Claude Code 2.1.358 sends these, and Copilot CLI 1.0.102 none of them.
_CLAUDE_KEYS = {"prompt_id", "permission_mode", "tool_use_id", "tool_calls", "tool_response", "last_assistant_message"}
_UUID = r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"

_RECORDS = "ignored-agents"


def sender_of(payload: Record, environment: Mapping[str, str]) -> str | None:
    """The name of the other agent, or None for Claude Code itself and wherever there is doubt."""
    session = string(payload.get("session_id")) or ""
    transcript = string(payload.get("transcript_path")) or ""
    if session and environment.get(RUN_VARIABLE) == session:
        return None
    # These two name a transcript after its session, as Claude Code does, so they are told apart first.
    if len(_CURSOR_KEYS & payload.keys()) > 1:
        return "Cursor"
    if "/GitHub.copilot-chat/" in transcript:
        return "Copilot in VS Code"
    if transcript.endswith(f"/{session}.jsonl"):
        return None
    if "cursor_version" in payload:
        return "Cursor"
    if _is_from_copilot_cli(payload, session):
        return "Copilot CLI"
    return None


def note_ignored(sender: str, environment: Mapping[str, str]) -> None:
    """Keep one empty file for each sender. A line for each payload would push real problems out of their log."""
    state = places(environment).state
    with suppress(OSError):
        for folder in (state, state / _RECORDS):
            folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        (state / _RECORDS / sender).touch(0o600)


def last_ignored(state_folder: Path) -> dict[str, float]:
    """When a payload of each sender was last ignored."""
    try:
        return {file.name: file.stat().st_mtime for file in sorted((state_folder / _RECORDS).iterdir())}
    except OSError:
        return {}


def _is_from_copilot_cli(payload: Record, session: str) -> bool:
    if "timestamp" not in payload or _CLAUDE_KEYS & payload.keys():
        return False
    has_own_spelling = "sessionId" in payload or "tool_result" in payload
    return has_own_spelling or re.fullmatch(_UUID, session) is not None
