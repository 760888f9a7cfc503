"""What is kept of an event: digests and masked excerpts, never a prompt, a file's content or a whole output.

The journal stores these, calls and messages as in `stored.py`. A `name=` is a stored name, which can never change.
"""

from typing import Literal

from msgspec import Struct, field

from loopwarden.engine.events import Ending
from loopwarden.engine.failures.outcome import Outcome
from loopwarden.engine.outline import SeenOutline

_CHECKSUM_BYTES = 4

Role = Literal["run", "edit", "read", "search", "wait", "nothing", "other"]

Trait = Literal[
    "allowed",  # the settings exempt it
    "shell",
    "opaque",  # an edit whose record names the files but not the change, so that all such edits look alike
    "commits",
    "sleeps",
    "starts_job",
    "pending",  # the result says that something is still under way, or to come back later
    "job_over",  # the result says that the job being polled has ended
    "moves_revision",  # bisect, stash or checkout: the next result is about other code
    "interrupts",  # a key press or a command that a busy terminal did not take
    "silent",  # no output
    "sounds_right",
    "sounds_wrong",
]


class Change(Struct, frozen=True):
    """One replacement in a file. `before` is None where the whole file was written."""

    path: str
    before: str | None
    after: str


class Symptom(Struct, frozen=True, omit_defaults=True):
    """A line of a result or a log which says that something is wrong."""

    key: int  # equal for the same trouble
    line: str
    entry: int | None = None  # equal where a log shows the very same entry again
    target: int | None = None  # equal for the same port, address or folder, where one is named
    stops_every_command: bool = False
    amount: int | None = None  # of what went wrong, as in "12 rows were rejected"


class Comparison(Struct, frozen=True, omit_defaults=True):
    """A failing assertion. Each number but the distance is a checksum."""

    subject: int
    found: int
    wanted: int
    distance: float  # between the two values
    is_bound: bool = False  # what is wanted is a limit, and no one value


class Shown(Struct, frozen=True, omit_defaults=True):
    """What people and agents are shown of a call. Nothing here is normalised, and no detector reads it."""

    result: str = ""  # the cause as it was printed, or a remark in brackets; empty in the first release's entries
    where: str = ""  # the cause's file, line and test, as far as the result does not give them
    command: str = ""  # where the label has lost the part that matters
    cause_key: str = ""  # equal for the same cause, however the command and the report are worded


class Diagnosis(Struct, frozen=True):
    """A fact that the events support. It quotes no file."""

    name: str
    fact: str


class Clues(Struct, frozen=True, omit_defaults=True):
    """What the diagnoses know of a call."""

    diagnosis: Diagnosis | None = None  # what this call shows by itself
    stack: tuple[str, ...] = ()  # the project's files that an exception ran through, the innermost last
    function: str = ""  # the innermost of the project's
    failing_line: int | None = None  # a checksum of the code at which it was raised
    installed_files: tuple[str, ...] = ()  # of the stack, below the folder of installed packages
    missing_module: str = ""
    interpreter: str = ""  # that misses it, or its folder of packages, if either shows
    packages: tuple[str, ...] = ()  # that an installer reports as present
    packages_folder: str = ""  # where it has them
    added_lines: frozenset[int] = frozenset()  # checksums of what an edit put in place of other text
    misses_its_text: bool = False  # the edit looked for text that is not in the file
    only_adds_prints: bool = False
    shows_debug_prints: bool = False
    may_try_it_out: bool = False  # it runs more than a build, a linter or git, or uses a tool such as a browser


class SeenCall:
    """A `StoredCall` has all of these facts at hand. A `DeferredCall` works the costly ones out when they are read."""

    __slots__ = ()

    number: int
    agent: str
    tool: str
    role: Role
    label: str  # the command, or the tool and what it was aimed at
    # Each key is equal for two calls that are alike in one respect; `observing/keys.py` says in which.
    call_key: str  # the same command in the same folder
    action_key: str  # rewordings: the same program and verb, or the same tool
    search_key: str | None
    outcome: Outcome
    ending: Ending
    result_key: str
    fingerprint: str | None
    error_key: int | None  # of the main error
    error_keys: frozenset[int]  # of every error that it reports
    bare_error_key: str | None
    answer_key: str | None
    tally: int  # failing tests or errors, where the output counts them
    passes: int  # passing tests, where the output counts them
    comparison: Comparison | None
    excerpt: str  # normalised, for comparing
    shown: Shown
    clues: Clues
    folder: str | None
    path: str | None
    lines: bytes  # a checksum for each line that a read showed
    edited: tuple[str, ...]
    rewrites: bool  # a formatter or a generator ran, which may have changed files that it does not name
    changes: tuple[Change, ...]
    edit_key: frozenset[int]
    traits: frozenset[Trait]
    symptoms: tuple[Symptom, ...]
    tries_a_fix: bool  # by an edit, a restart, a change of configuration, a rebuild or the like
    remedy: str | None  # which of the usual ones, such as a restart
    outline: SeenOutline
    batch: str | None
    id: str | None
    time: float | None

    @property
    def lists_packages(self) -> bool:
        return bool(self.clues.packages)

    @property
    def most_lines(self) -> int:
        """No fewer than `lines` has checksums, and quick to tell."""
        return len(self.lines) // _CHECKSUM_BYTES

    def result_to_keep(self) -> "str | SeenCall":
        """The result's key or, while that is yet to be worked out, the call that will give it."""
        return self.result_key


class SeenPrompt(Struct, frozen=True, tag="prompt", omit_defaults=True):
    agent: str
    digest: str
    automatic: bool = False
    complaint: str | None = None  # the few words that say so
    error_key: str | None = field(default=None, name="wall")  # equal where the same error is pasted
    reruns: int = 0  # how many repeats the person asks for
    time: float | None = None
    new_task: bool = False
    describes_fault: bool = False  # it says that something is wrong, without a plain complaint
    says_still: bool = False  # what it reports was reported before
    says_another: bool = False  # what it reports is new
    says_no: bool = False
    says_solved: bool = False
    topic: bytes = b""  # too coarse to give its words away; see `speech/topic.py`
    rewinds: bool = False


class SeenMessage:
    """A `StoredMessage` or a `DeferredMessage`, as with calls."""

    __slots__ = ()

    agent: str
    digest: str | None  # None for a remark too short to mean much
    excerpt: str
    repeats: int  # how often its dominant passage stands in it
    time: float | None
    claims_fix: bool  # it says that something is fixed, or asks whether it works now
    asks: bool  # it ends on any other question


class Intent(Struct, frozen=True):
    """A call that is about to be made."""

    agent: str
    call_key: str
    role: Role
    writes: tuple[str, ...]
    path: str | None


Observation = SeenCall | SeenPrompt | SeenMessage
