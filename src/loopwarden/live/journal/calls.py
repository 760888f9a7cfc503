"""The calls of a live run: their numbers, which of them still run, and the batches that they come in."""

from collections import Counter
from typing import NamedTuple

from loopwarden.bounded import BoundedDict
from loopwarden.engine.observations import SeenCall
from loopwarden.live.journal.entries import Began
from loopwarden.scan.results import outcome_mark

_MAX_KEPT = 500
_MAX_OUTCOMES = 20_000
_NO_OUTCOME = b"."


class Finished(NamedTuple):
    call_key: str  # as it was announced
    channel: str
    time: float


class CallLog:
    def __init__(self, count: int = 0, outcomes: str = "") -> None:
        self.count = count
        self.pending: BoundedDict[int, Began] = BoundedDict(_MAX_KEPT)  # by number
        self.latest_began: Began | None = None  # unless a result has come since
        self.finished_ids: BoundedDict[str, Finished] = BoundedDict(_MAX_KEPT)  # until an id is used again
        self.marks_batches = False  # the host has been heard to end one
        self.batches: Counter[str] = Counter()  # by agent, the calls in batches that have ended
        self.batch_sizes: Counter[str] = Counter()  # by agent, the calls in the batch that is open
        self._final_keys: BoundedDict[str, str] = BoundedDict(_MAX_KEPT)
        self._outcomes = bytearray(outcomes.encode())

    @property
    def next_number(self) -> int:
        return self.count + 1

    @property
    def outcomes(self) -> str:
        """Each call has one mark in this."""
        return self._outcomes.decode()

    def pending_with_id(self, id: str | None) -> list[Began]:
        """The latest first. Some providers give all calls one id, and a missing id matches no call."""
        return [began for began in reversed(self.pending.values()) if began.id == id] if id else []

    def pending_with_key(self, key: str, agent: str) -> Began | None:
        """The latest, and the agent's own before another's. Not every host says whose a result is."""
        alike = [began for began in reversed(self.pending.values()) if began.call_key == key]
        return min(alike, key=lambda began: began.agent != agent, default=None)

    def final_key(self, key: str) -> str:
        """Some hosts tell more of a call afterwards than before, so its result is known by another key."""
        return self._final_keys.get(key, key)

    def begin(self, began: Began) -> None:
        self.count = max(self.count, began.number)
        self.pending[began.number] = self.latest_began = began
        self.finished_ids.pop(began.id or "", None)
        self.batch_sizes[began.agent] += 1

    def finish(self, call: SeenCall) -> None:
        began = self.pending.pop(call.number, None)
        if began and began.call_key != call.call_key:
            self._final_keys[began.call_key] = call.call_key
        if call.id:
            key, channel = (began.call_key, began.channel) if began else (call.call_key, "")
            self.finished_ids[call.id] = Finished(key, channel, call.time or 0)
        self.count = max(self.count, call.number)
        self.latest_began = None
        if call.number <= _MAX_OUTCOMES:
            self._outcomes += _NO_OUTCOME * (call.number - len(self._outcomes))
            self._outcomes[call.number - 1] = ord(outcome_mark(call))

    def end_batch(self, agent: str) -> None:
        self.marks_batches = True
        self._close_batch(agent)

    def interrupt(self, agent: str) -> None:
        """The person has spoken. A batch that they broke off never says that it ended."""
        self.latest_began = None
        without_id = [began.number for began in self.pending.values() if not began.id]
        for number in without_id:  # or it would be given the result of the next call like it
            del self.pending[number]
        self._close_batch(agent)

    def _close_batch(self, agent: str) -> None:
        self.batches[agent] += self.batch_sizes.pop(agent, 0)
