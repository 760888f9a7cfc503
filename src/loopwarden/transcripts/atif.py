"""ATIF, the trajectory format of Harbor, as written for many agents."""

from collections.abc import Iterator
from itertools import count as numbers
from typing import NamedTuple

from loopwarden.decoding.envelopes import NO_EXIT_YET
from loopwarden.decoding.fields import (
    Record,
    amount,
    arguments_of,
    count,
    embedded_object,
    identifier,
    mapping,
    mappings,
    string,
    text_of,
    time_of,
)
from loopwarden.decoding.format import Format, KnownBy
from loopwarden.decoding.marks import if_random
from loopwarden.decoding.recording import Recording, Spend, StartRun, usable_id
from loopwarden.decoding.source import Source
from loopwarden.decoding.tools import describe, tool_name
from loopwarden.engine.events import MAIN_AGENT, ToolCall
from loopwarden.hosts import readable_hosts
from loopwarden.regexes import regex
from loopwarden.transcripts import atif_results, screen, swe_agent
from loopwarden.transcripts.atif_files import is_trajectory, trajectories_by_agent
from loopwarden.transcripts.chat_usage import cache_writes_in

_FILLER = regex(r"Executed \S+( \S+)?\Z|\(no assistant text\)|\(tool use\)|\[tool call\]")
_WRAPPED_CALLS = [host.transcripts.wrapped_call for host in readable_hosts()]


def read(records: Iterator[Record], start: StartRun, source: Source) -> None:
    """The first trajectory is the main agent's, and every other one a subagent's."""
    run = start()
    for trajectories, agent in zip(trajectories_by_agent(records, source), _agent_names(), strict=False):
        reader = _Reader(run, agent, mapping(trajectories[0], "agent"))
        for trajectory in trajectories:
            run.note_id(identifier(trajectory.get("session_id")))
            run.note_project(string(trajectory.get("project_path")))
            for step in mappings(trajectory.get("steps")):
                reader.add(step)


def _agent_names() -> Iterator[str]:
    yield MAIN_AGENT
    for number in numbers(1):
        yield f"subagent-{number}"


class _Step(NamedTuple):
    source: object  # "user", "agent" or "system"
    agent: str
    text: str
    time: float | None
    extra: Record
    calls: list[Record]
    results: list[Record]


class _Unanswered(NamedTuple):
    id_in_file: str | None  # it may be missing, or a counter that starts again
    own_id: str
    call: ToolCall


class _Reader:
    """Reads the steps of one trajectory."""

    def __init__(self, run: Recording, agent: str, about: Record) -> None:
        self._run = run
        self._agent = agent
        self._model = string(about.get("model_name"))
        self._cwd = string(mapping(about, "extra").get("cwd"))
        self._unanswered: list[_Unanswered] = []

    def add(self, record: Record) -> None:
        if record.get("is_copied_context"):
            return
        step = self._step_in(record)
        if self._only_answers(step):
            self._note_spend(record, step.agent)
            self._take_results(step, step.results or [{"content": step.text}])
            return
        self._settle_silent_calls()
        self._note_spend(record, step.agent)
        self._take_text(step)
        self._take_calls(step)
        self._take_results(step, step.results)

    def _step_in(self, record: Record) -> _Step:
        source, text, extra = record.get("source"), text_of(record.get("message")), mapping(record, "extra")
        calls = mappings(record.get("tool_calls"))
        results = mappings(mapping(record, "observation").get("results"))
        if source == "agent" and not calls:
            calls = _calls_in_prose(text)
        is_screen = source == "user" and self._types_keys()
        if is_screen and not results:
            results = [{"content": text}]
        return _Step(source, self._agent_in(extra), text, time_of(record.get("timestamp")), extra, calls, results)

    def _agent_in(self, extra: Record) -> str:
        if extra.get("is_sidechain"):
            return string(extra.get("agent_id")) or "subagent"
        return self._agent

    def _types_keys(self) -> bool:
        return any("keystrokes" in waiting.call.input for waiting in self._unanswered)

    def _only_answers(self, step: _Step) -> bool:
        """Whether the step brings nothing but the results of earlier calls."""
        if step.calls:
            return bool(step.results) and self._are_told_again(step.calls)
        return bool(step.results) or "tool_call_id" in step.extra

    def _are_told_again(self, calls: list[Record]) -> bool:
        ids = [identifier(call.get("tool_call_id")) for call in calls]
        latest = [waiting.id_in_file for waiting in self._unanswered[-len(ids) :]]
        return None not in ids and ids == latest

    def _settle_silent_calls(self) -> None:
        """Some converters leave out the result of a command that printed nothing."""
        for waiting in self._unanswered:
            self._run.result(waiting.own_id, "", cancelled=waiting.call.kind == "other")
        self._unanswered.clear()

    def _note_spend(self, record: Record, agent: str) -> None:
        metrics = mapping(record, "metrics")
        if not metrics:
            return
        written, for_an_hour = cache_writes_in(metrics | mapping(metrics, "extra"))
        spend = Spend(
            string(record.get("model_name")) or self._model,
            count(metrics.get("prompt_tokens")),
            count(metrics.get("completion_tokens")),
            count(metrics.get("cached_tokens")),
            cache_write=written,
            cache_write_1h=for_an_hour,
            dollars=amount(metrics.get("cost_usd")) or None,
            agent=agent,
            time=time_of(record.get("timestamp")),
        )
        self._run.spend(spend)

    def _take_text(self, step: _Step) -> None:
        if step.source == "user":
            self._run.prompt(step.text, step.time, step.agent)
        elif step.source == "agent" and not _FILLER.match(step.text):
            self._run.message(step.text, step.time, step.agent)

    def _take_calls(self, step: _Step) -> None:
        batch = str(self._run.calls)
        cwd = string(step.extra.get("cwd")) or self._cwd
        for record in step.calls:
            waiting = _Unanswered(identifier(record.get("tool_call_id")), str(self._run.calls), _describe(record, cwd))
            self._unanswered.append(waiting)
            origin = if_random(usable_id(waiting.id_in_file))
            self._run.call(waiting.call, waiting.own_id, step.time, step.agent, batch, origin=origin)

    def _take_results(self, step: _Step, results: list[Record]) -> None:
        if len(step.results) == 1 and self._types_keys():
            self._share_screen(text_of(results[0].get("content")), step.time)
            return
        for result in results:
            self._answer(result, step)

    def _share_screen(self, content: str, time: float | None) -> None:
        shares = screen.share_out(content, [waiting.call.command for waiting in self._unanswered])
        for waiting, share in zip(self._unanswered, shares, strict=True):
            self._run.result(waiting.own_id, share.output, time, exit_code=None if share.finished else NO_EXIT_YET)
        self._unanswered.clear()

    def _answer(self, result: Record, step: _Step) -> None:
        extra = step.extra | mapping(result, "extra")
        id = identifier(result.get("source_call_id")) or identifier(extra.get("tool_call_id"))
        waiting = next((waiting for waiting in self._unanswered if id in (None, waiting.id_in_file)), None)
        if waiting is None:
            return
        self._unanswered.remove(waiting)
        text, is_error = atif_results.text_and_error(result, extra)
        code = atif_results.exit_code(step.text, extra)
        self._run.result(waiting.own_id, text, step.time, exit_code=code, is_error=is_error)


def _calls_in_prose(text: str) -> list[Record]:
    """Terminus can be set to record the model's raw reply, which holds its commands as JSON."""
    if '"keystrokes"' not in text:
        return []
    reply = embedded_object(text[text.find("{") : text.rfind("}") + 1])
    return [{"function_name": "bash_command", "arguments": keys} for keys in mappings(reply.get("commands"))]


def _describe(call: Record, cwd: str | None) -> ToolCall:
    name, arguments = tool_name(call.get("function_name")), arguments_of(call.get("arguments"))
    if action := text_of(arguments.get("raw_action")).strip():
        return swe_agent.call_of(action, {})
    for wrapped_call in _WRAPPED_CALLS:
        if inner := wrapped_call(name, arguments, cwd):
            return inner
    return describe(name, arguments, cwd)


FORMAT = Format("atif", KnownBy.STRUCTURE, is_trajectory, read)
