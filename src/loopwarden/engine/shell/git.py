"""What a git command does to the files in the work tree."""

import re
from typing import Literal

from loopwarden.engine.shell.script import Step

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
_FILE_ENDING = re.compile(r"\.[A-Za-z]\w{0,4}$")


class GitCommand:
    def __init__(self, step: Step) -> None:
        words = iter(step.words)
        self.verb = ""
        for word in words:
            if word in _OPTIONS_WITH_VALUE:
                next(words, None)
            elif not word.startswith("-"):
                self.verb = word
                break
        self._words = list(words)
        self._operands = [word for word in self._words if not word.startswith("-")]
        self._subcommand = self._words[0] if self._words else ""
        self._options = {word for word in self._words if word.startswith("--")}
        clusters = (word for word in self._words if word.startswith("-") and word[1:].isalpha())
        self._options.update(f"-{letter}" for cluster in clusters for letter in cluster[1:])

    @property
    def effect(self) -> Effect:
        if self.verb == "grep":
            return "search"
        if self._only_looks():
            return "read"
        if self._only_tidies():
            return "tidy"
        return "write" if self.verb in _WRITES else "run"

    @property
    def moves_revision(self) -> bool:
        if self.effect in ("read", "tidy") or self._only_names_a_branch():
            return False
        if self.verb == "checkout":
            restores_file = any(word in ("--", ".") or _FILE_ENDING.search(word) for word in self._words)
            return not restores_file
        return self.verb in ("bisect", "switch", "stash")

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
        return bool(self._options & _READING_OPTIONS.get(self.verb, set())) and "--apply" not in self._options

    def _only_tidies(self) -> bool:
        match self.verb:
            case "clean":
                return True
            case "stash":
                return self._subcommand in ("drop", "clear", "create", "store")
            case "reset":
                return not self._options & {"--hard", "--merge", "--keep"}
            case "restore":
                return bool(self._options & {"--staged", "-S"}) and not self._options & {"--worktree", "-W"}
            case "rm" | "apply":
                return "--cached" in self._options
            case _:
                return self.verb == "checkout" and self._only_names_a_branch()

    def _only_names_a_branch(self) -> bool:
        creates = self.verb in ("checkout", "switch") and self._subcommand in ("-b", "-B", "-c", "-C", "--create")
        return creates and len(self._operands) == 1
