"""The payloads and replies of Gemini CLI's hooks, as of 0.61. Its payloads name no call and no agent."""

import os

from loopwarden.decoding.fields import Record, mapping, string, text_of
from loopwarden.decoding.results import completed
from loopwarden.hosts.command_hooks import call_from, event_of, stop_the_turn, to_the_model, to_the_person
from loopwarden.hosts.gemini_cli.spec import HOME
from loopwarden.hosts.hook_event import HookEvent, Kind, Reply
from loopwarden.hosts.spec import Environment, Hooks

EVENTS: dict[str, Kind] = {
    "SessionStart": "start",
    "BeforeAgent": "prompt",
    "BeforeTool": "before",
    "AfterTool": "after",
    "AfterAgent": "turn_end",
    "SessionEnd": "end",
}
_UNUSED = ("PreCompress", "BeforeModel", "AfterModel", "BeforeToolSelection", "Notification")
_EMPTY_ANSWER = "[no response text]"  # in Gemini CLI's words


def decode(payload: Record, environment: Environment) -> HookEvent | None:
    event = event_of(payload, EVENTS, _UNUSED)
    if event is None:
        return None
    if event.transcript:  # under `run --guard` its path leads through a folder that goes when the job ends
        event.transcript = os.path.realpath(event.transcript.replace("\0", ""))
    event.text = text_of(payload.get("prompt" if event.kind == "prompt" else "prompt_response"))
    if event.kind == "turn_end" and not event.text.strip():  # which must not look like a turn that was cut off
        event.text = _EMPTY_ANSWER
    event.takes_context = event.kind in ("prompt", "after")
    call = call_from(payload, event.cwd)
    event.delegates = call.tool == "invoke_agent"
    if event.delegates:
        event.agent_type = string(call.input.get("agent_name"))
    if event.kind == "before":
        event.call = call
        event.own_folders = (str(HOME.path(environment).resolve() / "tmp"),)
    elif event.kind == "after":
        response = mapping(payload, "tool_response")
        text = text_of(mapping(response, "error").get("message") or response.get("llmContent"))
        event.results = [completed(call, text, is_error=bool(response.get("error")))]
        if isinstance(response.get("returnDisplay"), list):  # a grid of cells, which only its screen has
            event.is_attended = True
    return event


def encode(event: HookEvent, reply: Reply) -> Record:
    return to_the_person(reply.notice) | _to_the_model(event, reply) | stop_the_turn(reply.stop)


def _to_the_model(event: HookEvent, reply: Reply) -> Record:
    if reason := reply.deny or reply.hold:
        return {"decision": "deny", "reason": reason}
    if reply.is_approval and reply.receipt:
        # No reply approves a call, and no hook follows one that a policy denies. So we answer in the command's place.
        return {"decision": "deny", "reason": reply.receipt}
    failed = [call for call in event.results if call.is_error]
    if reply.context and failed:
        # The model gets no context beside a tool's own error, so the error is replaced by itself and the context.
        return {"decision": "deny", "reason": f"{failed[0].output}\n\n{reply.context}"}
    return to_the_model(event, reply)


HOOKS = Hooks(decode, encode)
