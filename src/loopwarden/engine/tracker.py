"""Follow one run: observations in, cases out. Each is seen once and in order, so a scan shows what would fire live."""

from msgspec.structs import replace

from loopwarden.bounded import BoundedDict
from loopwarden.engine.casebook import Casebook
from loopwarden.engine.detectors.answers import Answers
from loopwarden.engine.detectors.complaints import Complaints
from loopwarden.engine.detectors.delegation import Delegation
from loopwarden.engine.detectors.failed_edits import FailedEdits
from loopwarden.engine.detectors.failures import Failures
from loopwarden.engine.detectors.history import History
from loopwarden.engine.detectors.idle_edits import IdleEdits
from loopwarden.engine.detectors.idle_rounds import IdleRounds
from loopwarden.engine.detectors.oscillation import Oscillation
from loopwarden.engine.detectors.refrains import Refrains
from loopwarden.engine.detectors.repeated_prose import RepeatedProse
from loopwarden.engine.detectors.repeats import Repeats
from loopwarden.engine.detectors.replanning import Replanning
from loopwarden.engine.detectors.respawn import Respawn
from loopwarden.engine.detectors.reviews import Reviews
from loopwarden.engine.detectors.rewordings import Rewordings
from loopwarden.engine.detectors.setbacks import Setbacks
from loopwarden.engine.detectors.streak import Detector, Report, Streak
from loopwarden.engine.detectors.stuck_terminal import StuckTerminal
from loopwarden.engine.detectors.symptoms import Symptoms
from loopwarden.engine.diagnoses.explaining import explain
from loopwarden.engine.diagnoses.stretch import Stretch
from loopwarden.engine.diagnoses.unseen_fault import explain_complaints
from loopwarden.engine.events import MAIN_AGENT
from loopwarden.engine.hints import Hints
from loopwarden.engine.observations import Observation, SeenCall, SeenPrompt
from loopwarden.engine.rules import Rules
from loopwarden.engine.signals import Signal, ToolFailures
from loopwarden.engine.silencing import without_silenced

_MAX_SUBAGENTS = 63
_LATEST_REPORTS = 3  # of the person's

# Where several fire on one call, the first names the case.
_DETECTORS = (
    FailedEdits,
    Failures,
    StuckTerminal,
    Answers,
    Oscillation,
    Repeats,
    Symptoms,
    Rewordings,
    IdleEdits,
    Replanning,
    Complaints,
    RepeatedProse,
    Refrains,
    IdleRounds,
    Setbacks,
)


class _Agent:
    def __init__(self, rules: Rules) -> None:
        self.history = History()
        self.detectors: list[Detector] = [detector(rules, self.history) for detector in _DETECTORS]


class Tracker:
    def __init__(self, rules: Rules) -> None:
        self.rules = replace(rules)  # our own copy, which the detectors share
        self.casebook = Casebook(self.rules)
        self.latest_call = 0
        self.reset()

    def reset(self) -> None:
        """Forget everything. Calls and cases go on with their numbers."""
        self.casebook = Casebook(self.rules, self.casebook.opened)
        self.hints = Hints()
        self._main = _Agent(self.rules)
        self._subagents: BoundedDict[str, _Agent] = BoundedDict(_MAX_SUBAGENTS)
        self._across_agents: list[Detector] = [Respawn(self.rules), Delegation(self.rules), Reviews(self.rules)]
        self._tool_failures = ToolFailures(self.rules)

    def change_rules(self, rules: Rules) -> None:
        """New rules hold from here on, and what was found stands."""
        for name in rules.__struct_fields__:
            setattr(self.rules, name, getattr(rules, name))

    @property
    def signals(self) -> list[Signal]:
        return self._tool_failures.signals()

    @property
    def failures(self) -> list[Streak]:
        """The failures that the main agent is being followed for, with or without a case."""
        [detector] = [detector for detector in self._main.detectors if isinstance(detector, Failures)]
        intended = [case.lead for case in self.casebook.intended_files if case.agent == MAIN_AGENT]
        dismissed = [streak for streak in intended if streak.pattern.counts_failures]
        dismissed_calls = {key for streak in dismissed for key in streak.call_keys}
        return dismissed + [streak for streak in detector.streaks if not streak.call_keys <= dismissed_calls]

    def see(self, seen: Observation) -> None:
        if isinstance(seen, SeenCall):
            self.latest_call = max(self.latest_call, seen.number)
            if seen.ending == "blocked":
                return
            if self.rules.silenced:
                seen = without_silenced(seen, self.rules.silenced)
            if seen.outcome == "passed":
                self.casebook.see_success(seen)
        elif isinstance(seen, SeenPrompt) and seen.rewinds:
            self.casebook.end_all_stretches()
            self._main = _Agent(self.rules)  # the rounds of two branches make no loop together
        self._detect(seen)
        if isinstance(seen, SeenPrompt) and not seen.automatic:
            self.casebook.see_prompt(self.latest_call, new_task=seen.new_task)
        self.casebook.expire_quiet_cases(self.latest_call)
        self._forget_ended_streaks()
        self._tool_failures.see(seen)

    def dismiss(self, case_id: int) -> None:
        self.casebook.dismiss(case_id)
        self._forget_ended_streaks()

    def _detect(self, seen: Observation) -> None:
        agent = self._agent(seen.agent)
        agent.history.see(seen, self.latest_call)
        suspicions: list[Streak] = []
        for detector in agent.detectors:
            for report in detector.see(seen):
                if report.is_suspicion:
                    suspicions.append(report.streak)
                else:
                    _explain(report, agent.history)
                    self.casebook.file(report, seen.agent, self.latest_call)
        for detector in self._across_agents:
            for report in detector.see(seen):
                _explain(report, agent.history)
                self.casebook.file(report, MAIN_AGENT, self.latest_call)
        for streak in suspicions:  # last, since another detector may just have opened the stretch's case
            if not self.casebook.covers(streak, seen.agent, self.latest_call):
                self.hints.consider(streak, seen.agent, self.latest_call)

    def _forget_ended_streaks(self) -> None:
        if ended := self.casebook.take_ended_streaks():
            for detector in self._across_agents:
                detector.forget(ended)
            for agent in (self._main, *self._subagents.values()):
                for detector in agent.detectors:
                    detector.forget(ended)

    def _agent(self, name: str) -> _Agent:
        if name == MAIN_AGENT:
            return self._main
        if name not in self._subagents:
            self._subagents[name] = _Agent(self.rules)
        self._subagents.move_to_end(name)
        return self._subagents[name]


def _explain(report: Report, history: History) -> None:
    """A streak is explained as it goes round, while the calls around it are still at hand."""
    streak = report.streak
    if report.status != "open":
        return
    if not streak.latest_rounds:
        streak.folder = history.folder
        if streak.kind == "complaint":
            streak.explanation = explain_complaints(history.acts_since(streak.calls[-_LATEST_REPORTS:]))
        return
    first = streak.latest_rounds[0]
    reaches_back = bool(history.acts) and history.acts[0].number <= first.number and not streak.pattern.spans_agents
    is_whole = reaches_back and history.call_before_prompt < first.number
    stretch = Stretch(streak.pattern, streak.latest_rounds, history.acts, list(streak.edited), is_whole)
    streak.explanation = explain(stretch)
