"""OpenCode, as of 1.18, through the plugin in `assets/opencode`. A payload is the arguments of one of its hooks."""

import json
from collections.abc import Mapping
from pathlib import Path

from msgspec.structs import replace

from loopwarden.decoding.fields import Record, integer, mapping, string, text_of
from loopwarden.decoding.results import completed
from loopwarden.engine.events import ToolCall
from loopwarden.hosts.hook_event import HookEvent, Kind, PayloadError, Reply, call_from, event_of
from loopwarden.hosts.install_plan import InstallPlan, client_words
from loopwarden.places import ASSETS, home_folder
from loopwarden.redact import masked_id
from loopwarden.transcripts.opencode import typed_text

PROGRAM = "opencode"

_KINDS: dict[str, Kind | None] = {
    "event:session.created": "start",
    "chat.message": "prompt",
    "tool.execute.before": "before",
    "tool.execute.after": "after",
    "event:message.part.updated": "after",
    "event:session.idle": "turn_end",
}


def decode(payload: Record, environment: Mapping[str, str]) -> HookEvent | None:
    given, output = mapping(payload, "input"), mapping(payload, "output")
    properties = mapping(payload, "event", "properties")
    session = string(given.get("sessionID") or properties.get("sessionID"))
    parent = string(payload.get("parent"))  # the session at the top, for a subagent's
    ids = {"session_id": parent or session, "agent_id": parent and session}
    if not (moment := event_of(payload | ids, _KINDS)) or (parent and moment.kind == "turn_end"):
        return None
    moment.text = typed_text(output.get("parts")) or text_of(payload.get("message"))
    moment.takes_context = moment.kind in ("prompt", "after")
    if moment.kind == "before":
        moment.call = _call(given, output.get("args"), moment.cwd)
    elif part := mapping(properties, "part"):  # a call that fails skips `tool.execute.after`
        state = mapping(part, "state")
        if part.get("type") == "tool" and "status" not in state:
            raise PayloadError("its tool call had no status")
        if state.get("status") != "error":
            return None
        call = _call(part, state.get("input"), moment.cwd)
        moment.results = [completed(call, text_of(state.get("error")), is_error=True)]
    elif moment.kind == "after":
        call, code = _call(given, given.get("args"), moment.cwd), integer(mapping(output, "metadata").get("exit"))
        moment.results = [completed(call, text_of(output.get("output")), exit_code=code, is_error=False)]
    return moment


def recent_results(moment: HookEvent) -> list[ToolCall]:
    return []


def encode(moment: HookEvent, reply: Reply) -> Record:
    fields = {"context": reply.context, "deny": reply.deny, "stop": reply.stop, "hold": reply.hold}
    return {name: text for name, text in (fields | {"notice": reply.notice}).items() if text}


def wiring(project: Path | None, environment: Mapping[str, str]) -> InstallPlan:
    own = Path(environment.get("XDG_CONFIG_HOME") or home_folder(environment) / ".config") / "opencode"
    source = (ASSETS / "opencode" / "loopwarden.js").read_text("utf-8")
    return InstallPlan(
        files={
            (project / ".opencode" if project else own) / "plugins" / "loopwarden.js": source.replace(
                '["loopwarden"]', json.dumps(client_words())
            )
        },
        advice="Sessions that start from now on are watched. `opencode run` exits before a red check can hold it.",
    )


def _call(about: Record, arguments: object, cwd: str | None) -> ToolCall:
    call = call_from({"tool_name": about.get("tool"), "tool_input": arguments}, cwd)
    return replace(call, id=masked_id(f"{about.get('sessionID')}/{about['callID']}") if about.get("callID") else None)
