"""Take one moment of a run in, and work out the reply."""

from collections.abc import Callable

from msgspec.structs import replace

from loopwarden.decoding.neutral import neutral
from loopwarden.decoding.prompts import prompt_from
from loopwarden.engine import messages
from loopwarden.engine.events import MAIN_AGENT, Ending, Event, Message, Prompt, ToolCall
from loopwarden.engine.ladder import Verdict
from loopwarden.engine.observing.calls import intent_of
from loopwarden.engine.observing.parsed import ParsedCall
from loopwarden.gates import calls
from loopwarden.gates.entries import RefusedEdit
from loopwarden.gates.objections import objection_to
from loopwarden.gates.roots import Roots
from loopwarden.hosts.hook_event import HookEvent, Reply
from loopwarden.live.journal import entries
from loopwarden.live.journal.case_links import landmarks
from loopwarden.live.journal.runs import OpenRun

_MAX_BATCH = 12  # calls; after more, the hook that ends batches is taken to be missing
_TOGETHER = 2.0  # seconds within which calls that overlap were made in one reply


class Responder:
    def __init__(self, run: OpenRun, moment: HookEvent, roots: Roots, now: float) -> None:
        self.reply = Reply()
        self._roots = roots
        self._run, self._state = run, run.state
        self._moment = moment
        self._now = now
        self._agent = self._agent_at_work()
        self._last_heard = run.state.updated

    def catch_up(self, recent_results: Callable[[], list[ToolCall]]) -> None:
        """Finish the edits that had no hook after them. One that failed may be on record under another id."""
        latest = [began for began in self._state.pending.values() if began.number > self._state.calls - 3]
        edits = [began for began in latest if began.role == "edit" and began.agent == self._agent]
        recent = recent_results()[::-1] if edits and self._moment.kind in ("before", "turn_end") else []
        for began in edits:
            alike = (
                call for call in recent if call.is_error and intent_of(ParsedCall(neutral(call))).call_key == began.call
            )
            if found := next((call for call in recent if call.id == began.id), None) or next(alike, None):
                self._finish(replace(found, id=began.id))

    def take_in(self) -> None:
        moment = self._moment
        if moment.kind in ("prompt", "before", "turn_end"):
            self._roots.follow_the_person()
        for call in moment.results:
            self._finish(call)
        if moment.kind == "prompt" and (prompt := self._prompt()):
            self._observe(prompt)
        elif moment.kind == "turn_end" and moment.text.strip():
            self._observe(Message(moment.text, moment.agent, self._now))
        elif moment.kind == "batch":
            self._run.add(entries.BatchEnded(moment.agent, self._now))
        elif moment.kind == "end":
            self._run.add(entries.Ended(self._now))

    def begin(self, call: ToolCall) -> entries.Began | None:
        """None for a call that was seen before."""
        if call.id and (call.id in self._state.finished_ids or self._pending(call)):
            return None
        intent = intent_of(ParsedCall(neutral(call)))
        number, batch = self._state.calls + 1, self._batch()
        began = entries.Began(
            number,
            call.id,
            self._agent,
            intent.call_key,
            intent.role,
            call.cwd,
            batch,
            self._now,
            self._moment.delegates,
        )
        self._run.add(began)
        return began

    def judge(self, call: ToolCall, number: int) -> None:
        """Before a call. Most hosts say no more of one that a hook has denied, so we record its end ourselves."""
        self._climb(call)
        self.guard(call, number)

    def guard(self, call: ToolCall, number: int) -> None:
        """The gates' part in `judge`."""
        ending: Ending = "blocked" if self.reply.deny else "refused"
        parsed = _before_its_result(call)
        if not self.reply.deny and (objection := objection_to(self._roots, parsed, self._moment.own_folders)):
            self.reply.deny = objection.reason
            if objection.refused_path:
                self._run.add(RefusedEdit(objection.refused_path, self._now))
        if self.reply.deny:
            self._finish(replace(call, output=self.reply.deny, is_error=True, ending=ending))
        else:
            calls.note_call(self._roots, parsed, number, self._now)

    def object_to(self, call: ToolCall) -> None:
        """Deny what the gates deny, of a call that is not to be taken in."""
        objection = objection_to(self._roots, _before_its_result(call), self._moment.own_folders)
        if objection and not self.reply.deny:
            self.reply.deny = objection.reason

    def guard_namesake(self, call: ToolCall) -> None:
        """A call with the id of one that is over. Some providers give all calls one id, and the gates must see them."""
        self.object_to(call)
        if not self.reply.deny:
            number_of_no_call = -round(self._now * 1000)
            calls.note_call(self._roots, _before_its_result(call), number_of_no_call, self._now)

    def repeat_verdicts(self) -> None:
        """This very hook was taken in before, by a process whose answer it did not wait for."""
        cases = {case.id: case for case in self._state.session.cases}
        for told in self._state.told:
            if told.time == self._now and told.case in cases:
                verdict = Verdict(told.action, told.message, cases[told.case])
                self._put_in_reply(verdict, is_news=told.action in ("notify", "nudge"))
                if self._moment.call and told.action == "stop":
                    self.reply.deny = verdict.refusal

    def _prompt(self) -> Prompt | None:
        moment = self._moment
        prompt = prompt_from(moment.text, moment.agent, self._now)
        # We send no prompt to an agent that is stopped, and one without words is a picture.
        if prompt is None and (self._state.stop or not moment.text.strip()):
            return Prompt(moment.text, moment.agent, automatic=moment.agent != MAIN_AGENT, time=self._now)
        return prompt

    def _climb(self, call: ToolCall) -> None:
        intent = intent_of(ParsedCall(neutral(call)))
        intent = replace(intent, agent=self._agent, call_key=self._state.aliases.get(intent.call_key, intent.call_key))
        verdict = self._state.session.before(intent)
        if verdict.action == "block":
            self._deliver(verdict)
            verdict = self._state.session.before(intent)
        if verdict.action == "stop":
            self._deliver(verdict)
            self.reply.deny = verdict.refusal

    def advise(self) -> None:
        """The ladder, after whatever was taken in."""
        can_nudge = self._moment.takes_context and not self.reply.deny
        while verdict := self._state.session.due(self._agent, can_nudge=can_nudge):
            if verdict.action == "stop" and self._moment.kind not in ("after", "batch"):
                return
            self._deliver(verdict)
            if verdict.action == "stop":
                return

    def _deliver(self, verdict: Verdict) -> None:
        assert verdict.case
        case = verdict.case
        is_news = verdict.action in ("notify", "nudge") and not self._state.session.has_notified(case.id)
        self._put_in_reply(verdict, is_news=is_news)
        stopped_already = verdict.action == "stop" and self._state.stop and self._state.stop.case == case.id
        if not stopped_already:
            told = entries.Told(verdict.action, case.id, verdict.message, self._state.calls, self._now, landmarks(case))
            self._run.add(told)

    def _put_in_reply(self, verdict: Verdict, *, is_news: bool) -> None:
        assert verdict.case
        reply = self.reply
        if is_news:
            reply.news.append(messages.headline(verdict.case))
        if verdict.action == "nudge":
            reply.context = "\n\n".join(filter(None, (reply.context, verdict.message)))
        elif verdict.action == "block":
            reply.deny = verdict.message
        elif verdict.action == "stop":
            reply.stop = verdict.message

    def _finish(self, call: ToolCall) -> None:
        if call.id in self._state.finished_ids:
            return
        if began := self._pending(call):
            # The folder that counts is the one that the command started in.
            cwd = call.cwd if self._moment.knows_folder else began.cwd
            call = replace(call, number=began.number, batch=began.batch, agent=began.agent, cwd=cwd)
            self._agent = began.agent if self._moment.kind == "after" else self._agent
        else:
            call = replace(call, number=self._state.calls + 1, agent=self._agent, batch=self._marked_batch())
        self._note_if_unannounced(call, began)
        self._observe(replace(call, time=self._now))
        calls.note_result(self._roots, neutral(call))

    def _note_if_unannounced(self, call: ToolCall, began: entries.Began | None) -> None:
        """The hook before a call can be lost, or a turn can end while a subagent's call runs."""
        ledger = self._state.ledger
        was_invalid = call.is_error and call.exit_code is None
        if call.ending in ("refused", "blocked") or (was_invalid and call.ending == "finished"):
            return
        outlasted_turn = began is not None and began.time < ledger.settled_at
        if (began is None or outlasted_turn) and call.number:
            calls.note_call(self._roots, _before_its_result(call), call.number, self._last_heard or self._now)

    def _observe(self, event: Event) -> None:
        self._run.add(self._state.session.observe(neutral(event)))

    def _pending(self, call: ToolCall) -> entries.Began | None:
        waiting = reversed(self._state.pending.values())
        if call.id:
            return next((began for began in waiting if began.id == call.id), None)
        identity = intent_of(ParsedCall(neutral(call))).call_key
        return next((began for began in waiting if began.call == identity), None)

    def _batch(self) -> str:
        latest = self._state.latest_began
        if marked := self._marked_batch():
            return marked
        if latest and latest.batch and latest.agent == self._agent and self._now - latest.time < _TOGETHER:
            return latest.batch
        return f"call {self._state.calls + 1}"

    def _marked_batch(self) -> str | None:
        state = self._state
        marked = self._moment.marks_batches or state.marks_batches
        within = 0 < state.batch_sizes[self._agent] + (self._moment.kind == "before") <= _MAX_BATCH
        return f"batch {state.batches[self._agent]}" if marked and within else None

    def _agent_at_work(self) -> str:
        """Where a host names no agents, all that happens during a delegating call is the subagent's."""
        if self._moment.kind in ("before", "after") and not self._moment.delegates:
            for began in reversed(self._state.pending.values()):
                if began.delegates:
                    return f"subagent-{began.number}"
        return self._moment.agent


def _before_its_result(call: ToolCall) -> ParsedCall:
    return ParsedCall(neutral(replace(call, output="", ending="cancelled")))
