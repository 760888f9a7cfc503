"""Follow one run: observations in, cases out. Each is seen once and in order, so a scan shows what would fire live."""

from msgspec.structs import replace

from loopwarden.engine.cases import Casebook
from loopwarden.engine.detectors.answers import Answers
from loopwarden.engine.detectors.failed_edits import FailedEdits
from loopwarden.engine.detectors.failures import Failures
from loopwarden.engine.detectors.oscillation import Oscillation
from loopwarden.engine.detectors.repeats import Stale
from loopwarden.engine.detectors.respawn import Respawn
from loopwarden.engine.detectors.streak import Circumstances, Detector, Streak
from loopwarden.engine.detectors.talk import Complaints, Echoes
from loopwarden.engine.detectors.terminal import StuckTerminal
from loopwarden.engine.events import MAIN_AGENT
from loopwarden.engine.observations import Observation, SeenCall, SeenPrompt
from loopwarden.engine.rules import Rules
from loopwarden.engine.signals import Signal, ToolFailures

_MAX_AGENTS = 64
_FAILING = ("retry", "edit-retry", "same-error")

# Where several fire on one call, the first names the case.
_DETECTORS = (FailedEdits, Failures, StuckTerminal, Answers, Oscillation, Stale, Complaints, Echoes)


class _Agent:
    def __init__(self, rules: Rules) -> None:
        self.circumstances = Circumstances()
        self.detectors: list[Detector] = [detector(rules, self.circumstances) for detector in _DETECTORS]


class Tracker:
    def __init__(self, rules: Rules) -> None:
        self.rules = replace(rules)  # our own copy, which the detectors share
        self.casebook = Casebook()
        self.latest_call = 0
        self.reset()

    def reset(self) -> None:
        """Forget everything. Calls and cases go on with their numbers."""
        self.casebook = Casebook(self.casebook.opened)
        self._agents: dict[str, _Agent] = {}
        self._respawn = Respawn(self.rules)
        self._tool_failures = ToolFailures(self.rules)

    def retune(self, rules: Rules) -> None:
        """New rules hold from here on, and what was found stands."""
        self.rules.threshold, self.rules.allow, self.rules.detectors = rules.threshold, rules.allow, rules.detectors

    @property
    def signals(self) -> list[Signal]:
        return self._tool_failures.signals()

    @property
    def failures(self) -> list[Streak]:
        """The failures that the main agent is being followed for, with or without a case."""
        detectors = self._agents[MAIN_AGENT].detectors if MAIN_AGENT in self._agents else []
        counted = [streak for detector in detectors if isinstance(detector, Failures) for streak in detector.streaks]
        intended = [case.lead for case in self.casebook.intended_files if case.agent == MAIN_AGENT]
        dismissed = [streak for streak in intended if streak.kind in _FAILING]
        dismissed_calls = {call for streak in dismissed for call in streak.repeated}
        return dismissed + [streak for streak in counted if not streak.repeated <= dismissed_calls]

    def see(self, seen: Observation) -> None:
        if isinstance(seen, SeenCall):
            self.latest_call = max(self.latest_call, seen.number)
            if seen.ending == "blocked":
                return
            if seen.outcome == "passed":
                self.casebook.see_success(seen)
        agent = self._agent(seen.agent)
        agent.circumstances.see(seen, self.latest_call)
        for detector in agent.detectors:
            for report in detector.see(seen):
                self.casebook.file(report, seen.agent, self.latest_call)
        for report in self._respawn.see(seen):
            self.casebook.file(report, MAIN_AGENT, self.latest_call)
        if isinstance(seen, SeenPrompt) and not seen.automatic:
            self.casebook.see_prompt(self.latest_call, new_task=seen.new_task)
        self.casebook.age(self.latest_call)
        self._forget_ended_streaks()
        self._tool_failures.see(seen)

    def dismiss(self, case_id: int) -> None:
        self.casebook.dismiss(case_id)
        self._forget_ended_streaks()

    def _forget_ended_streaks(self) -> None:
        if ended := self.casebook.take_ended_streaks():
            self._respawn.forget(ended)
            for agent in self._agents.values():
                for detector in agent.detectors:
                    detector.forget(ended)

    def _agent(self, name: str) -> _Agent:
        agent = self._agents.pop(name) if name in self._agents else _Agent(self.rules)
        self._agents[name] = agent
        if len(self._agents) > _MAX_AGENTS:
            del self._agents[next(other for other in self._agents if other != MAIN_AGENT)]
        return agent
