"""One conversation of a framework's agent: it feeds a monitor, and keeps verdicts until a request can carry them."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from typing import NamedTuple

from msgspec.structs import replace

from loopwarden.adapters.results import IsFailure, finished
from loopwarden.decoding.fields import Record
from loopwarden.decoding.prompts import prompt_from
from loopwarden.decoding.tools import describe
from loopwarden.engine.cases import Case
from loopwarden.engine.events import Event, Message, ToolCall
from loopwarden.engine.ladder import Verdict
from loopwarden.monitor import Monitor


@contextmanager
def failing_open(what: str = "An adapter") -> Iterator[None]:
    try:
        yield
    except Exception:
        logging.getLogger("loopwarden").exception("%s failed, and the agent goes on", what)


class Due(NamedTuple):
    """What holds for the next request to the model."""

    note: str = ""  # nudges or a hint, to add to it
    stop: Verdict = Verdict()  # true if it is not to be made


class Conversation:
    """Any thread may call any method."""

    def __init__(self, monitor: Monitor, is_failure: IsFailure | None) -> None:
        self.monitor = monitor
        self._is_failure = is_failure
        self._lock = Lock()
        self._replies = 0
        self._unanswered: dict[str, ToolCall] = {}  # by id
        self._raised: dict[str, str] = {}  # the exception's class, by id
        self._rulings: dict[str, Verdict] = {}  # on the latest reply's calls, by tool and arguments
        self._undelivered: list[Verdict] = []

    @property
    def cases(self) -> list[Case]:
        with self._lock:
            return self.monitor.cases

    def see_prompt(self, text: str) -> None:
        prompt = prompt_from(text)
        if prompt is None:
            return
        with self._lock:
            self._end_batch()
            self._undelivered = [verdict for verdict in self._undelivered if verdict.action != "stop"]
            self._observe(prompt)

    def see_reply(self, text: str) -> None:
        """The model has answered. The calls that follow are one batch."""
        with self._lock:
            self._replies += 1
            if text.strip():
                self._observe(Message(text))

    def expect(self, id: str, tool: str, arguments: Record) -> None:
        """Await the result of a call that may never come to `refusal_of`."""
        with self._lock:
            self._unanswered[id] = self._call(tool, arguments)

    def refusal_of(self, id: str, tool: str, arguments: Record) -> str:
        """What the model gets in place of this call's result, or "" if the call may be made."""
        key = json.dumps([tool, arguments], sort_keys=True, default=repr)
        with self._lock:
            call = self._call(tool, arguments)
            # Each refusal is a step towards a stop, and the same call twice in one reply is one attempt.
            if key not in self._rulings:
                self._rulings[key] = self.monitor.before(call)
            verdict = self._rulings[key]
            if not verdict:
                self._unanswered[id] = call
                return ""
            self._unanswered.pop(id, None)
            self._keep(verdict)
            self._observe(replace(call, ending="blocked"))
            return verdict.refusal

    def awaits(self, id: str) -> bool:
        with self._lock:
            return id in self._unanswered

    def see_result(self, id: str, text: str, result: object, *, is_error: bool) -> None:
        """`text` is what the model reads, and `result` is for the application. `is_error` is the framework's word."""
        with self._lock:
            call = self._unanswered.pop(id, None)
        if call is None:
            return
        call = finished(call, text, has_failed=is_error or self._ask_application(call.tool, result))
        with self._lock:
            self._observe(call)

    def see_exception(self, id: str, error: Exception) -> None:
        """It counts only if no result follows: a handler further out may retry the call, or word the error.

        Its message is left out, since a nudge would quote what the application never let the model see.
        """
        with self._lock:
            self._raised[id] = type(error).__name__

    def take_due(self) -> Due:
        """Call before each request to the model, once the results are in."""
        with self._lock:
            self._end_batch()
            verdicts = self._take_verdicts()
            for verdict in verdicts:
                if verdict.action == "stop":
                    return Due(stop=verdict)
            hint = self.monitor.take_hint()
            return Due("\n\n".join(verdict.message for verdict in verdicts) or hint)

    def _call(self, tool: str, arguments: Record) -> ToolCall:
        return replace(describe(tool, arguments), batch=str(self._replies))

    def _ask_application(self, tool: str, result: object) -> bool | None:
        if self._is_failure is None:
            return None
        with failing_open("is_failure"):
            answer = self._is_failure(tool, result)
            if answer is not None:
                return bool(answer)
        return None

    def _end_batch(self) -> None:
        unanswered, self._unanswered = self._unanswered, {}
        raised, self._raised = self._raised, {}
        self._rulings.clear()
        for id, call in unanswered.items():
            if id in raised:
                self._observe(replace(call, output=raised[id], is_error=True))

    def _observe(self, event: Event) -> None:
        self._keep(self.monitor.observe(event))

    def _keep(self, verdict: Verdict) -> None:
        if verdict.action == "notify":
            logging.getLogger("loopwarden").warning("%s", verdict.message)
        elif verdict.action in ("nudge", "stop"):
            self._undelivered.append(verdict)

    def _take_verdicts(self) -> list[Verdict]:
        """A case may have closed since its verdict: by a call of the same batch, a new task or a dismissal."""
        verdicts, self._undelivered = self._undelivered, []
        if not verdicts:
            return []
        still_open = {case.id for case in self.monitor.cases if case.status == "open"}
        return [verdict for verdict in verdicts if verdict.case and verdict.case.id in still_open]
