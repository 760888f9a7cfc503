"""A detector that suspects on cue, so that the delivery of hints is tested apart from what earns one."""

import pytest

from loopwarden.engine import patterns, tracker
from loopwarden.engine.detectors.streak import Streak
from loopwarden.engine.observations import SeenCall, SeenMessage

CUE = "hunch"
ADVICE = "If this was tried before, look again."
HINT = f"[loopwarden] {ADVICE}"


class Hunch:
    """Suspects every call or message that has the cue in it. All are one stretch."""

    def __init__(self, rules, history):
        self._rules = rules
        self._streak = Streak(patterns.REPEAT._replace(hint=ADVICE))

    def see(self, seen):
        if isinstance(seen, SeenCall) and CUE in seen.label:
            self._streak.add_round(seen)
            yield from self._streak.report_suspicion(self._rules)
        elif isinstance(seen, SeenMessage) and CUE in seen.excerpt:
            yield from self._streak.report_suspicion(self._rules)

    def forget(self, ended):
        pass


@pytest.fixture
def hunch(monkeypatch):
    monkeypatch.setattr(tracker, "_DETECTORS", (Hunch, *tracker._DETECTORS))
