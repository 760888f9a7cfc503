"""Loops in words: `monologue`, `complaint`, and feedback that comes back unchanged."""

from collections.abc import Container, Iterator

from loopwarden.engine.detectors.streak import Circumstances, Report, Status, Streak
from loopwarden.engine.observations import Observation, SeenCall, SeenMessage, SeenPrompt
from loopwarden.engine.rules import Rules

_MAX_KEPT = 50


class Complaints:
    def __init__(self, rules: Rules, circumstances: Circumstances) -> None:
        self._rules = rules
        self._now = circumstances
        self._streak: Streak | None = None
        self._step = 0
        self._wall: str | None = None

    def forget(self, ended: Container[Streak]) -> None:
        if self._streak in ended:
            self._streak = None

    def see(self, seen: Observation) -> Iterator[Report]:
        if not isinstance(seen, SeenPrompt) or seen.automatic:
            return
        complaint = seen.complaint or (
            "(the same error, pasted again)" if seen.error_key and seen.error_key == self._wall else None
        )
        self._wall = seen.error_key
        if complaint is None:
            if self._streak:
                yield Report(self._streak, "unknown")
            self._streak = None
            return
        if self._streak:
            self._streak.note_edits(self._now.edited_since(self._step))
        self._streak, self._step = self._streak or Streak("complaint", "complaint"), self._now.steps
        _say(self._streak, complaint, self._now)
        if self._rules.reached("complaint", self._streak.rounds):
            yield Report(self._streak)


class Echoes:
    """The same message, or the same automatic prompt, with nothing new done in between."""

    def __init__(self, rules: Rules, circumstances: Circumstances) -> None:
        self._rules = rules
        self._now = circumstances
        self._streaks: dict[str, Streak] = {}
        self._results: dict[tuple[str, str], None] = {}
        self._last_prompt: tuple[str, int] | None = None

    def forget(self, ended: Container[Streak]) -> None:
        self._streaks = {digest: streak for digest, streak in self._streaks.items() if streak not in ended}

    def see(self, seen: Observation) -> Iterator[Report]:
        if isinstance(seen, SeenCall):
            yield from self._call(seen)
        elif isinstance(seen, SeenMessage):
            yield from self._message(seen)
        else:
            yield from self._prompt(seen)

    def _call(self, call: SeenCall) -> Iterator[Report]:
        known = (call.call_key, call.result_key) in self._results
        self._results[call.call_key, call.result_key] = None
        if len(self._results) > _MAX_KEPT:
            del self._results[next(iter(self._results))]
        waiting = call.ending == "running" or call.traits & {"sleeps", "pending", "allowed"}
        if not known or waiting or call.edited:
            yield from self._close("recovered")

    def _message(self, message: SeenMessage) -> Iterator[Report]:
        if self._rules.reached("monologue", message.repeats, extra=1):
            chant = self._streaks[f"within {message.digest}"] = Streak("monologue", "monologue", message.repeats - 1)
            _say(chant, message.excerpt, self._now)
            yield Report(chant)
        elif message.digest:
            yield from self._again(message.digest, Streak("monologue", "monologue"), message.excerpt)

    def _prompt(self, prompt: SeenPrompt) -> Iterator[Report]:
        # A driver that sends the same words after every reply looks like a person, but is none.
        mechanical = self._last_prompt == (prompt.digest, self._now.steps) and not self._now.after_quiet
        self._last_prompt = prompt.digest, self._now.steps
        if self._now.new_turn and not mechanical:
            yield from self._close("unknown")
        elif prompt.automatic:
            yield from self._again(prompt.digest, Streak("cycle", "feedback"), "")

    def _again(self, digest: str, fresh: Streak, excerpt: str) -> Iterator[Report]:
        streak = self._streaks.setdefault(digest, fresh)
        if len(self._streaks) > _MAX_KEPT:
            del self._streaks[next(iter(self._streaks))]
        _say(streak, excerpt, self._now)
        if self._rules.reached(streak.kind, streak.rounds):
            yield Report(streak)

    def _close(self, status: Status) -> Iterator[Report]:
        yield from (Report(streak, status) for streak in self._streaks.values())
        self._streaks.clear()


def _say(streak: Streak, excerpt: str, now: Circumstances) -> None:
    streak.rounds += 1
    streak.excerpt = excerpt
    if now.latest_call and now.latest_call not in streak.calls[-1:]:
        streak.list_call(now.latest_call)
