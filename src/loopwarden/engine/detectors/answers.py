"""`edit-retry` without an identical failure: the gist of a result stays the same through edit after edit.

That is a wrong answer at exit 0, or one main error under details that drift.
"""

from collections.abc import Container, Iterator
from dataclasses import dataclass

from loopwarden.engine.detectors.streak import Circumstances, Report, Streak
from loopwarden.engine.observations import Observation, SeenCall
from loopwarden.engine.rules import Rules

_MAX_STREAKS = 32
_GAP = 30  # calls


@dataclass(eq=False, slots=True)
class _Answer:
    streak: Streak
    latest: SeenCall
    step: int
    reworked: bool = False  # some file was edited in more than one round
    stood_still: bool = False  # two rounds in a row failed in exactly the same way


class Answers:
    def __init__(self, rules: Rules, circumstances: Circumstances) -> None:
        self._rules = rules
        self._now = circumstances
        self._answers: list[_Answer] = []

    def forget(self, ended: Container[Streak]) -> None:
        self._answers = [known for known in self._answers if known.streak not in ended]

    def see(self, seen: Observation) -> Iterator[Report]:
        if self._now.new_turn:
            self._answers = [known for known in self._answers if known.reworked]
        if not isinstance(seen, SeenCall) or seen.ending != "finished":
            return
        same = None
        for known in [known for known in self._answers if _asks_the_same(seen, known.latest)]:
            if seen.answer_key != known.latest.answer_key or self._now.steps - known.step > _GAP:
                solved = "sounds_right" in seen.traits or bool(
                    known.latest.fingerprint and not seen.fingerprint and not seen.error_key
                )
                if solved:
                    self._answers.remove(known)
                yield Report(known.streak, "recovered" if solved else "changed")
            elif _improves(seen, known.latest):
                self._answers.remove(known)
                yield Report(known.streak, "changed")
            else:
                same = known
        if seen.answer_key is None or "allowed" in seen.traits or ("pending" in seen.traits and not seen.error_key):
            return
        if same:
            yield from self._go_round(same, seen)
        else:
            fresh = _Answer(
                Streak("edit-retry", "edit-retry" if seen.fingerprint else "same-answer"), seen, self._now.steps
            )
            fresh.streak.add(seen)
            self._answers = [*self._answers[1 - _MAX_STREAKS :], fresh]

    def _go_round(self, known: _Answer, call: SeenCall) -> Iterator[Report]:
        edited, excused = self._now.edited_since(known.step), self._now.excuses(known.step, 0)
        known.stood_still |= bool(edited) and call.fingerprint == known.latest.fingerprint
        known.step, known.latest = self._now.steps, call
        if excused or not edited:
            return
        known.reworked |= any(path in known.streak.edited for path in edited)
        known.streak.note_edits(edited)
        known.streak.add(call)
        # Details that drift may be progress, and output that does not sound wrong may be a check that passes.
        extra = (1 if known.stood_still else 2) if call.fingerprint else "sounds_wrong" not in call.traits
        if known.reworked and self._rules.reached("edit-retry", known.streak.rounds, extra):
            yield Report(known.streak)


def _asks_the_same(call: SeenCall, earlier: SeenCall) -> bool:
    """Some editing tools run the check themselves, and a check is often narrowed from one round to the next."""
    if call.role == "edit" or (call.fingerprint and call.answer_key == earlier.answer_key):
        return call.role == earlier.role and (
            call.action_key == earlier.action_key or call.answer_key == earlier.answer_key
        )
    return call.call_key == earlier.call_key


def _improves(call: SeenCall, earlier: SeenCall) -> bool:
    if call.passes > earlier.passes > 0 and call.call_key == earlier.call_key:
        return True
    return call.tally < earlier.tally if call.tally and earlier.tally else call.error_keys < earlier.error_keys
