"""What the modes `block` and `stop` would have done in a run that neither of them watched."""

import pickle
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from loopwarden.engine.cases import Case
from loopwarden.engine.ladder import Verdict
from loopwarden.engine.observations import Intent, Observation, SeenCall, SeenPrompt
from loopwarden.engine.session import Session

StrictMode = Literal["block", "stop"]

_CALLS_TO_FORGET = 1000  # far more than any detector looks back over


class _Step(NamedTuple):
    """The mode has stepped in."""

    at: int
    case: Case


class Rehearsal:
    """The agent is taken to go on as it did. A call that is refused has no result, and a turn that is stopped is over.

    Until a case has gone far enough for a refusal all modes agree, and only then does each get a session of its own.
    Long after the last call that one of them has missed they agree again, and those sessions are dropped.
    """

    def __init__(self, watching: Session) -> None:
        self._watching = watching
        self._replays: list[_Replay] = []
        self._steps: dict[StrictMode, list[_Step]] = {"block": [], "stop": []}

    def see(self, seen: Observation, intent: Callable[[], Intent]) -> None:
        """Call this once the watching session has seen the observation. `intent` is asked only about a call."""
        if self._replays:
            asked = intent() if isinstance(seen, SeenCall) else None
            for replay in self._replays:
                replay.see(seen, asked)
            if all(replay.is_at_rest for replay in self._replays) and not self._watching.casebook.live:
                self._replays.clear()
        elif any(self._watching.escalations()):
            state = pickle.dumps(self._watching)  # much quicker than `deepcopy`
            self._replays = [
                _Replay(pickle.loads(state), mode, seen.agent, steps) for mode, steps in self._steps.items()
            ]

    def first_steps(self, mode: StrictMode, cases: Sequence[Case]) -> dict[int, int]:
        """By a case's id: the first call that `block` refuses, or the one at which `stop` ends the turn."""
        first: dict[int, int] = {}
        for step in self._steps[mode]:
            if twin := _twin_of(step.case, cases):
                first.setdefault(twin.id, step.at)
        return first


class _Replay:
    def __init__(self, session: Session, mode: StrictMode, agent: str, steps: list[_Step]) -> None:
        """It adds to `steps`."""
        self._steps = steps
        self._stepped_into: set[int] = set()  # the ids of cases
        self._session = session
        self._is_stopped = False
        self._latest_call = self._missed_call = session.latest_call
        session.leave_texts_out()  # it is given its observations
        session.configure(session.rules, mode)
        self._note(session.deliver_due(agent))

    @property
    def is_at_rest(self) -> bool:
        return self._latest_call - self._missed_call > _CALLS_TO_FORGET and not self._session.casebook.live

    def see(self, seen: Observation, intent: Intent | None) -> None:
        if isinstance(seen, SeenCall):
            self._latest_call = seen.number
        elif isinstance(seen, SeenPrompt) and not seen.automatic:
            self._is_stopped = False
        if self._is_stopped:
            self._missed_call = self._latest_call
            return
        if intent and (refusal := self._session.deliver_before(intent)):
            self._missed_call = self._latest_call
            self._note(refusal)
            return
        self._session.see(seen)
        self._note(self._session.deliver_due(seen.agent))

    def _note(self, verdict: Verdict) -> None:
        if verdict.case is None:
            return
        self._is_stopped = verdict.action == "stop"
        if verdict.action == self._session.mode and verdict.case.id not in self._stepped_into:
            self._stepped_into.add(verdict.case.id)
            self._steps.append(_Step(self._latest_call, verdict.case))


def _twin_of(replayed: Case, cases: Sequence[Case]) -> Case | None:
    """Once calls have been refused, a replay may number its cases otherwise."""
    calls = set(replayed.all_calls)

    def likeness(case: Case) -> tuple[int, bool]:
        return len(calls.intersection(case.all_calls)), case.id == replayed.id

    twin = max((case for case in cases if case.agent == replayed.agent), key=likeness, default=None)
    return twin if twin and any(likeness(twin)) else None
