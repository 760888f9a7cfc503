"""ATIF, the trajectory format of Harbor, as written for many agents."""

import re
from collections.abc import Iterator
from itertools import count as numbers

from loopwarden.decoding import code_mode
from loopwarden.decoding.fields import (
    Record,
    amount,
    arguments_of,
    count,
    embedded_object,
    identifier,
    integer,
    mapping,
    mappings,
    moment,
    string,
    text_of,
)
from loopwarden.decoding.recording import Recording, Spend, StartRun
from loopwarden.decoding.source import Source
from loopwarden.decoding.tools import describe
from loopwarden.engine.events import MAIN_AGENT, ToolCall
from loopwarden.transcripts import screen, swe_agent

_FILLER = re.compile(r"Executed \S+( \S+)?\Z|\(no assistant text\)|\(tool use\)|\[tool call\]")
_CODE_IN_MESSAGE = re.compile(r"` executed with exit code (-?\d{1,10})\.\s*\Z")
_FAILURE_MARK = "[error] tool reported failure"
_COPIES = re.compile(r"(?:\n|\A)\[(?:stdout\]\n|stderr\]\n|metadata\] \{|error\] tool reported)")


def recognises(record: Record) -> bool:
    return isinstance(record.get("steps"), list) and ("schema_version" in record or "agent" in record)


def read(records: Iterator[Record], start: StartRun, source: Source) -> None:
    run = start()
    subagents = numbers(1)
    for index, top in enumerate(filter(recognises, records)):
        run.id = run.id or identifier(top.get("session_id"))
        run.project = run.project or string(top.get("project_path"))
        for trajectory in (top, *mappings(top.get("subagent_trajectories"))):
            main = index == 0 and trajectory is top
            _Reader(run, MAIN_AGENT if main else f"subagent-{next(subagents)}", mapping(trajectory, "agent")).read(
                mappings(trajectory.get("steps"))
            )


class _Reader:
    def __init__(self, run: Recording, agent: str, about: Record) -> None:
        self._run = run
        self._agent = agent
        self._model = string(about.get("model_name"))
        self._cwd = string(mapping(about, "extra").get("cwd"))
        # (the file's id, ours, the call): the file's may be missing, or a counter that starts again
        self._unanswered: list[tuple[str | None, str, ToolCall]] = []

    def read(self, steps: list[Record]) -> None:
        for step in steps:
            if not step.get("is_copied_context"):
                self._add(step)

    def _add(self, step: Record) -> None:
        time, text, extra = moment(step.get("timestamp")), text_of(step.get("message")), mapping(step, "extra")
        agent = (string(extra.get("agent_id")) or "subagent") if extra.get("is_sidechain") else self._agent
        calls, results = mappings(step.get("tool_calls")), mappings(mapping(step, "observation").get("results"))
        if step.get("source") == "agent" and not calls:
            calls = _calls_in_prose(text)
        elif step.get("source") == "user" and self._types_keys() and not results:
            results = [{"content": text}]
        ids = [identifier(call.get("tool_call_id")) for call in calls]
        retold = (
            bool(calls and results) and None not in ids and ids == [id for id, _, _ in self._unanswered[-len(ids) :]]
        )
        only_answers = retold or (not calls and (results or "tool_call_id" in extra))
        if not only_answers:
            self._settle_silent_calls()
        if metrics := mapping(step, "metrics"):
            self._run.spend(self._spend(step, metrics, agent))
        if step.get("source") == "user" and not only_answers:
            self._run.prompt(text, time, agent)
        elif step.get("source") == "agent" and not only_answers and not _FILLER.match(text):
            self._run.message(text, time, agent)
        batch = str(self._run.calls)
        for id, call in zip(ids, [] if retold else calls, strict=False):
            described = _describe(call, string(extra.get("cwd")) or self._cwd)
            self._unanswered.append((id, str(self._run.calls), described))
            self._run.call(described, str(self._run.calls), time, agent, batch)
        if len(results) == 1 and self._types_keys():
            self._share_screen(text_of(results[0].get("content")), time)
        else:
            for result in results or ([{"content": text}] if only_answers else []):
                self._answer(result, extra, text, time)

    def _types_keys(self) -> bool:
        return any("keystrokes" in call.input for _, _, call in self._unanswered)

    def _settle_silent_calls(self) -> None:
        """Some converters leave out the result of a command that printed nothing."""
        for _, own_id, call in self._unanswered:
            self._run.result(own_id, "", cancelled=call.kind == "other")
        self._unanswered.clear()

    def _share_screen(self, content: str, time: float | None) -> None:
        shares = screen.share_out(content, [call.command for _, _, call in self._unanswered])
        for (_, own_id, _), (output, finished) in zip(self._unanswered, shares, strict=True):
            self._run.result(own_id, output, time, exit_code=None if finished else -1)
        self._unanswered.clear()

    def _answer(self, result: Record, step_extra: Record, message: str, time: float | None) -> None:
        extra = step_extra | mapping(result, "extra")
        id = identifier(result.get("source_call_id")) or identifier(extra.get("tool_call_id"))
        waiting = next((entry for entry in self._unanswered if id in (None, entry[0])), None)
        if waiting is None:
            return
        self._unanswered.remove(waiting)
        text = code_mode.flattened(text_of(result.get("content")))
        failed = text.rstrip().endswith(_FAILURE_MARK) or mapping(result, "extra").get("error") or extra.get("is_error")
        if copy := _COPIES.search(text):
            text = text[: copy.start()]
        told = _CODE_IN_MESSAGE.search(message[-100:])
        code = int(told[1]) if told else integer(extra.get("exec_exit_code", extra.get("exit_code")))
        code = None if code == 0 and extra.get("exec_status") == "failed" else code  # killed by a signal
        is_error = True if failed else False if copy else None
        self._run.result(waiting[1], text, time, exit_code=code, is_error=is_error)

    def _spend(self, step: Record, metrics: Record, agent: str) -> Spend:
        return Spend(
            string(step.get("model_name")) or self._model,
            count(metrics.get("prompt_tokens")),
            count(metrics.get("completion_tokens")),
            count(metrics.get("cached_tokens")),
            dollars=amount(metrics.get("cost_usd")) or None,
            agent=agent,
        )


def _calls_in_prose(text: str) -> list[Record]:
    """Terminus can be set to record the model's raw reply, which holds its commands as JSON."""
    reply = embedded_object(text[text.find("{") : text.rfind("}") + 1]) if '"keystrokes"' in text else {}
    return [{"function_name": "bash_command", "arguments": keys} for keys in mappings(reply.get("commands"))]


def _describe(call: Record, cwd: str | None) -> ToolCall:
    name, arguments = string(call.get("function_name")) or "unknown", arguments_of(call.get("arguments"))
    if action := text_of(arguments.get("raw_action")).strip():
        return swe_agent.call_of(action, {})
    if name == "exec" and (script := string(arguments.get("input"))):
        return code_mode.call_in(script, cwd)
    return describe(name, arguments, cwd)
