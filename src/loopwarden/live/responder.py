"""Work out the reply to one hook: take its event in, then ask the ladder and the gates."""

from pathlib import Path

from msgspec.structs import replace

from loopwarden.engine.events import MAIN_AGENT, Ending
from loopwarden.engine.observing.parsed import ParsedCall
from loopwarden.gates.calls import note_call
from loopwarden.gates.decision import gate_failed
from loopwarden.gates.entries import RefusedEdit
from loopwarden.gates.objections import Objection, objection_to
from loopwarden.gates.plain_stamps import approvable
from loopwarden.gates.roots import Roots
from loopwarden.gates.turn import turn_of
from loopwarden.gates.unverified import note_unchecked_work
from loopwarden.hosts.hook_event import Reply
from loopwarden.hosts.surroundings import is_in_ci, own_thread
from loopwarden.live import restarting
from loopwarden.live.budgeting import Budgeting
from loopwarden.live.gate_work import GateWork
from loopwarden.live.hook import Hook, existing_folder
from loopwarden.live.intake import Intake
from loopwarden.live.journal.entries import Attended, Configured, Mentioned, Opened, Withheld
from loopwarden.live.journal.runs import OpenRun
from loopwarden.live.repeats import has_begun, note_arrival
from loopwarden.live.settings_reader import SettingsReader
from loopwarden.live.verdicts import Verdicts
from loopwarden.redact import excerpt, printable

_MAX_MENTION = 600  # characters
_MAX_PROJECT = 1000  # characters
_MAX_WITHHELD = 10
_ENDED_BEFORE_CHECK = "The run ended in mid-turn, before its check."
_STOPPED_BEFORE_CHECK = "The turn was stopped before its check, and is unverified."


def roots_of(run: OpenRun, folder: Path, reader: SettingsReader, now: float) -> Roots:
    """Give the gates their view of the run. `folder` stands in for the run's project, if that is not to be found."""

    def find_project() -> Path:
        return (existing_folder(run.state.project) or folder).resolve()

    return Roots(
        run=run.state.id,
        ledger=run.state.ledger,
        add=run.add,
        find_project=find_project,
        settings_of=reader.settings,
        places=reader.places,
        now=now,
    )


class Responder:
    """A responder lasts for one hook, and is used once."""

    def __init__(self, hook: Hook, run: OpenRun, reader: SettingsReader) -> None:
        self._hook = hook
        self._event = hook.event
        self._run = run
        self._state = run.state
        self._reply = Reply()
        self._roots = roots_of(run, hook.folder, reader, hook.time)
        self._intake = Intake(hook, run, self._roots)
        self._verdicts = Verdicts(hook, run, self._reply, self._intake.misses)
        self._budgeting = Budgeting(hook, run, self._reply)

    def respond(self) -> GateWork:
        self._budgeting.note_job()  # which only the copy may know of
        arrival = note_arrival(self._hook, self._run)
        if arrival == "copy":
            return GateWork(self._hook.host, self._event, self._reply)
        if arrival == "retry":
            self._verdicts.repeat()
            self._budgeting.refuse()
            self._deny_if_gates_object()
        else:
            self._take_in(ask_ladder=True)
        if not self._state.tab.exhausted:
            self._verdicts.deliver_due(self._intake.agent)
            restarting.brief(self._hook, self._state, self._reply)
        self._budgeting.conclude(self._intake.agent)
        self._answer_stamps()
        self._mention_mistakes()
        if self._hook.request.environment.get("LOOPWARDEN_PLUGIN_DRAWS"):
            self._reply.news.clear()
        self._note_if_turn_is_cut_short()
        work = self._gate_work()
        if self._event.kind == "end" or (self._event.kind == "turn_end" and not work.turn):
            self._reply.warnings += restarting.note_rest(self._run, self._hook.time)
        self._withhold_notices()
        return work

    def take_in_late(self) -> None:
        """The hook has long exited, so what it brought is kept, and what is due stays due."""
        if note_arrival(self._hook, self._run) == "first":
            self._take_in(ask_ladder=False)

    def respond_without_journal(self, cause: str) -> Reply:
        """Say what the gates can still say. The run is a copy, or empty, and nothing of it is stored."""
        self._budgeting.note_job()
        self._budgeting.note_limits()
        self._budgeting.enforce()
        if self._event.call:
            self._roots.follow_the_person()
            self._deny_if_gates_object()
        if self._event.kind == "turn_end" and self._is_gated():
            self._reply.warnings.append(gate_failed(cause))
        return self._reply

    def _take_in(self, *, ask_ladder: bool) -> None:
        self._note_surroundings()
        self._budgeting.note_limits()
        self._take_event()
        parsed = self._hook.parsed_call
        if parsed and has_begun(self._hook, self._run):
            return
        if ask_ladder:
            self._budgeting.enforce()
        if parsed is None:
            return
        began = self._intake.begin(parsed)
        if ask_ladder and not self._reply.deny:
            self._verdicts.deliver_before(parsed, began.agent)
        self._guard(parsed, began.number)

    def _take_event(self) -> None:
        tracker = self._state.round.tracker
        had_prompt = tracker.only_prompt is not None
        self._intake.take_event()
        if tracker.only_prompt and not had_prompt:
            restarting.link_to_earlier_run(self._run, self._hook.time)

    def _note_surroundings(self) -> None:
        state, settings, environment = self._state, self._hook.settings, self._hook.request.environment
        thread, server = own_thread(environment), environment.get("BB_SERVER_URL")
        has_moved = (thread, server) != (state.thread, state.server)
        transcript = self._new_transcript()
        if has_moved or transcript or self._starts_or_resumes():
            project = printable(self._event.cwd or str(self._hook.folder))[:_MAX_PROJECT]
            self._run.add(Opened(project, self._hook.time, thread, server, transcript))
        mode = "stop" if state.tab.job else settings.mode  # a guarded job climbs the whole ladder
        if (state.session.mode, state.session.rules) != (mode, settings.rules):
            self._run.add(Configured(mode, settings.rules))
        is_attended = False if state.tab.job or is_in_ci(environment) else self._event.is_attended
        if is_attended is not None and is_attended != state.session.is_attended:
            self._run.add(Attended(is_attended))

    def _new_transcript(self) -> str | None:
        """A subagent's hooks may name a file of its own."""
        path = self._event.transcript
        if path is None or self._state.transcript or self._event.agent != MAIN_AGENT or self._state.ended:
            return None
        return printable(path)[:_MAX_PROJECT]

    def _starts_or_resumes(self) -> bool:
        if not self._state.started:
            return True
        return bool(self._state.ended) and self._event.kind != "end"

    def _guard(self, parsed: ParsedCall, number: int) -> None:
        """A call goes ahead only if neither the ladder nor a gate has refused it."""
        if self._reply.deny:
            self._finish_denied("blocked")
        elif objection := self._deny_if_gates_object():
            if objection.refused_path:
                self._run.add(RefusedEdit(objection.refused_path, self._hook.time))
            self._finish_denied("refused")
        else:
            note_call(self._roots, parsed, number, self._hook.time)

    def _deny_if_gates_object(self) -> Objection | None:
        parsed = self._hook.parsed_call
        if parsed is None or self._reply.deny:
            return None
        objection = objection_to(self._roots, parsed, self._event.own_folders)
        if objection:
            self._reply.deny = objection.reason
        return objection

    def _finish_denied(self, ending: Ending) -> None:
        """Most hosts say no more of a call that a hook has denied, so we record its end ourselves."""
        assert self._event.call
        self._intake.finish(replace(self._event.call, output=self._reply.deny, is_error=True, ending=ending))

    def _answer_stamps(self) -> None:
        if said := approvable(self._event.call, self._hook.parsed_call):
            self._reply.approves = True
            self._reply.receipt = said.receipt if said.kind == "handoff" else ""
        if self._event.takes_context:
            self._reply.tell_agent(*self._roots.receipts)

    def _mention_mistakes(self) -> None:
        if self._event.kind == "end":  # nobody would see it
            return
        for mistake in (*self._hook.mistakes, *self._roots.mistakes):
            message = excerpt(f"{mistake}. That setting is ignored.", _MAX_MENTION)
            if message not in self._state.mentioned:
                self._run.add(Mentioned(message))
                self._reply.warnings.append(message)

    def _withhold_notices(self) -> None:
        """Some hosts show the person a hook's words only at some events."""
        reply, earlier = self._reply, self._state.withheld
        if self._event.shows_notices and earlier:
            reply.news[:0] = earlier
            self._run.add(Withheld([]))
        elif not self._event.shows_notices and (reply.news or reply.warnings):
            notices = dict.fromkeys([*earlier, *reply.news, *reply.warnings])
            self._run.add(Withheld(list(notices)[-_MAX_WITHHELD:]))
            reply.news, reply.warnings = [], []

    def _note_if_turn_is_cut_short(self) -> None:
        if self._event.kind == "end":
            note_unchecked_work(self._roots, _ENDED_BEFORE_CHECK)
        elif self._reply.stop and note_unchecked_work(self._roots, _STOPPED_BEFORE_CHECK):
            self._reply.warnings.append(_STOPPED_BEFORE_CHECK)

    def _gate_work(self) -> GateWork:
        event, state = self._event, self._state
        work = GateWork(self._hook.host, event, self._reply)
        if event.kind == "turn_end" and state.ledger.open_work:
            work.turn = turn_of(self._roots, state.thread, event.text, stopped=self._why_stopped())
            work.event = replace(event, text="")  # which can be long, and would travel to the hook's process
            work.mentioned = state.mentioned
        elif event.call and not self._reply.deny:
            work.baselines = state.ledger.without_baseline
        return work

    def _why_stopped(self) -> str:
        """A turn that has used up its budget is not sent back to work either, whatever the check says."""
        tab = self._state.tab
        if tab.exhausted or any(gauge.is_reached for gauge in tab.gauges()):
            return "The budget is used up."
        return "The agent was stopped in a loop." if self._state.stop else ""

    def _is_gated(self) -> bool:
        return bool(self._state.ledger.open_work or self._roots.gated_roots(self._hook.folder.resolve()))
