"""One hook: the host's payload in, the host's reply out."""

import json
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from hashlib import blake2b
from pathlib import Path

import msgspec

from loopwarden.decoding.fields import Record
from loopwarden.decoding.source import without_surrogates
from loopwarden.gates.decision import gate_failed
from loopwarden.gates.roots import Roots
from loopwarden.gates.turn_end import Turn
from loopwarden.gates.unverified import note_unchecked_work
from loopwarden.hosts import host_named
from loopwarden.hosts.hook_event import HookEvent, PayloadError, Reply
from loopwarden.hosts.surroundings import own_thread
from loopwarden.live.gate_notes import MissedHook
from loopwarden.live.gate_work import Errand
from loopwarden.live.journal import entries
from loopwarden.live.journal.runs import OpenRun
from loopwarden.live.journal.state import RunState
from loopwarden.live.request import Request
from loopwarden.live.responder import Responder
from loopwarden.places import repository_root
from loopwarden.redact import excerpt, printable
from loopwarden.settings import Settings, lenient_settings

_COPY_WITHIN = 30.0  # seconds
_STOPPED_BEFORE_CHECK = "The turn was stopped before its check, and is unverified."


class Hook:
    def __init__(self, request: Request, moment: HookEvent) -> None:
        self.request = request
        self.moment = moment
        self.host = request.words[1]
        self.folder = _existing(moment.cwd) or request.folder
        self.settings: Settings
        self.settings, self._mistakes = lenient_settings(self.folder, request.environment)

    @staticmethod
    def decode(request: Request) -> "Hook | None":
        """None for a payload that needs nothing from us."""
        host = host_named("".join(request.words[1:2]))
        moment = host.decode(_payload(request.body), request.environment)
        return Hook(request, moment) if moment else None

    def respond(self, run: OpenRun, *, late: bool = False) -> Errand:
        """When `late`, the hook has long exited: what it brought is kept, and what is due stays due."""
        moment, state = self.moment, run.state
        roots = self.roots_of(run)
        responder = Responder(run, moment, roots, self.request.time)
        errand = Errand(self.host, moment, responder.reply)
        is_retry = self._is_retry(state)
        if moment.kind in ("prompt", "turn_end") and self._is_copy(run):
            return errand
        if is_retry and late:
            return errand
        if is_retry:
            responder.repeat_verdicts()
            if moment.call:
                responder.object_to(moment.call)
        else:
            self._take_in(run, roots, responder, late)
        if late:
            return errand
        responder.advise()
        for mistake in (*self._mistakes, *roots.mistakes):
            self._mention(run, errand.reply, f"{mistake}. That setting is ignored.")
        if self.request.environment.get("LOOPWARDEN_PLUGIN_DRAWS"):
            errand.reply.news.clear()
        self._add_gate_work(errand, state, roots)
        return errand

    def without_journal(self, state: RunState, cause: str) -> Reply:
        """What the gates can still say. `state` is a copy, or empty."""
        run = OpenRun(state)
        roots = self.roots_of(run)
        responder = Responder(run, self.moment, roots, self.request.time)
        if self.moment.call:
            roots.follow_the_person()
            responder.object_to(self.moment.call)
        is_gated = state.ledger.open_work or roots.gated_roots(self.folder.resolve())
        if self.moment.kind == "turn_end" and is_gated:
            responder.reply.warnings.append(gate_failed(cause))
        return responder.reply

    def missed(self, cause: str) -> MissedHook:
        kind = self.moment.kind
        return MissedHook(
            self.host, self.moment.run, str(self.folder), self.request.time, cause, kind == "before", kind == "turn_end"
        )

    def roots_of(self, run: OpenRun) -> Roots:
        return roots_of(run, self.folder, self.request.environment, self.request.time)

    def _take_in(self, run: OpenRun, roots: Roots, responder: Responder, late: bool) -> None:
        moment = self.moment
        self._open(run)
        if recent_results := getattr(host_named(self.host), "recent_results", None):
            responder.catch_up(lambda: recent_results(moment))
        responder.take_in()
        if moment.call and (began := responder.begin(moment.call)):
            decide = responder.guard if late else responder.judge
            decide(moment.call, began.number)
        elif moment.call and moment.call.id in run.state.finished_ids:
            responder.guard_namesake(moment.call)

    def _add_gate_work(self, errand: Errand, state: RunState, roots: Roots) -> None:
        moment, ledger = self.moment, state.ledger
        if moment.kind == "turn_end" and ledger.open_work:
            asks = moment.text.rstrip(" \n*_)").endswith("?")
            scopes = {root: roots.scope_of(Path(root)) for root in ledger.open_work}
            stopped = state.stop is not None
            errand.turn = Turn(moment.run, state.thread, self.request.time, ledger, scopes, {}, asks, stopped)
            errand.mentioned, moment.text = state.mentioned, ""
        elif moment.kind == "end":
            note_unchecked_work(roots, "The run ended in mid-turn, before its check.")
        elif errand.reply.stop:
            if note_unchecked_work(roots, _STOPPED_BEFORE_CHECK):
                errand.reply.warnings.append(_STOPPED_BEFORE_CHECK)
        elif moment.call and not errand.reply.deny:
            errand.baselines = ledger.without_baseline

    def _mention(self, run: OpenRun, reply: Reply, message: str) -> None:
        message = excerpt(message, 600)
        if message not in run.state.mentioned and self.moment.kind != "end":
            run.add(entries.Mentioned(message))
            reply.warnings.append(message)

    def _open(self, run: OpenRun) -> None:
        state, settings = run.state, self.settings
        ide = own_thread(self.request.environment), self.request.environment.get("BB_SERVER_URL")
        if not state.started or (state.ended and self.moment.kind != "end") or ide != (state.thread, state.server):
            project = printable(self.moment.cwd or str(self.folder))[:1000]
            run.add(entries.Opened(project, self.request.time, *ide))
        if (state.session.mode, state.session.rules) != (settings.mode, settings.rules):
            run.add(entries.Configured(settings.mode, settings.rules))

    def _is_retry(self, state: RunState) -> bool:
        """A hook that gives up on a slow resident process does the work itself, and either may be the first."""
        moment, now = self.moment, self.request.time
        if moment.kind in ("prompt", "turn_end"):
            return any(heard.time == now and heard.digest == self._digest for heard in state.heard)
        call = moment.call or (moment.results[0] if moment.kind == "after" and moment.results else None)
        return (moment.kind, now, call.id if call else None) in state.taken_in

    def _is_copy(self, run: OpenRun) -> bool:
        """The same payload comes twice through plugin and plain hooks."""
        heard = entries.Heard(self._digest, " ".join(self.request.words[2:]), self.request.time)
        same = [old for old in run.state.heard if old.digest == heard.digest and heard.time - old.time < _COPY_WITHIN]
        if first_try := next((old for old in same if old.time == heard.time), None):
            return first_try.copy
        copy = bool(same) and same[-1].channel != heard.channel and not same[-1].copy
        run.add(msgspec.structs.replace(heard, copy=copy))
        return copy

    @cached_property
    def _digest(self) -> str:
        return blake2b(self.request.body, digest_size=8).hexdigest()


def roots_of(run: OpenRun, folder: Path, environment: Mapping[str, str], now: float) -> Roots:
    def find_project() -> Path:
        return (_existing(run.state.project) or folder).resolve()

    return Roots(run.state.ledger, run.add, run.state.id, find_project, environment, now)


def _payload(body: bytes) -> Record:
    try:
        value = msgspec.json.decode(body)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        try:
            value = without_surrogates(json.loads(body.decode("utf-8-sig", "replace"), strict=False))
        except (ValueError, RecursionError) as error:
            raise PayloadError("its input was not JSON") from error
    if not isinstance(value, dict):
        raise PayloadError("its input was not a JSON object")
    return value


def _existing(folder: str | None) -> Path | None:
    """For a folder that has been deleted, the repository that it was in."""
    with suppress(OSError, ValueError):
        if folder and (path := Path(folder)).is_absolute():
            return path if path.is_dir() else repository_root(path)
    return None
