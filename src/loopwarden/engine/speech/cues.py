"""What a phrase can tell, and the form of a language's table."""

from dataclasses import dataclass
from enum import IntEnum, auto


class Cue(IntEnum):  # whose members are much quicker to look up in a set than a plain `Enum`'s
    UNCHANGED = auto()  # says by itself that a fix failed: "did not help", "same error"
    STILL = auto()
    AGAIN = auto()
    FAULT = auto()  # "crashes", "blank"
    PROBLEM = auto()  # a fault only with "still" or "again", since it has many other uses: "issue", "happens"
    NOT = auto()
    BEHAVES = auto()  # what a program should do, so that its negation is a fault: "loads", "shows"
    WORKS = auto()
    PRAISE = auto()  # as good as "it works" at the start of a prompt
    NO = auto()  # as an answer
    ANOTHER = auto()  # a fault that is called new: "a different error"
    BESIDES = auto()  # the subject changes: "now", "by the way"
    TASTE = auto()
    PERSONAL = auto()  # what people do, so that its negation is no fault: "understand", "tested"
    WISH = auto()  # the words that it governs state no fact: "if", "make sure"
    REQUEST = auto()  # the same, where a clause starts with it: "add", "rename"
    BUT = auto()  # starts a clause
    GO_ON = auto()
    RETRY = auto()
    FILLER = auto()  # assent, courtesy and oaths
    COMMON = auto()  # tells nothing of the subject; also a look-alike that hides a shorter phrase


@dataclass(frozen=True, eq=False)
class Language:
    """Each cue's phrases, parted by commas. Where several fit, the longest wins.

    `a/b` is either word, and `stem*` any word that starts so. `^` and `$` tie a phrase to a clause's start and end,
    fillers aside. Case, accents, apostrophes and doubled letters do not count. Nor do spaces in Chinese, Japanese and
    Korean, where they only part one choice from the next.
    """

    name: str
    phrases: dict[Cue, str]
    ends_with_verb: bool = False  # so a wish or a negation governs the words before it
