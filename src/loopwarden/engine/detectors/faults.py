"""The faults that a person has reported lately, and what the agent did between two prompts."""

from collections import deque
from dataclasses import dataclass, field

from loopwarden.engine import patterns
from loopwarden.engine.detectors.streak import MAX_LISTED, Streak
from loopwarden.engine.observations import SeenCall, SeenMessage, SeenPrompt
from loopwarden.engine.speech.topic import are_alike

_MAX_REPORTS = 6


@dataclass(slots=True)
class Turn:
    """What the agent has done since the person's latest prompt."""

    prompt: SeenPrompt | None = None
    edited: set[str] = field(default_factory=set)
    has_acted: bool = False  # a restart or a changed setting is an attempt too
    last_words: SeenMessage | None = None  # hooks bring only the message that ends a turn, so no other counts

    @property
    def offers_fix(self) -> bool:
        if self.edited:
            return True
        return self.last_words is not None and self.last_words.claims_fix

    @property
    def is_attempt(self) -> bool:
        return self.has_acted or self.offers_fix

    def is_rejected_by(self, prompt: SeenPrompt) -> bool:
        """A mere "no" is about the fix, unless it answers another question."""
        if not prompt.says_no:
            return False
        asks = self.last_words is not None and self.last_words.asks
        return self.offers_fix and not asks

    def see_call(self, call: SeenCall) -> None:
        self.last_words = None
        if len(self.edited) < MAX_LISTED:
            self.edited.update(call.edited)
        if call.role in ("run", "other"):
            self.has_acted = True


@dataclass(eq=False, slots=True)
class Fault:
    streak: Streak = field(default_factory=lambda: Streak(patterns.COMPLAINT))
    reports: deque[SeenPrompt] = field(default_factory=lambda: deque(maxlen=_MAX_REPORTS))
    files: set[str] = field(default_factory=set)  # edited for its sake
    outright_rounds: int = 0
    # The rest is about the time since its latest report.
    reported_at: int = 0
    other_prompts: int = 0
    was_attempted: bool = False
    has_same_files_edited: bool = False
    is_set_aside: bool = False  # the person had other work done, in other files

    def has_error_of(self, prompt: SeenPrompt) -> bool:
        errors = {report.error_key for report in self.reports if report.error_key}
        return prompt.error_key in errors

    def has_moved_on_to(self, prompt: SeenPrompt) -> bool:
        """One pasted error after another, each of them new, is how a program is brought to run."""
        follows_an_error = bool(self.reports and self.reports[-1].error_key)
        has_new_error = bool(prompt.error_key) and not self.has_error_of(prompt)
        complains = prompt.complaint or prompt.says_still
        return follows_an_error and has_new_error and not complains

    def has_topic_of(self, prompt: SeenPrompt) -> bool:
        return any(are_alike(prompt.topic, report.topic) for report in self.reports)

    def may_be_part_of(self, older: "Fault") -> bool:
        """It was mentioned once and not called new, amid complaints of the other, and has no files of its own."""
        first = self.reports[0]
        stands_alone = any((self.streak.rounds, first.says_another, first.error_key))
        has_other_files = bool(self.files and older.files) and self.files.isdisjoint(older.files)
        return older.streak.rounds > 0 and not (stands_alone or has_other_files)

    def note_report(self, prompt: SeenPrompt, step: int) -> None:
        self.reports.append(prompt)
        self.reported_at = step
        self.other_prompts = 0
        self.was_attempted = self.has_same_files_edited = self.is_set_aside = False

    def take_in(self, part: "Fault") -> None:
        self.reports.extend(part.reports)
        self.files = self.files or part.files
        self.other_prompts = part.other_prompts
        self.is_set_aside = part.is_set_aside

    def note_edits(self, turn: Turn) -> None:
        is_in_same_files = not self.files.isdisjoint(turn.edited)
        if self._is_subject_of(turn.prompt):
            self.has_same_files_edited = is_in_same_files
            if len(self.files) < MAX_LISTED:
                self.files.update(turn.edited)
        elif not is_in_same_files:
            self.is_set_aside = True

    def _is_subject_of(self, prompt: SeenPrompt | None) -> bool:
        if prompt is None or not self.other_prompts:
            return True
        return self.has_topic_of(prompt) or not prompt.new_task
