"""How a run with a single prompt has ended, as far as the run after it needs to know."""

from msgspec import Struct

from loopwarden.bounded import BoundedDict
from loopwarden.digests import checksum
from loopwarden.engine import silencing
from loopwarden.engine.diagnoses.explaining import attempt_in
from loopwarden.engine.events import MAIN_AGENT
from loopwarden.engine.evidence import result_of
from loopwarden.engine.observations import Observation, SeenCall, SeenMessage, SeenPrompt
from loopwarden.engine.rules import Rules
from loopwarden.engine.spent import Spent

_MAX_RESULTS = 60
_MAX_TRIED = 4
_NEAR_THE_END = 12  # calls


class LastFailure(Struct, frozen=True):
    key: str
    command: str
    excerpt: str
    where: str = ""
    call: int | None = None  # None for the failure of a declared check


class Result(Struct, frozen=True, array_like=True):
    """Checksums of a call and of what it gave."""

    call: int
    answer: int
    only_looks: bool


class RunEnding(Struct, frozen=True):
    id: str
    prompt: str  # a digest
    topic: str
    spent: Spent
    failure: LastFailure | None
    passes: int  # the most tests that passed at once
    has_changed: bool
    tried: tuple[str, ...]
    edited: tuple[str, ...]
    results: tuple[Result, ...]
    last_words: str


class EndingTracker:
    def __init__(self) -> None:
        self._prompt: SeenPrompt | None = None
        self._has_second_prompt = False
        self._latest_call = 0
        self._failed: SeenCall | None = None
        self._passes = 0
        self._has_changed = False
        self._is_work_green = False  # tests have passed since the latest edit
        self._tried: BoundedDict[str, None] = BoundedDict(_MAX_TRIED)
        self._edited: BoundedDict[str, None] = BoundedDict(_MAX_TRIED)
        self._results: BoundedDict[int, Result] = BoundedDict(_MAX_RESULTS)
        self._last_words = ""

    @property
    def only_prompt(self) -> SeenPrompt | None:
        """A second prompt shows that a person is there."""
        return None if self._has_second_prompt else self._prompt

    def see(self, seen: Observation) -> None:
        if self._has_second_prompt:
            return
        if isinstance(seen, SeenCall):
            self._see_call(seen)
        elif isinstance(seen, SeenMessage):
            if seen.agent == MAIN_AGENT:
                self._last_words = seen.excerpt
        elif not seen.automatic:
            self._has_second_prompt = self._prompt is not None
            self._prompt = seen

    def of_run(self, id: str, spent: Spent, rules: Rules, *, is_attended: bool | None) -> RunEnding | None:
        """None for a run that a person took part in."""
        prompt = self.only_prompt
        if prompt is None or is_attended:
            return None
        return RunEnding(
            id=id,
            prompt=prompt.digest,
            topic=prompt.topic.hex(),
            spent=spent,
            failure=self._last_failure(rules),
            passes=self._passes,
            has_changed=self._has_changed,
            tried=tuple(self._tried),
            edited=tuple(self._edited),
            results=tuple(self._results.values()),
            last_words=self._last_words,
        )

    def _see_call(self, call: SeenCall) -> None:
        self._latest_call = max(self._latest_call, call.number)
        if call.ending in ("blocked", "cancelled"):
            return
        self._note_changes(call)
        self._passes = max(self._passes, call.passes)
        if call.role != "nothing" and call.outline.plan is None:
            result = Result(checksum(call.call_key), checksum(call.result_key), call.role in ("read", "search", "wait"))
            self._results[result.call] = result
        if call.role == "run":
            self._see_command(call)

    def _note_changes(self, call: SeenCall) -> None:
        is_fix = call.tries_a_fix and not call.fingerprint
        if call.edited or call.rewrites or is_fix or "commits" in call.traits:
            self._has_changed = True
        if call.edited or is_fix:
            self._tried[_attempt_in(call)] = None
        if call.edited:
            self._is_work_green = False
            self._edited.update(dict.fromkeys(path for path in call.edited if path != "."))

    def _see_command(self, call: SeenCall) -> None:
        """A command that works shows that the agent found a way on, unless it only tidies up."""
        if call.fingerprint:
            self._failed = call
        elif call.outcome == "passed" and not _only_tidies_up(call):
            self._failed = None
            self._is_work_green = self._is_work_green or (self._has_changed and call.passes > 0)

    def _last_failure(self, rules: Rules) -> LastFailure | None:
        call = self._failed
        if call is None or self._latest_call - call.number > _NEAR_THE_END:
            return None
        is_beside_the_work = self._is_work_green and not call.tally
        is_exempt = "allowed" in call.traits or silencing.key_of(call) in rules.silenced
        if is_beside_the_work or is_exempt:
            return None
        command = call.shown.command or call.label
        return LastFailure(silencing.key_of(call), command, result_of(call), call.shown.where, call.number)


def _attempt_in(call: SeenCall) -> str:
    """A command that edits says what it changes, which the next run cannot remember."""
    return call.shown.command or call.label if "shell" in call.traits else attempt_in(call)


def _only_tidies_up(call: SeenCall) -> bool:
    return call.label.startswith(("git ", "loopwarden ")) or "commits" in call.traits or "silent" in call.traits
