"""mini-swe-agent 2: `watch(agent, monitor)`, then `agent.run(task)` as ever."""

from typing import Any

from msgspec.structs import replace

from loopwarden.decoding.fields import text_of
from loopwarden.engine.events import Message, Prompt, ToolCall
from loopwarden.engine.ladder import Verdict
from loopwarden.monitor import Monitor

STOPPED = "LoopDetected"  # the exit status of a run that was stopped


def watch(agent: Any, monitor: Monitor) -> None:
    """Have the monitor follow this agent. A nudge or a hint comes as a message after the result."""
    environment = agent.env = _Environment(agent.env, monitor)
    execute_actions = agent.execute_actions

    def watched(message: dict[str, Any]) -> list[dict[str, Any]]:
        roles = [each.get("role") for each in agent.messages]
        if roles.count("assistant") == 1:  # a new task
            monitor.observe(Prompt(str(agent.extra_template_vars.get("task", ""))))
        environment.batch += 1
        environment.verdicts = [monitor.observe(Message(text_of(message.get("content")).partition("```")[0]))]
        added: list[dict[str, Any]] = execute_actions(message)
        for verdict in sorted(environment.verdicts, key=lambda verdict: verdict.action == "stop"):
            if verdict.action == "nudge":
                added += agent.add_messages(agent.model.format_message(role="user", content=verdict.message))
            elif verdict.action == "stop":
                extra = {"exit_status": STOPPED, "submission": ""}
                added += agent.add_messages({"role": "exit", "content": verdict.message, "extra": extra})
                break
        hint = monitor.take_hint()
        if hint and not any(environment.verdicts):
            added += agent.add_messages(agent.model.format_message(role="user", content=hint))
        return added

    agent.execute_actions = watched


class _Environment:
    def __init__(self, inner: Any, monitor: Monitor) -> None:
        self.verdicts: list[Verdict] = []
        self.batch = 0
        self._inner = inner
        self._monitor = monitor

    def __getattr__(self, name: str) -> Any:
        return getattr(self._inner, name)

    def execute(self, action: dict[str, Any], *more: Any, **options: Any) -> dict[str, Any]:
        cwd = getattr(self._inner.config, "cwd", None) or None
        call = ToolCall("bash", "shell", command=str(action.get("command", "")), cwd=cwd, batch=str(self.batch))
        if verdict := self._monitor.before(call):
            self.verdicts += [verdict, self._monitor.observe(replace(call, ending="blocked"))]
            return {"output": "", "returncode": -1, "exception_info": verdict.refusal}
        result: dict[str, Any] = self._inner.execute(action, *more, **options)
        trouble = str(result.get("exception_info") or "")
        call = replace(call, output=f"{result.get('output') or ''}{trouble}", exit_code=result.get("returncode"))
        if "timed out" in trouble:
            call = replace(call, ending="timeout")
        self.verdicts.append(self._monitor.observe(call))
        return result
