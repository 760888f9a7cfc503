"""The end of a turn: report what left the scope, and run the check if it is due. This runs in the hook's process."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from msgspec.structs import replace

from loopwarden.digests import digest
from loopwarden.engine.failures.assessment import failure
from loopwarden.engine.failures.noise import lines_of
from loopwarden.gates import decision, scope
from loopwarden.gates.changes import Changes
from loopwarden.gates.check import CheckRun, one_at_a_time, run_check
from loopwarden.gates.entries import Checked, GateEntry, TurnEnded
from loopwarden.gates.failure import fact_digests, last_lines, main_causes
from loopwarden.gates.ledger import declaration_digest
from loopwarden.gates.ownership import Owner
from loopwarden.gates.release import reason_to_release
from loopwarden.gates.repository import digest_of_files
from loopwarden.gates.shortcuts import last_result
from loopwarden.gates.shortcuts.review import with_shortcuts, with_standing_shortcuts
from loopwarden.gates.trust import approval_of
from loopwarden.gates.turn import Turn, TurnInRepository
from loopwarden.gates.work import MAX_KEPT
from loopwarden.places import places
from loopwarden.redact import excerpt, name_excerpt
from loopwarden.settings import PROJECT_FILE, Check

DEADLINE = 3500  # seconds for all checks together, which is below the timeout of the installed hook

_TIME_TO_REPLY = 10  # seconds
_LISTED = 10  # paths
_HAS_MISTAKE = f"The turn is unverified: {PROJECT_FILE} has a mistake."
_CHECK_TAKEN_OUT = f"The turn is unverified: the check was taken out of {PROJECT_FILE}, and was never approved."
_DECLARATION_CHANGED = f"{PROJECT_FILE} changed during the turn. The earlier copy still holds for this run."
_UNCERTAIN: dict[Owner, str] = {"shared": " (perhaps by another run)", "doubtful": " (perhaps not by this run)"}


@dataclass
class Review:
    entries: list[GateEntry] = field(default_factory=list)
    holds: list[str] = field(default_factory=list)  # for the agent
    warnings: list[str] = field(default_factory=list)  # for the person
    mentions: list[str] = field(default_factory=list)  # for the person, once in a run


def review(turn: Turn, environment: Mapping[str, str]) -> Review:
    found = Review()
    deadline = time.monotonic() + DEADLINE - _TIME_TO_REPLY
    for here in turn.repositories:
        _Reviewer(turn, here, environment, deadline, found).review()
    return found


class _Reviewer:
    """A reviewer looks at the turn's work in one repository, and adds what it finds to the review."""

    def __init__(
        self, turn: Turn, here: TurnInRepository, environment: Mapping[str, str], deadline: float, found: Review
    ) -> None:
        self._turn = turn
        self._here = here
        self._root = Path(here.root)
        self._environment = environment
        self._state_folder = places(environment).state
        self._deadline = deadline
        self._found = found
        self._changes = Changes(here, turn.roots_with_check, environment)
        self._output: list[str] = []  # the last lines of a check that failed

    def review(self) -> None:
        ended = TurnEnded(self._here.root, self._turn.time, self._here.declared.digest, self._report_scope())
        self._report_changed_declaration()
        if result := self._decide():
            self._found.entries.append(result)
            self._tell(result)
            if result.held:
                ended = self._with_changes(ended)
        self._found.entries.append(ended)

    def _report_scope(self) -> tuple[str, ...]:
        """Warn of the changes outside the scope that have not been reported yet, and return them."""
        allowed = self._here.scope
        if allowed is None:
            return ()
        names = [
            name_excerpt(path) + _UNCERTAIN.get(owner, "")
            for path, owner in sorted(self._changes.owners.items())
            if owner != "foreign" and not scope.allows(allowed, self._root, self._root / path)
        ]
        outside = [name for name in names if name not in self._here.work.reported]
        if outside:
            self._found.warnings.append(f"Changed outside the scope, and left so: {_listed(outside)}")
        return tuple(outside[:MAX_KEPT])

    def _report_changed_declaration(self) -> None:
        gated = self._here.gated
        known = (gated.declared, declaration_digest(gated.pinned.check, gated.pinned.scope))
        if self._here.declared.digest not in known and self._root.is_dir():
            self._found.warnings.append(_DECLARATION_CHANGED)

    def _tell(self, result: Checked) -> None:
        if result.held:
            self._found.holds.append(decision.to_agent(result, self._output))
        elif result.note == _HAS_MISTAKE:
            pass  # the mistake was named when it was found, and once is enough
        elif result.state == "untrusted":
            self._found.mentions.append(result.note)
        elif text := decision.to_person(result):
            self._found.warnings.append(text)

    def _with_changes(self, ended: TurnEnded) -> TurnEnded:
        """The turn goes on, and its next end must still know which changes were the run's and which the check's."""
        changes = self._changes
        by_check = {path: content for path, content in changes.by_check.items() if path not in changes.contents}
        own = dict(islice(changes.of("own", "shared").items(), MAX_KEPT))
        return replace(ended, by_check=by_check, own=own)

    def _decide(self) -> Checked | None:
        """Return None if there is nothing new to say."""
        unchanged = Checked(self._here.root, "unchanged", self._turn.time)
        if not self._root.is_dir():
            return self._without_folder(unchanged)
        approved = self._approved_check()
        check = approved or self._here.declared.check
        if check is None:
            return self._without_check(unchanged)
        unchanged = replace(unchanged, command=excerpt(check.line), max_attempts=check.attempts)
        if not self._is_due():
            return self._not_due(unchanged)
        if not approved:
            note = f"The check `{unchanged.command}` did not run: approve it with `loopwarden trust`."
            return replace(unchanged, state="untrusted", note=note)
        result = self._standing_refusal() or self._check(check, unchanged)
        if result.state == "green" and self._changes.doubt:
            result = self._in_doubt(result)
        if result.state == "green":
            result, warnings = with_shortcuts(result, check, self._here.gated, self._changes, self._state_folder)
            self._found.warnings += warnings
        last_result.remember(result, self._state_folder)
        return decision.decide(
            result,
            earlier=self._earlier_in_this_turn(),
            refusals=self._turn.refusals,
            release=reason_to_release(self._turn, self._here, self._changes),
            asks=self._turn.asks,
        )

    def _approved_check(self) -> Check | None:
        """The check that is declared now comes before the one that was pinned."""
        approved = approval_of(self._root, self._state_folder).checks
        for check_digest in (self._here.declared.check_digest, self._here.gated.pinned.check):
            if check_digest in approved:
                return approved[check_digest]
        return None

    def _earlier_in_this_turn(self) -> Checked | None:
        earlier = self._here.earlier
        if earlier and earlier.time > self._turn.prompted_at:
            return earlier
        return None

    def _is_due(self) -> bool:
        if self._changes.under_check("own", "shared", "inherited", "doubtful"):
            return True
        if not self._here.work.may_have_written:
            return False
        if self._changes.doubt:
            return True
        # Git sees no change since the check last ran, but a command can change what git ignores.
        latest = self._here.gated.last_result
        return latest is not None and latest.whole_state == self._changes.whole_state()

    def _without_folder(self, unchanged: Checked) -> Checked | None:
        if self._is_due():
            note = f"The turn's work in {name_excerpt(self._here.root)} is unverified, since that folder is gone."
            return _unverified(unchanged, note)
        return self._if_superseding(unchanged)

    def _without_check(self, unchanged: Checked) -> Checked | None:
        if self._here.declared.is_broken and self._is_due():
            return _unverified(unchanged, _HAS_MISTAKE)
        if self._here.gated.pinned.check and self._is_due():
            return _unverified(unchanged, _CHECK_TAKEN_OUT)
        may_have_left_scope = self._here.scope is not None and self._here.work.ran_a_command
        if may_have_left_scope and self._changes.doubt:
            return self._in_doubt(unchanged)
        return self._if_superseding(unchanged)

    def _not_due(self, unchanged: Checked) -> Checked | None:
        if self._changes.doubt and not self._here.work.is_harmless:
            return self._in_doubt(unchanged)
        return self._if_superseding(unchanged)

    def _in_doubt(self, result: Checked) -> Checked:
        note = f"The turn is unverified, since git cannot tell what changed ({self._changes.doubt})."
        return _unverified(result, note)

    def _if_superseding(self, unchanged: Checked) -> Checked | None:
        """No check is due. An earlier decision stands, unless it was about this work or a command has run since."""
        earlier, work = self._here.earlier, self._here.work
        if earlier is None or earlier.state == "unchanged":
            return None
        is_about_this_work = earlier.time >= work.began
        is_stale_green = earlier.state == "green" and work.ran_a_command
        if is_about_this_work or is_stale_green:
            return with_standing_shortcuts(unchanged, self._here.gated)
        return None

    def _standing_refusal(self) -> Checked | None:
        """Return the refusal before this one, if nothing has changed or been run since."""
        earlier = self._here.earlier
        if earlier is None or not earlier.held:
            return None
        if self._changes.doubt or self._here.work.was_active_after(earlier.time):
            return None
        if earlier.whole_state != self._changes.whole_state():
            return None
        return replace(earlier, time=self._turn.time)

    def _check(self, check: Check, result: Checked) -> Checked:
        scripts = self._scripts_changed_by_agent(check)
        self._found.mentions += [f"The agent changed {excerpt(script)}, which the check names." for script in scripts]
        ran = self._run_until_settled(check)
        own_state = digest_of_files(self._changes.under_check("own", "shared", "inherited"))
        result = replace(result, own_state=own_state, whole_state=self._changes.whole_state())
        if ran.exit_code == 0:
            return replace(result, state="green")
        self._output = last_lines(ran.output)
        if ran.exit_code is None:
            said = f"It was ended after {check.timeout:g} s."
            return replace(result, state="timed-out", failure=(said,), fingerprint=digest("timeout"))
        lines = lines_of(ran.output)
        failed = failure(lines, ran.exit_code, "")
        causes = main_causes(lines, failed, ran.exit_code)
        if ran.could_not_start and not scripts:
            note = f"The turn is unverified: the check `{result.command}` cannot run. {causes[0]}"
            return replace(result, state="missing", note=note)
        facts = fact_digests(failed)
        already_red = bool(facts) and facts <= self._here.gated.already_red
        return replace(result, state="red", failure=causes, fingerprint=failed.fingerprint, already_red=already_red)

    def _scripts_changed_by_agent(self, check: Check) -> list[str]:
        changed = self._changes.of("own", "shared", "inherited")
        return [word for word in check.line.split() if word.removeprefix("./") in changed]

    def _run_until_settled(self, check: Check) -> CheckRun:
        """A check that changes files, as a formatter does, runs once more."""
        with one_at_a_time(self._root, self._state_folder):
            ran = self._run(check)
            changed_files = self._changes.look_again()
            if changed_files and ran.exit_code is not None:
                ran = self._run(check)
                self._changes.look_again()
        return ran

    def _run(self, check: Check) -> CheckRun:
        seconds = min(check.timeout, self._deadline - time.monotonic())
        return run_check(check, self._root, self._environment, seconds)


def _unverified(result: Checked, note: str) -> Checked:
    return replace(result, state="unverified", note=note)


def _listed(names: list[str]) -> str:
    first = ", ".join(names[:_LISTED])
    if len(names) > _LISTED:
        return f"{first} and {len(names) - _LISTED} more"
    return first
