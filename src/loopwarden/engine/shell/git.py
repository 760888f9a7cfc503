"""What a git command does to the files in the work tree."""

from typing import Literal

from loopwarden.engine.shell.script import Step
from loopwarden.regexes import regex

Effect = Literal[
    "search",
    "read",
    "write",
    "tidy",  # it changes only the index, the list of stashes or untracked files
    "run",  # anything else, such as `commit` and `push`
]

_OPTIONS_WITH_VALUE = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env")
_READS = frozenset(
    """
    status log diff show blame annotate branch remote rev-parse rev-list ls-files ls-tree describe cat-file reflog
    shortlog show-ref show-branch for-each-ref name-rev merge-base diff-tree diff-index diff-files range-diff cherry
    whatchanged check-ignore check-attr count-objects help version
    """.split()  # noqa: SIM905
)
_WRITES = ("checkout", "restore", "apply", "reset", "stash", "revert", "mv", "rm", "clean")
_PREDICATES = ("grep", "diff", "check-ignore", "merge-base", "diff-index")

# Verbs that only look when their first operand is one of these.
_READING_SUBCOMMANDS = {
    "stash": ("list", "show"),
    "bisect": ("log", "view", "visualize", "terms"),
    "worktree": ("list",),
    "submodule": ("status", "summary"),
    "notes": ("list", "show"),
    "sparse-checkout": ("list",),
    "config": ("list", "get"),
}
# And those that do with one of these options.
_READING_OPTIONS = {
    "apply": {"--check", "--stat", "--numstat", "--summary"},
    "clean": {"-n", "--dry-run"},
    "rm": {"-n", "--dry-run"},
    "mv": {"-n", "--dry-run"},
    "tag": {"-l", "--list", "--contains", "--points-at", "--merged"},
    "config": {"-l", "--list", "--get", "--get-all", "--get-regexp"},
}
_FILE_ENDING = regex(r"\.[A-Za-z]\w{0,4}$")


class GitCommand:
    def __init__(self, step: Step) -> None:
        self.verb, self._words = _verb_and_rest(step.words)
        self._operands = [word for word in self._words if not word.startswith("-")]
        self._subcommand = next(iter(self._words), "")
        self._options = _options_in(self._words)

    @property
    def effect(self) -> Effect:
        if self.verb == "grep":
            return "search"
        if self._only_looks():
            return "read"
        if self._only_tidies():
            return "tidy"
        if self.verb in _WRITES:
            return "write"
        return "run"

    @property
    def moves_revision(self) -> bool:
        if self.effect in ("read", "tidy") or self._only_names_a_branch():
            return False
        if self.verb == "checkout":
            return not any(map(_stands_for_files, self._words))
        return self.verb in ("bisect", "switch", "stash")

    @property
    def names_no_file(self) -> bool:
        if "--" in self._words:
            return False
        return self.verb in ("apply", "stash", "revert", "reset") or self.moves_revision

    @property
    def answers_with_status(self) -> bool:
        return self.verb in _PREDICATES

    def _only_looks(self) -> bool:
        if self.verb in _READS or self._subcommand in ("-h", "--help"):
            return True
        if self._subcommand in _READING_SUBCOMMANDS.get(self.verb, ()):
            return True
        if self.verb == "tag" and not self._operands:
            return True
        return self._has_option(*_READING_OPTIONS.get(self.verb, ())) and not self._has_option("--apply")

    def _only_tidies(self) -> bool:
        match self.verb:
            case "clean":
                return True
            case "stash":
                return self._subcommand in ("drop", "clear", "create", "store")
            case "reset":
                return not self._has_option("--hard", "--merge", "--keep")
            case "restore":
                return self._has_option("--staged", "-S") and not self._has_option("--worktree", "-W")
            case "rm" | "apply":
                return self._has_option("--cached")
            case "checkout":
                return self._only_names_a_branch()
            case _:
                return False

    def _only_names_a_branch(self) -> bool:
        creates = self.verb in ("checkout", "switch") and self._subcommand in ("-b", "-B", "-c", "-C", "--create")
        return creates and len(self._operands) == 1

    def _has_option(self, *options: str) -> bool:
        return not self._options.isdisjoint(options)


def _verb_and_rest(words: tuple[str, ...]) -> tuple[str, list[str]]:
    """Git's own options stand in front of the verb, and are dropped."""
    rest = iter(words)
    for word in rest:
        if word in _OPTIONS_WITH_VALUE:
            next(rest, None)
        elif not word.startswith("-"):
            return word, list(rest)
    return "", []


def _options_in(words: list[str]) -> set[str]:
    """The options, with a cluster such as `-nd` taken apart."""
    options = set()
    for word in words:
        if word.startswith("--"):
            options.add(word)
        elif word.startswith("-") and word[1:].isalpha():
            options.update(f"-{letter}" for letter in word[1:])
    return options


def _stands_for_files(word: str) -> bool:
    return word in ("--", ".") or bool(_FILE_ENDING.search(word))
