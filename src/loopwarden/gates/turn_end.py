"""The end of a turn: report what left the scope, and run the check if it is due. This runs in the hook's process."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from loopwarden.digests import digest
from loopwarden.engine.failures.assessment import failure
from loopwarden.engine.failures.noise import lines_of
from loopwarden.gates import decision, scope, stamps
from loopwarden.gates.changes import Changes
from loopwarden.gates.check import NOT_FOUND, NOT_RUNNABLE, CheckRun, one_at_a_time, run_check
from loopwarden.gates.declaration import declared
from loopwarden.gates.entries import Checked, GateEntry, TurnEnded
from loopwarden.gates.failure import fact_digests, last_lines, main_facts
from loopwarden.gates.ledger import MAX_KEPT, Ledger, Span, declaration_digest
from loopwarden.gates.ownership import Owner
from loopwarden.gates.repository import digest_of_files, path_of, submodules_of
from loopwarden.gates.trust import approval_of
from loopwarden.places import places, repository_root
from loopwarden.redact import excerpt, name_excerpt
from loopwarden.settings import PROJECT_FILE, Check

DEADLINE = 3500  # seconds for all checks together, which is below the timeout of the installed hook

_LISTED = 10
_HAS_MISTAKE = f"The turn is unverified: {PROJECT_FILE} has a mistake."
_UNCERTAIN: dict[Owner, str] = {"shared": " (perhaps by another run)", "doubtful": " (perhaps not by this run)"}


class Turn(Struct, frozen=True):
    run: str
    thread: str | None
    time: float  # at which the agent tried to end it
    ledger: Ledger
    scopes: dict[str, scope.Patterns | None]  # by root, the one in force
    others: dict[str, list[Span]]  # by root, other runs' calls during this turn
    asks: bool  # the agent's last message is a question
    stopped: bool  # by the ladder


@dataclass
class Judgement:
    entries: list[GateEntry] = field(default_factory=list)
    holds: list[str] = field(default_factory=list)  # for the agent
    warnings: list[str] = field(default_factory=list)  # for the person
    mentions: list[str] = field(default_factory=list)  # for the person, once in a run


def judge(turn: Turn, environment: Mapping[str, str]) -> Judgement:
    judgement = Judgement()
    deadline = time.monotonic() + DEADLINE - 10
    for root in turn.ledger.open_work:
        _Review(Path(root), turn, environment, judgement, deadline).carry_out()
    return judgement


class _Review:
    """The end of a turn in one repository."""

    def __init__(self, root: Path, turn: Turn, environment: Mapping[str, str], out: Judgement, deadline: float) -> None:
        self._root, self._turn, self._environment, self._out, self._deadline = root, turn, environment, out, deadline
        self._gated = turn.ledger.repositories[str(root)]
        self._work = self._gated.work
        self._spans = list(self._work.spans.values())
        self._ran_a_command = any(span.reach in ("writes", "looks") for span in self._spans)
        self._others = turn.others.get(str(root), [])
        self._earlier = turn.ledger.checks.get(str(root))
        self._declared = declared(root, environment)
        self._changes = Changes(root, self._work, self._others, environment)
        self._under_check = set(filter(self._is_under_check, self._changes.contents))
        self._output: list[str] = []

    def carry_out(self) -> None:
        outside = self._report_scope()
        pinned = declaration_digest(self._gated.pinned.check, self._gated.pinned.scope)
        if self._declared.digest not in (self._gated.declared, pinned) and self._root.is_dir():
            self._out.warnings.append(
                f"{PROJECT_FILE} changed during the turn. The earlier copy still holds for this run."
            )
        result = self._decide()
        if result:
            self._out.entries.append(result)
            self._tell(result)
        ended = TurnEnded(str(self._root), self._turn.time, self._declared.digest, outside)
        if result and result.held:
            changes = self._changes
            by_check = {path: content for path, content in changes.by_check.items() if path not in changes.contents}
            own = dict(islice(changes.of("own", "shared").items(), MAX_KEPT))
            ended = replace(ended, by_check=by_check, own=own)
        self._out.entries.append(ended)

    def _tell(self, result: Checked) -> None:
        if result.held:
            self._out.holds.append(decision.to_agent(result, self._output))
        elif result.note == _HAS_MISTAKE:
            pass  # the mistake was named when it was found, and once is enough
        elif text := decision.to_person(result):
            (self._out.mentions if result.state == "untrusted" else self._out.warnings).append(text)

    def _report_scope(self) -> tuple[str, ...]:
        allowed = self._turn.scopes[str(self._root)]
        if allowed is None:
            return ()
        names = [
            name_excerpt(path) + _UNCERTAIN.get(owner, "")
            for path, owner in sorted(self._changes.owners.items())
            if owner != "foreign" and not scope.allows(allowed, self._root, self._root / path)
        ]
        outside = [name for name in names if name not in self._work.reported]
        if outside:
            more = f" and {len(outside) - _LISTED} more" if len(outside) > _LISTED else ""
            self._out.warnings.append(f"Changed outside the scope, and left so: {', '.join(outside[:_LISTED])}{more}")
        return tuple(outside[:MAX_KEPT])

    def _decide(self) -> Checked | None:
        """None if there is nothing new to say."""
        approved = approval_of(self._root, places(self._environment).state).checks
        check = approved.get(self._declared.check_digest or "") or approved.get(self._gated.pinned.check or "")
        named = check or self._declared.check
        result = Checked(str(self._root), "unchanged", self._turn.time)
        if not self._root.is_dir():
            note = f"The turn's work in {name_excerpt(str(self._root))} is unverified, since that folder is gone."
            return replace(result, state="unverified", note=note) if self._is_due() else self._superseding(result)
        if named is None:
            return self._without_check(result)
        result = replace(result, command=excerpt(named.line), max_attempts=named.attempts)
        if not self._is_due():
            return self._in_doubt(result) if self._is_in_doubt() else self._superseding(result)
        if check is None:
            note = f"The check `{result.command}` did not run: approve it with `loopwarden trust`."
            return replace(result, state="untrusted", note=note)
        result = self._verdict(check, result)
        if self._changes.doubt and result.state == "green":
            result = self._in_doubt(result)
        ledger, earlier = self._turn.ledger, self._earlier
        this_turn = earlier if earlier and earlier.time > ledger.prompted_at else None
        return decision.decide(result, this_turn, ledger.refusals, self._reason_to_release(), self._turn.asks)

    def _without_check(self, result: Checked) -> Checked | None:
        had_check = self._gated.pinned.check is not None
        if self._declared.is_broken and self._is_due():
            return replace(result, state="unverified", note=_HAS_MISTAKE)
        if had_check and self._is_due():
            note = f"The turn is unverified: the check was taken out of {PROJECT_FILE}, and was never approved."
            return replace(result, state="unverified", note=note)
        has_scope = self._turn.scopes[str(self._root)] is not None
        if has_scope and self._ran_a_command and self._changes.doubt:
            return self._in_doubt(result)
        return self._superseding(result)

    def _is_due(self) -> bool:
        if self._checked_changes("own", "shared", "inherited", "doubtful"):
            return True
        acted = any(span.may_write for span in self._spans)
        if self._changes.doubt:
            return acted
        # Git sees no change since the check last ran, but a command can change what git ignores.
        verdict = self._gated.verdict
        return acted and verdict is not None and verdict.whole_state == self._changes.whole_state()

    def _is_in_doubt(self) -> bool:
        return bool(self._changes.doubt) and any(span.reach != "unlikely" for span in self._spans)

    def _in_doubt(self, result: Checked) -> Checked:
        note = f"The turn is unverified, since git cannot tell what changed ({self._changes.doubt})."
        return replace(result, state="unverified", note=note)

    def _superseding(self, unchanged: Checked) -> Checked | None:
        """No check is due. An earlier decision stands, unless it was about this work or a command has run since."""
        earlier = self._earlier
        if earlier is None or earlier.state == "unchanged":
            return None
        is_about_this_work = earlier.time >= (self._work.began or 0)
        return unchanged if is_about_this_work or (earlier.state == "green" and self._ran_a_command) else None

    def _checked_changes(self, *owners: Owner) -> dict[str, str]:
        return {path: content for path, content in self._changes.of(*owners).items() if path in self._under_check}

    def _is_under_check(self, path: str) -> bool:
        """A nested repository stands alone, and so does a submodule that has a check of its own."""
        inner = repository_root(path_of(self._root, path).parent) or self._root
        if inner == self._root or not inner.is_relative_to(self._root):
            return True
        is_submodule = any(path.startswith(f"{folder}/") for folder in submodules_of(self._root))
        gated = self._turn.ledger.repositories.get(str(inner))
        return is_submodule and not (gated and gated.pinned.check)

    def _verdict(self, check: Check, result: Checked) -> Checked:
        if standing := self._standing_verdict():
            return replace(standing, time=result.time)
        own_paths = self._changes.of("own", "shared", "inherited")
        scripts = [word for word in check.line.split() if word.removeprefix("./") in own_paths]
        self._out.mentions += [f"The agent changed {excerpt(script)}, which the check names." for script in scripts]
        with one_at_a_time(self._root, places(self._environment).state):
            ran = self._run(check)
            if self._changes.look_again() and ran.exit_code is not None:
                ran = self._run(check)
                self._changes.look_again()
        own_state = digest_of_files(self._checked_changes("own", "shared", "inherited"))
        result = replace(result, own_state=own_state, whole_state=self._changes.whole_state())
        if ran.exit_code == 0:
            return replace(result, state="green")
        self._output = last_lines(ran.output)
        if ran.exit_code is None:
            said = f"It was ended after {check.timeout:g} s."
            return replace(result, state="timed-out", failure=(said,), fingerprint=digest("timeout"))
        failed = failure(lines_of(ran.output), ran.exit_code, "")
        if ran.exit_code in (NOT_FOUND, NOT_RUNNABLE) and not scripts:
            note = f"The turn is unverified: the check `{result.command}` cannot run. {excerpt(failed.headline)}"
            return replace(result, state="missing", note=note)
        facts = fact_digests(failed)
        already_red = bool(facts) and facts <= self._gated.already_red
        return replace(
            result, state="red", failure=main_facts(failed), fingerprint=failed.fingerprint, already_red=already_red
        )

    def _standing_verdict(self) -> Checked | None:
        """The refusal before this one, if nothing has changed or been run since."""
        earlier = self._earlier
        if earlier is None or not earlier.held or self._changes.doubt:
            return None
        calls = [span for span in self._spans if span.reach != "unlikely"]
        called_since = any((span.ended or span.began) > earlier.time or span.left_a_job for span in calls)
        return earlier if not called_since and earlier.whole_state == self._changes.whole_state() else None

    def _run(self, check: Check) -> CheckRun:
        return run_check(check, self._root, self._environment, min(check.timeout, self._deadline - time.monotonic()))

    def _reason_to_release(self) -> str | None:
        if handoff := self._handoff():
            return f"The agent needs you: {handoff}"
        if self._turn.stopped:
            return "The agent was stopped in a loop."
        if self._checked_changes("own", "shared"):
            return None
        acted_in_this_turn = any(span.may_write and span.turn == "current" for span in self._spans)
        if self._changes.doubt and acted_in_this_turn:
            return None
        if self._changes.doubt or self._checked_changes("doubtful", "foreign"):
            return "The turn was not held, since the cause may be a change that it did not make."
        verdict = self._gated.verdict
        was_let_go_red = verdict is not None and verdict.state != "green" and not verdict.held
        if was_let_go_red and not self._checked_changes("inherited"):
            return "No file has changed since it last failed."
        return None

    def _handoff(self) -> str | None:
        ledger, turn = self._turn.ledger, self._turn
        if ledger.handoff:
            return ledger.handoff.text
        for stamp in stamps.stamps(self._root, "handoff"):
            is_nameless = not (stamp.run or stamp.thread)
            ours = stamp.is_by(turn.run, turn.thread) or (is_nameless and not self._others)
            if ours and max(ledger.prompted_at, self._gated.pinned.time) < stamp.time <= time.time():
                return stamp.text
        return None
