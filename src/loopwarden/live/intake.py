"""Turn what a hook brings into entries: give each call its number, agent and batch, and observe what has ended."""

from msgspec.structs import replace

from loopwarden.decoding.neutral import neutral
from loopwarden.decoding.prompts import prompt_from, rewinding
from loopwarden.engine.diagnoses.nearest_text import FileText, Miss, why_it_missed
from loopwarden.engine.events import MAIN_AGENT, Message, Prompt, ToolCall
from loopwarden.engine.observing.parsed import ParsedCall, ParsedResult
from loopwarden.gates import calls as gates
from loopwarden.gates.plain_stamps import plain_stamp
from loopwarden.gates.roots import Roots
from loopwarden.hosts import host_named
from loopwarden.live.hook import Hook
from loopwarden.live.journal.entries import BatchEnded, Began, Ended, Halted, Named
from loopwarden.live.journal.runs import OpenRun
from loopwarden.live.workspace import texts_in_workspace
from loopwarden.redact import name_excerpt

_MAX_BATCH = 12  # calls; after more, the hook that ends batches is taken to be missing
_TOGETHER = 2.0  # seconds within which calls that overlap were made in one reply
_LOOK_BACK = 3  # calls among which a lost result is looked for


class Intake:
    def __init__(self, hook: Hook, run: OpenRun, roots: Roots) -> None:
        self._host = hook.host
        self._event = hook.event
        self._now = hook.time
        self._channel = hook.channel
        self._run = run
        self._calls = run.state.calls
        self._roots = roots
        self._last_heard = run.state.updated or hook.time
        self._folder = hook.folder
        self.agent = self._agent_at_work()
        self.misses: dict[int, Miss] = {}  # by call; they hold a file's lines, and last only as long as this hook

    def take_event(self) -> None:
        """Take in everything but the call that is about to be made, which `begin` is for."""
        event = self._event
        if not event.delegates:
            self._note_type_of(event.agent)
        if event.kind in ("before", "turn_end"):
            self._finish_refused_calls()
            self._finish_lost_edits()
        if event.kind in ("prompt", "before", "turn_end"):
            self._roots.follow_the_person()
        for call in event.results:
            self.finish(call)
        match event.kind:
            case "prompt" if event.rewinds:
                self._observe(rewinding(self._now))
            case "prompt":
                self._take_prompt()
            case "turn_end" if event.text.strip():
                self._observe(Message(event.text, event.agent, self._now))
            case "batch":
                self._run.add(BatchEnded(event.agent, self._now))
            case "end":
                if event.halt:
                    self._run.add(Halted(event.halt, self._now))
                self._run.add(Ended(self._now))

    def begin(self, parsed: ParsedCall) -> Began:
        began = Began(
            number=self._calls.next_number,
            id=parsed.call.id,
            agent=self.agent,
            call_key=parsed.key,
            role=parsed.role,
            cwd=parsed.call.cwd,
            batch=self._batch(),
            time=self._now,
            delegates=self._event.delegates,
            channel=self._channel,
        )
        self._run.add(began)
        if began.delegates:
            self._note_type_of(_subagent_of(began))
        return began

    def finish(self, call: ToolCall) -> None:
        if call.id in self._calls.finished_ids and not self._namesake_of(call):
            return
        self._take_result(call, *self._with_its_beginning(call))

    def _take_result(self, call: ToolCall, parsed: ParsedCall, began: Began | None) -> None:
        if began is None:
            number, agent, batch = self._calls.next_number, self.agent, self._marked_batch()
        else:
            number, agent, batch = began.number, began.agent, began.batch
        if self._event.kind == "after":
            self.agent = agent
        parsed.set_position(number=number, agent=agent, batch=batch, time=self._now)
        concerns_gates = _may_have_run(call) or plain_stamp(parsed.call) is not None  # which counts even if refused
        if concerns_gates and self._is_unknown_to_gates(began):
            gates.note_call(self._roots, parsed, number, self._last_heard)
        result = ParsedResult(parsed)
        miss = why_it_missed(result, lambda path: self._texts_of(path, parsed))
        if miss:
            self.misses[number] = miss
        self._run.add(self._run.state.session.observe_result(result, miss))
        gates.note_result(self._roots, result, number)

    def _texts_of(self, path: str, parsed: ParsedCall) -> list[FileText]:
        return texts_in_workspace(path, self._folder / (parsed.folder or ""), self._folder)

    def _note_type_of(self, agent: str) -> None:
        agent_type = self._event.agent_type
        if agent_type and agent != MAIN_AGENT and agent not in self._run.state.agent_types:
            self._run.add(Named(agent, name_excerpt(agent_type)))

    def _with_its_beginning(self, call: ToolCall) -> tuple[ParsedCall, Began | None]:
        """Parse a finished call, and find the entry with which it began: by its id or, without one, by its key."""
        if call.id:
            with_id = self._calls.pending_with_id(call.id)
            began = (self._namesake_of(call) if len(with_id) > 1 else None) or next(iter(with_id), None)
            return _parse(self._where_it_started(call, began)), began
        parsed = _parse(call)
        began = self._calls.pending_with_key(parsed.key, self.agent)
        started = self._where_it_started(call, began)
        if started.cwd != call.cwd:
            parsed = _parse(started)
        return parsed, began

    def _namesake_of(self, call: ToolCall) -> Began | None:
        """Which of the calls that share an id this is, by its key."""
        with_id = self._calls.pending_with_id(call.id)
        return next((began for began in with_id if began.call_key == _parse(replace(call, cwd=began.cwd)).key), None)

    def _where_it_started(self, call: ToolCall, began: Began | None) -> ToolCall:
        """The folder that counts is the one that the command started in, and some hosts name the one it ended in."""
        if began is None or self._event.knows_folder:
            return call
        return replace(call, cwd=began.cwd)

    def _is_unknown_to_gates(self, began: Began | None) -> bool:
        """The hook before a call can be lost, or a turn can end while a subagent's call runs."""
        return began is None or began.time < self._run.state.ledger.settled_at

    def _finish_lost_edits(self) -> None:
        """Some hosts run no hook after some edits, whose results are then only in the transcript."""
        latest = [began for began in self._calls.pending.values() if began.number > self._calls.count - _LOOK_BACK]
        edits = [began for began in latest if began.role == "edit" and began.agent == self.agent]
        if not edits:
            return
        latest_first = host_named(self._host).recent_results(self._event)[::-1]
        for began in edits:
            if found := _result_of(began, latest_first):
                self.finish(replace(found, id=began.id))

    def _finish_refused_calls(self) -> None:
        recent_refusals = host_named(self._host).hooks.recent_refusals
        if recent_refusals is None:
            return
        pending = [began for began in self._calls.pending.values() if began.agent == self.agent]
        if not pending:
            return
        for call in recent_refusals(self._event):
            parsed = _parse(replace(call, id=None))
            alike = (began for began in pending if began.call_key == parsed.key and began.time <= (call.time or 0))
            if began := next(alike, None):
                pending.remove(began)
                self._take_result(call, parsed, began)

    def _take_prompt(self) -> None:
        text, agent, is_automatic = self._event.text, self._event.agent, self._event.is_automatic
        if prompt := prompt_from(text, agent, self._now, is_automatic):
            self._observe(prompt)
            return
        # Both are the person's: we send no prompt to an agent that is stopped, and one without words is a picture.
        if self._run.state.stop or not text.strip():
            self._observe(Prompt(text, agent, automatic=is_automatic or agent != MAIN_AGENT, time=self._now))

    def _observe(self, event: Prompt | Message) -> None:
        self._run.add(self._run.state.session.observe(event))

    def _batch(self) -> str:
        if self._event.calls_before is not None:
            return f"call {self._calls.next_number - self._event.calls_before}"
        return self._marked_batch() or self._overlapping_batch() or f"call {self._calls.next_number}"

    def _marked_batch(self) -> str | None:
        """Return the batch that is open, where the host says when each ends."""
        if not (self._event.marks_batches or self._calls.marks_batches):
            return None
        size = self._calls.batch_sizes[self.agent]
        if self._event.kind == "before":
            size += 1  # the call that is about to begin
        if 0 < size <= _MAX_BATCH:
            return f"batch {self._calls.batches[self.agent]}"
        return None

    def _overlapping_batch(self) -> str | None:
        """Return the batch of the agent's call that has only just begun, and has no result yet."""
        latest = self._calls.latest_began
        if latest is None or latest.agent != self.agent:
            return None
        if self._now - latest.time < _TOGETHER:
            return latest.batch
        return None

    def _agent_at_work(self) -> str:
        """Where a host names no agents, all that happens during a delegating call is the subagent's."""
        if self._event.kind in ("before", "after") and not self._event.delegates:
            for began in reversed(self._calls.pending.values()):
                if began.delegates:
                    return _subagent_of(began)
        return self._event.agent


def _subagent_of(began: Began) -> str:
    return f"subagent-{began.number}"


def _parse(call: ToolCall) -> ParsedCall:
    return ParsedCall(neutral(call))


def _may_have_run(call: ToolCall) -> bool:
    if call.ending == "finished":
        was_invalid = call.is_error and call.exit_code is None
        return not was_invalid
    return call.ending not in ("refused", "blocked")


def _result_of(began: Began, recent: list[ToolCall]) -> ToolCall | None:
    """An edit that failed may be on record under another id."""
    for call in recent:
        if call.id == began.id:
            return call
    for call in recent:
        if call.is_error and _parse(call).key == began.call_key:
            return call
    return None
