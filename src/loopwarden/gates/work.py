"""A run's calls in one repository, and when each of them could change it."""

from typing import Literal

from msgspec import Struct, field

from loopwarden.bounded import BoundedDict
from loopwarden.engine.observations import SeenCall
from loopwarden.gates.entries import Baselined, Missed, Ran, Reach, Wrote

MAX_KEPT = 2000  # calls of one turn, and paths


class Span(Struct):
    """The time in which one call could change a repository."""

    began: float
    ended: float | None = None
    reach: Reach | None = None  # None for an edit, which changes only what it names
    paths: dict[str, frozenset[int] | None] = {}  # the files that it names, with the words of `Wrote`
    removes: set[str] = set()  # files and folders
    is_check: bool = False
    left_a_job: bool = False
    # A call is "abandoned" if the turn was interrupted while it ran. No host says when that was.
    turn: Literal["current", "interrupted", "abandoned"] = "current"

    @property
    def may_write(self) -> bool:
        return self.reach == "writes" or bool(self.paths)

    @property
    def is_command(self) -> bool:
        return self.reach in ("writes", "looks")

    @property
    def is_harmless(self) -> bool:
        return self.reach == "unlikely"

    @property
    def may_still_run(self) -> bool:
        return self.ended is None or self.left_a_job


class Work(Struct):
    """A run's calls in one repository since its last turn was let go. An interrupted turn is never let go."""

    baseline: Baselined | None = None
    began: float = 0
    spans: dict[int, Span] = field(default_factory=lambda: BoundedDict(MAX_KEPT))  # by the call's number
    missed_start: bool = False  # a call ran before there was a baseline
    own: dict[str, str] = {}  # changes found to be this turn's when it was held
    inherited: dict[str, str] = {}  # the same, of an interrupted turn
    by_check: dict[str, str] = {}
    reported: set[str] = set()  # as outside the scope
    stays_open: bool = False  # the latest decision did not settle it

    @property
    def awaits_baseline(self) -> bool:
        return self.baseline is None and any(span.ended is None for span in self.spans.values())

    @property
    def current_spans(self) -> list[Span]:
        return [span for span in self.spans.values() if span.turn == "current"]

    @property
    def may_have_written(self) -> bool:
        return any(span.may_write for span in self.spans.values())

    @property
    def ran_a_command(self) -> bool:
        return any(span.is_command for span in self.spans.values())

    @property
    def is_harmless(self) -> bool:
        return all(span.is_harmless for span in self.spans.values())

    def was_active_after(self, time: float) -> bool:
        spans = [span for span in self.spans.values() if not span.is_harmless]
        if any(span.left_a_job for span in spans):
            return True
        return any((span.ended or span.began) > time for span in spans)

    def apply(self, entry: Baselined | Wrote | Ran | Missed, latest_call: int) -> None:
        match entry:
            case Baselined():
                if self.spans and self.baseline is None:
                    self.baseline = entry
            case Wrote():
                span = self._span(entry.number or latest_call, entry.time)
                if entry.removes:
                    span.removes.update(entry.paths)
                else:
                    span.paths.update(dict.fromkeys(entry.paths, entry.words))
            case Ran():
                span = self._span(entry.number, entry.time)
                span.reach, span.is_check = entry.reach, entry.is_check
            case Missed():
                unused_number = min([0, *self.spans]) - 1
                self._span(unused_number, entry.time).reach = "writes"
                if self.baseline is None:
                    self.missed_start = True

    def end_span(self, call: SeenCall, time: float) -> None:
        span = self.spans[call.number]
        span.ended, span.turn = time, "current"
        span.left_a_job = "starts_job" in call.traits
        if call.ending == "refused":  # it may have waited long for the person, who was free to edit meanwhile
            span.reach, span.paths, span.removes = "unlikely", {}, set()
            return
        if call.outcome == "failed" or call.ending == "cancelled":
            span.paths = dict.fromkeys(span.paths)  # its words may never have reached the files
        if self.baseline is None and not span.is_harmless:
            self.missed_start = True

    def interrupt(self, time: float) -> None:
        for span in self.current_spans:
            if span.may_still_run:
                span.ended, span.turn, span.left_a_job = time, "abandoned", False
            else:
                span.turn = "interrupted"
        self.inherited, self.own = self.inherited | self.own, {}

    def _span(self, number: int, time: float) -> Span:
        self.began = self.began or time
        if number not in self.spans:
            self.spans[number] = Span(time)
        return self.spans[number]
