"""Read a case's rounds from its transcript, each with what led up to it. Nothing of this is stored."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from loopwarden.decoding.neutral import neutral
from loopwarden.decoding.recording import Recording
from loopwarden.engine.cases import Case, pattern_of
from loopwarden.engine.diagnoses.nearest_text import Miss
from loopwarden.engine.events import MAIN_AGENT, Event, Message, NeutralCall, Prompt
from loopwarden.engine.evidence import result_of
from loopwarden.engine.failures.noise import lines_of
from loopwarden.engine.observations import SeenCall
from loopwarden.engine.observing.parsed import ParsedCall
from loopwarden.engine.observing.shown import EDIT_APPLIED
from loopwarden.engine.rules import Rules
from loopwarden.engine.session import Session
from loopwarden.redact import masked_lines
from loopwarden.scan.changes import Line, changes_between, diff_of
from loopwarden.transcripts.formats import read_file

_MAX_LEAD_UP = 60  # items between two rounds
_BEFORE_FIRST_ROUND = 4  # items
_AFTER_LAST_ROUND = 6
_MAX_TEXT = 100_000  # characters of a prompt, a message or a command


class Said(NamedTuple):
    speaker: Literal["Person", "Prompt", "Agent"]  # a "Prompt" is one that no person typed
    lines: list[str]


class Did(NamedTuple):
    number: int
    command: list[str]
    result: str
    failed: bool
    only_looks: bool
    edits: bool
    diff: list[Line]

    @property
    def result_goes_without_saying(self) -> bool:
        return self.result == EDIT_APPLIED or (self.only_looks and not self.failed)


@dataclass(slots=True)
class Round:
    lead_up: list[Said | Did]
    left_out: int  # items before those
    act: Said | Did
    is_folded: bool = False  # it belongs to another pattern of the case
    output: list[str] = field(default_factory=list)
    compared_with: int | None = None  # the call of an earlier round
    changes: list[Line] = field(default_factory=list)
    is_identical: bool = False
    miss: Miss | None = None


@dataclass(slots=True)
class Story:
    prompt: Said | None = None  # the latest before the first round
    rounds: list[Round] = field(default_factory=list)
    afterwards: list[Said | Did] = field(default_factory=list)


def stories_of(path: str, run_index: int, cases: list[Case]) -> list[Story]:
    """A story for each case of the file's run at this index. Raises `UnreadableError`."""
    tellers = [_Teller(case) for case in cases]
    _read_to(tellers, path, lambda index, _: index == run_index)
    return [teller.story for teller in tellers]


def call_in(path: str, run_id: str | None, number: int, case: Case | None) -> Round | None:
    """One call, as a round of its case or else by itself. Raises `UnreadableError`."""
    teller = _Teller(case) if case else _CallTeller(number)
    _read_to([teller], path, lambda _, run: run.id in (None, run_id))  # a file may give the id after the first calls
    return next((each for each in teller.story.rounds if isinstance(each.act, Did) and each.act.number == number), None)


def _read_to(
    tellers: "Sequence[_Teller | _CallTeller]", path: str, is_wanted: Callable[[int, Recording], bool]
) -> None:
    session = Session(Rules())
    recordings: list[Recording] = []

    def tell(index: int, event: Event) -> None:
        if not is_wanted(index, recordings[index]):
            return
        plain = neutral(event)
        [seen] = session.observe_deferred([plain])
        for teller in tellers:
            if isinstance(plain, NeutralCall) and isinstance(seen, SeenCall):
                teller.see_call(plain, seen, session.latest_miss)
            elif isinstance(plain, Prompt | Message):
                teller.see_words(plain, seen.agent)

    def start(format: str) -> Recording:
        recordings.append(Recording(format, partial(tell, len(recordings))))
        return recordings[-1]

    read_file(Path(path), start)
    for recording in recordings:
        recording.finish()


class _CallTeller:
    """Tells of a call that is in no loop, with what its agent said just before."""

    def __init__(self, number: int) -> None:
        self.story = Story()
        self._number = number
        self._latest_words: dict[str, Prompt | Message] = {}  # by agent, since its latest call

    def see_words(self, words: Prompt | Message, agent: str) -> None:
        self._latest_words[agent] = words

    def see_call(self, call: NeutralCall, seen: SeenCall, miss: Miss | None) -> None:
        words = self._latest_words.pop(seen.agent, None)
        if seen.number == self._number:
            lead_up: list[Said | Did] = [_said(words)] if words else []
            self.story.rounds.append(Round(lead_up, 0, _did(call, seen), output=_output_of(call), miss=miss))


class _Teller:
    def __init__(self, case: Case) -> None:
        self.story = Story()
        self._case = case
        self._calls = set(case.all_calls)
        self._first, self._last = min(self._calls, default=0), max(self._calls, default=0)
        # A complaint's rounds are prompts, and its calls only mark where those stand.
        self._marks = set(case.calls or (0,)) if case.kind == "complaint" else set()
        self._latest_call = 0
        self._lead_up: deque[Said | Did] = deque(maxlen=_MAX_LEAD_UP)
        self._items_since_round = 0
        self._latest_by_key: dict[str, Round] = {}

    def see_words(self, words: Prompt | Message, agent: str) -> None:
        if agent != self._case.agent or self._has_all():
            return
        said = _said(words)
        if said.speaker == "Person" and self._latest_call in self._marks:
            self._add_round(said)
        elif isinstance(words, Prompt) and not self.story.rounds and self._latest_call <= self._first:
            if said.speaker == "Person" or self.story.prompt is None:
                self.story.prompt = said
        else:
            self._add(said)

    def see_call(self, call: NeutralCall, seen: SeenCall, miss: Miss | None) -> None:
        self._latest_call = max(self._latest_call, seen.number)
        is_round = seen.number in self._calls and seen.number not in self._marks
        is_too_early = seen.number < self._first - _BEFORE_FIRST_ROUND
        is_of_agent = seen.agent == self._case.agent or pattern_of(self._case).spans_agents
        if is_round:
            self._add_call_round(call, seen, miss)
        elif is_too_early:
            self._lead_up.clear()
        elif is_of_agent and not self._has_all():
            self._add(_did(call, seen))

    def _has_all(self) -> bool:
        return len(self.story.afterwards) == _AFTER_LAST_ROUND

    def _add(self, item: Said | Did) -> None:
        is_over = self._latest_call > self._last or (self._latest_call == self._last and not self._marks)
        if is_over:
            self.story.afterwards.append(item)
        else:
            self._lead_up.append(item)
            self._items_since_round += 1

    def _add_round(self, act: Said | Did) -> Round:
        lead_up = list(self._lead_up)
        left_out = self._items_since_round - len(lead_up)
        if not self.story.rounds:
            lead_up, left_out = lead_up[-_BEFORE_FIRST_ROUND:], 0
        self.story.rounds.append(Round(lead_up, left_out, act))
        self._lead_up.clear()
        self._items_since_round = 0
        return self.story.rounds[-1]

    def _add_call_round(self, call: NeutralCall, seen: SeenCall, miss: Miss | None) -> None:
        earlier = self._latest_by_key.get(seen.call_key)
        is_folded = seen.number not in self._case.calls
        if earlier is None and not (is_folded or pattern_of(self._case).has_steps):
            earlier = next((each for each in reversed(self.story.rounds) if not each.is_folded), None)
        new = self._latest_by_key[seen.call_key] = self._add_round(_did(call, seen))
        new.is_folded = is_folded
        new.output = _output_of(call)
        new.miss = miss
        if earlier and isinstance(earlier.act, Did):
            new.compared_with = earlier.act.number
            new.is_identical = new.output == earlier.output
            new.changes = changes_between(earlier.output, new.output)


def _did(call: NeutralCall, seen: SeenCall) -> Did:
    parsed = ParsedCall(call)
    command = _lines_in(parsed.line) if parsed.line and not parsed.patch else [seen.label]
    result = "Refused by loopwarden" if seen.ending == "blocked" else result_of(seen)
    return Did(
        seen.number,
        command,
        result,
        failed=bool(seen.fingerprint),
        only_looks=seen.role in ("read", "search"),
        edits=seen.role == "edit" or bool(seen.edited),
        diff=diff_of(parsed),
    )


def _output_of(call: NeutralCall) -> list[str]:
    return [line for line in masked_lines("\n".join(lines_of(call.output))) if line]


def _said(words: Prompt | Message) -> Said:
    return Said(_speaker_of(words), _lines_in(words.text.strip()))


def _speaker_of(words: Prompt | Message) -> Literal["Person", "Prompt", "Agent"]:
    if isinstance(words, Message):
        return "Agent"
    return "Prompt" if words.automatic or words.agent != MAIN_AGENT else "Person"


def _lines_in(text: str) -> list[str]:
    lines = masked_lines(text[:_MAX_TEXT])
    is_cut = len(text) > _MAX_TEXT
    # The last line may hold half a secret, too little to know it by.
    return [*lines[:-1], "…"] if is_cut else lines
