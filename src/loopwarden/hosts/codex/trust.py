"""How Codex remembers which hooks the person has trusted."""

import json
import re
from hashlib import sha256
from pathlib import Path
from typing import Literal

from loopwarden.decoding.fields import Record, mapping
from loopwarden.host_settings.hook_table import Entry

Standing = Literal["trusted", "disabled", "untrusted", "changed"]

_HASHED_KEYS = ("type", "command", "timeout", "async", "statusMessage")
_HASHED_DEFAULTS = {"timeout": 600, "async": False}
_EVENTS_WITHOUT_MATCHER = ("UserPromptSubmit", "Stop")


def standing_of(entry: Entry, matcher: str | None, hook_file: Path, user_config: Record) -> Standing:
    state = mapping(user_config, "hooks", "state", state_key(str(hook_file), entry.event, entry.group, entry.position))
    if state.get("enabled") is False:
        return "disabled"
    if "trusted_hash" not in state:
        return "untrusted"
    if state["trusted_hash"] != trust_hash(entry.event, entry.handler, matcher):
        return "changed"
    return "trusted"


def state_key(hook_file: str, event: str, group: int, position: int) -> str:
    return f"{hook_file}:{_label(event)}:{group}:{position}"


def trust_hash(event: str, handler: Record, matcher: str | None = None) -> str:
    """The hash that Codex stores when the person trusts a hook.

    It covers the event and a group of this one handler, with defaults filled in, as compact JSON with sorted keys.
    See `NormalizedHookIdentity` in codex-rs/hooks and `version_for_toml` in codex-rs/config.
    """
    hashed = {key: handler[key] for key in _HASHED_KEYS if key in handler}
    identity: Record = {"event_name": _label(event), "hooks": [_HASHED_DEFAULTS | hashed]}
    if matcher is not None and event not in _EVENTS_WITHOUT_MATCHER:
        identity["matcher"] = matcher
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{sha256(text.encode()).hexdigest()}"


def _label(event: str) -> str:
    """Codex's own spelling of an event: `pre_tool_use` for `PreToolUse`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", event).lower()
