"""Hold a run to its budget: keep its limits, warn when one is near, and stop it at the first that is reached."""

from pathlib import Path

from loopwarden.budget.charges import day_of
from loopwarden.budget.entries import Elsewhere, Exhausted, Guarded, Limited, Metered, Warned
from loopwarden.budget.gauges import Gauge
from loopwarden.gates.own_commands import own_commands
from loopwarden.hosts.hook_event import Reply
from loopwarden.live.hook import Hook
from loopwarden.live.jobs import job_in
from loopwarden.live.journal.entries import Began, Mentioned, Ticked
from loopwarden.live.journal.runs import OpenRun
from loopwarden.live.metering import meter
from loopwarden.places import project_of
from loopwarden.views import budget_text

_SHOWN_ID = 13  # characters
_ONLY_FOR_THE_PERSON = ("dismiss", "reset", "shutdown", "uninstall")


class Budgeting:
    """This lasts for one hook."""

    def __init__(self, hook: Hook, run: OpenRun, reply: Reply) -> None:
        self._hook = hook
        self._event = hook.event
        self._run = run
        self._tab = run.state.tab
        self._reply = reply

    def note_job(self) -> None:
        """A host may keep the job's variable from some hooks, so only a new start shows that the job is over."""
        job = job_in(self._hook.request.environment)
        goes_on_alone = self._event.kind == "start" or (bool(self._run.state.ended) and self._event.kind != "end")
        if job != self._tab.job and (job or goes_on_alone):
            self._run.add(Guarded(job))

    def note_limits(self) -> None:
        """The agent can edit the settings, or go to a folder with others, so in mid-run they only lower a limit."""
        settings, held = self._hook.settings, self._tab.limits
        limits = Limited(settings.budget, settings.repository_budget)
        if self._tab.takes_new_limits:
            if limits != held or self._tab.is_limited:
                self._run.add(limits)
        elif limits != held:
            lowered = Limited(held.own.lowered_to(limits.own), held.repository.lowered_to(limits.repository))
            if lowered != held:
                self._run.add(lowered)
            is_at_home = project_of(self._hook.folder) == project_of(Path(self._run.state.project or ""))
            if is_at_home and lowered.in_force != limits.in_force:
                self._mention(budget_text.NOT_RAISED)

    def enforce(self) -> None:
        """This comes before the call that is about to be made is counted."""
        if not self._tab.is_limited:
            return
        was_spent = any(gauge.is_reached and gauge.needs_usage for gauge in self._tab.gauges())
        self._catch_up()
        reached = [gauge for gauge in self._tab.gauges() if gauge.is_reached and self._stops_now(gauge, was_spent)]
        if reached and not self._tab.exhausted:
            self._run.add(Exhausted(budget_text.stop(reached), self._hook.time))
        self.refuse()

    def refuse(self) -> None:
        """Refuse all at a limit, and before that the commands with which an agent could get round one."""
        if self._tab.exhausted and self._event.kind not in ("start", "end"):
            self._stop(self._tab.exhausted)
        elif self._tab.is_limited and (parsed := self._hook.parsed_call):
            verbs = {verb for words in own_commands(parsed.call.command or "") for verb in words[:1]}
            if forbidden := verbs.intersection(_ONLY_FOR_THE_PERSON):
                self._reply.deny = budget_text.only_for_the_person(min(forbidden))

    def _stop(self, exhausted: Exhausted) -> None:
        advice = "" if self._tab.job else budget_text.how_to_go_on(self._run.state.id[:_SHOWN_ID])
        self._reply.stop = f"{exhausted.reason} {advice}".rstrip()
        if self._event.call:
            self._reply.deny = budget_text.refusal(self._reply.stop)

    def conclude(self, agent: str) -> None:
        """This comes after all else that the hook brought, a new case included."""
        if not self._tab.is_limited:
            meter(self._hook, self._run)
            return
        self._share_spending()
        if self._tab.exhausted or self._event.kind in ("start", "end"):
            return
        if self._tab.is_blind:
            self._mention(budget_text.UNMEASURED)
        if near := [gauge for gauge in self._tab.gauges() if gauge.is_near]:
            self._warn(near, agent)

    def _catch_up(self) -> None:
        if self._event.kind == "before" and any(gauge.measure == "minutes" for gauge in self._tab.gauges()):
            self._run.add(Ticked(self._hook.time))
        meter(self._hook, self._run)
        neighbours, job = self._run.neighbours, self._tab.job
        if neighbours is None:
            return
        day = day_of(self._hook.time)
        has_daily_limit = any(gauge.span == "day" for gauge in self._tab.gauges())
        daily_dollars, _ = neighbours.spending_in(day) if has_daily_limit else (0, 0)
        elsewhere = Elsewhere(day, daily_dollars, *(neighbours.spending_in(job.id) if job else (0, 0)))
        if elsewhere != self._tab.elsewhere:
            self._run.add(elsewhere)

    def _share_spending(self) -> None:
        neighbours, tab = self._run.neighbours, self._tab
        has_spent = any(isinstance(entry, Metered | Began) for entry in self._run.fresh)
        if neighbours is None or not has_spent:
            return
        if dollars := tab.charges.by_day.get(tab.elsewhere.day):
            neighbours.note_own_spending(tab.elsewhere.day, dollars, 0)
        if tab.job:
            neighbours.note_own_spending(tab.job.id, tab.job_dollars, tab.job_calls)

    def _stops_now(self, gauge: Gauge, was_spent: bool) -> bool:
        """An agent may use its last call, and end its turn with the reply that reaches a limit."""
        match self._event.kind:
            case "before":
                return True
            case "prompt" | "after" | "batch":
                return gauge.measure != "calls"
            case "turn_end":  # something else keeps sending it back
                return was_spent and gauge.needs_usage
        return False

    def _warn(self, near: list[Gauge], agent: str) -> None:
        if unannounced := [gauge for gauge in near if self._is_first_warning(f"person: {gauge.name}")]:
            self._reply.warnings.append(budget_text.warning(unannounced))
        can_tell_agent = self._event.takes_context and not self._reply.deny
        if can_tell_agent and self._is_first_warning(f"agent: {agent}"):
            self._reply.tell_agent(budget_text.wrap_up(near))

    def _is_first_warning(self, whom: str) -> bool:
        """A hook that is tried again has the time of its first try, whose answer nobody got."""
        if whom not in self._tab.warned:
            self._run.add(Warned(whom, self._hook.time))
        return self._tab.warned[whom] == self._hook.time

    def _mention(self, message: str) -> None:
        if message not in self._run.state.mentioned:
            self._run.add(Mentioned(message))
            self._reply.warnings.append(message)
