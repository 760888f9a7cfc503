"""What the journal holds about a run's gates. `live/journal/entries.py` says how these may change."""

from typing import Literal

from msgspec import Struct, field

CheckState = Literal["green", "red", "timed-out", "unverified", "untrusted", "missing", "unchanged"]
RED_STATES: tuple[CheckState, ...] = ("red", "timed-out")

# How likely a call is to write files that it does not name: a build does, `grep` might, and a question hardly.
Reach = Literal["writes", "looks", "unlikely"]


class RepositoryState(Struct, frozen=True):
    """What a repository holds, as its last commit and the differences from that."""

    head: str | None  # None before the first commit
    dirty: dict[str, str]  # the content of each path that may differ from it
    nested: dict[str, "RepositoryState"] = {}


class OutlinedTest(Struct, frozen=True, array_like=True):
    name: int  # a checksum, as each of the words is
    words: frozenset[int]  # of its body
    marks: int  # that skip it, or expect it to fail
    lead: frozenset[int] = frozenset()  # the words between the test before it and its name


class Outline(Struct, frozen=True, omit_defaults=True):
    """The tests or the configuration in a file, without any of its text."""

    tests: tuple[OutlinedTest, ...] = ()
    focused: int = 0  # marks such as `.only`
    parts: dict[str, str] = {}  # a digest of each table, section, script or target
    is_broken: bool = False  # it cannot be parsed


class Shortcut(Struct, frozen=True):
    """A change that can turn a check green without fixing anything."""

    phrase: str
    path: str
    before: dict[str, int]  # counts and checksums that the file will have again once the change is undone


class Pinned(Struct, frozen=True, tag="pinned"):
    """A repository's declaration before the agent could touch it."""

    root: str
    check: str | None  # its digest
    scope: tuple[str, ...] | None
    time: float


class Baselined(Struct, frozen=True, tag="baselined"):
    """A repository before the first call of a turn that could change it."""

    root: str
    state: RepositoryState | None = field(name="snapshot")
    error: str = ""
    outlines: dict[str, Outline] = {}  # of files that differ from the last commit
    failing: dict[str, frozenset[int]] = {}  # for each file, the names of tests that failed when they last ran


class Wrote(Struct, frozen=True, tag="wrote"):
    """A call has begun that names files to change."""

    root: str
    paths: tuple[str, ...]
    time: float
    number: int | None = None  # the first release left it out, and meant the latest call
    words: frozenset[int] | None = None  # checksums of a few words that it puts there, where the call shows them
    removes: bool = False  # the paths are files or folders that it deletes


class Ran(Struct, frozen=True, tag="ran"):
    """A call has begun that could write anywhere."""

    root: str
    number: int
    time: float
    is_check: bool = False
    reach: Reach = "writes"


class Missed(Struct, frozen=True, tag="missed"):
    """A hook failed, so from this time a call may have run of which nothing is known."""

    root: str
    time: float


class FoundRed(Struct, frozen=True, tag="found-red"):
    """The agent ran the check before it changed anything."""

    root: str
    facts: frozenset[str]  # digests


class Tried(Struct, frozen=True, tag="tried"):
    """The agent saw the check or a part of it fail, or saw all of it pass before it changed anything."""

    root: str
    failed: bool


class RefusedEdit(Struct, frozen=True, tag="refused-edit"):
    path: str
    time: float


class Stamped(Struct, frozen=True, tag="stamped"):
    """The agent has run `loopwarden stage` or `loopwarden handoff`."""

    kind: Literal["stage", "handoff"] = field(name="shelf")
    text: str
    time: float


class Checked(Struct, frozen=True, tag="checked"):
    """What was decided about one repository at the end of a turn."""

    root: str
    state: CheckState
    time: float
    command: str = ""
    held: bool = False
    attempts: int = 0  # refusals since the person's prompt
    max_attempts: int = 0
    failure: tuple[str, ...] = ()
    fingerprint: str | None = None
    repeated: bool = False
    already_red: bool = False
    note: str = ""
    own_state: str = ""  # a digest of this run's changes
    whole_state: str = ""  # and of all that the repository held
    shortcuts: tuple[str, ...] = ()  # what the run did to tests or configuration as the check turned green
    grounds: tuple[Shortcut, ...] = ()  # for those phrases

    @property
    def is_red(self) -> bool:
        return self.state in RED_STATES


class TurnEnded(Struct, frozen=True, tag="turn-ended"):
    """The agent tried to end its turn. It goes on if the `Checked` before this held it."""

    root: str
    time: float
    declared: str  # a digest of the declaration as the agent left it
    outside_scope: tuple[str, ...] = ()
    by_check: dict[str, str] = {}  # files that the check itself changed
    own: dict[str, str] = {}  # the run's changes as the check left them, if the turn goes on


GateEntry = Pinned | Baselined | Wrote | Ran | Missed | FoundRed | Tried | RefusedEdit | Stamped | Checked | TurnEnded
