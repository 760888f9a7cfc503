"""The Claude Agent SDK: `ClaudeAgentOptions(hooks=hooks(monitor))`."""

import logging
from collections import Counter
from typing import Any, cast

from msgspec.structs import replace

from loopwarden.decoding.prompts import prompt_from
from loopwarden.engine.events import Message, ToolCall
from loopwarden.engine.ladder import Verdict
from loopwarden.hosts.claude_code import hooks as claude_code
from loopwarden.hosts.hook_event import HookEvent, Reply
from loopwarden.monitor import Monitor

try:
    from claude_agent_sdk.types import HookEvent as EventName
    from claude_agent_sdk.types import HookJSONOutput, HookMatcher
except ImportError as error:
    raise ImportError("this adapter needs: pip install 'loopwarden[claude-agent-sdk]'") from error

_EVENTS = ("UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure", "PostToolBatch", "Stop")


def hooks(monitor: Monitor) -> dict[EventName, list[HookMatcher]]:
    """Hooks that feed one conversation to the monitor, and carry out its verdicts and hints."""
    conversation = _Conversation(monitor)
    return {cast(EventName, event): [HookMatcher(hooks=[conversation.hook])] for event in _EVENTS}


class _Conversation:
    def __init__(self, monitor: Monitor) -> None:
        self._monitor = monitor
        self._batches: Counter[str] = Counter()
        self._folders: dict[str | None, str | None] = {}  # where each call began
        self._finished: set[str | None] = set()
        self._due: dict[str, Verdict] = {}  # by agent, until a reply can carry it

    async def hook(self, payload: Any, tool_use_id: str | None, context: Any) -> HookJSONOutput:
        try:
            event = claude_code.decode(dict(payload), {})
            if event is None:
                return {}
            return cast(HookJSONOutput, claude_code.encode(event, self._reply(event)))
        except Exception:
            logging.getLogger("loopwarden").exception("A hook failed, and the agent goes on")
            return {}

    def _reply(self, event: HookEvent) -> Reply:
        if event.call:
            return self._before(replace(event.call, agent=event.agent))
        for verdict in self._take_in(event):
            if verdict.action in ("nudge", "stop"):
                self._due[event.agent] = verdict
        if event.kind not in ("prompt", "batch"):
            return Reply()
        due = self._due.pop(event.agent, Verdict())
        hint = self._monitor.take_hint(event.agent)
        if due.action != "stop":
            return Reply(context=due.message or hint)
        if event.kind == "batch":
            return Reply(stop=due.message)
        return Reply()

    def _take_in(self, event: HookEvent) -> list[Verdict]:
        verdicts = [self._finish(replace(call, agent=event.agent)) for call in event.results]
        if event.kind == "prompt" and (prompt := prompt_from(event.text)):
            verdicts.append(self._monitor.observe(prompt))
        elif event.kind == "turn_end" and event.text:
            verdicts.append(self._monitor.observe(Message(event.text)))
        elif event.kind == "batch":
            self._batches[event.agent] += 1
            self._finished -= {call.id for call in event.results}
        return verdicts

    def _before(self, call: ToolCall) -> Reply:
        self._folders[call.id] = call.cwd
        verdict = self._monitor.before(call)
        if verdict:
            self._finish(replace(call, ending="blocked"))
        if verdict.action == "stop":
            return Reply(deny=verdict.refusal, stop=verdict.message)
        return Reply(deny=verdict.refusal)

    def _finish(self, call: ToolCall) -> Verdict:
        if call.id in self._finished:
            return Verdict()
        self._finished.add(call.id)
        cwd = self._folders.pop(call.id, call.cwd)
        return self._monitor.observe(replace(call, cwd=cwd, batch=str(self._batches[call.agent])))
