"""Every diagnosis by name, with the step that leads out. The fact is worded where the evidence is found."""

from enum import Enum, auto
from typing import NamedTuple

from loopwarden.engine.observations import Diagnosis


class Reach(Enum):
    """How far a diagnosis goes."""

    OUTSIDE = auto()  # the agent cannot remove the cause, and is to stop
    FIXABLE = auto()  # the step removes the cause
    NARROWS = auto()  # it rules something out, and an assumption is still to be tested


class Finding(NamedTuple):
    name: str
    step: str  # for an outside obstacle, what the person has to provide
    reach: Reach = Reach.FIXABLE

    def says(self, fact: str) -> Diagnosis:
        return Diagnosis(self.name, fact)


NETWORK = Finding("network", "a connection to that host", Reach.OUTSIDE)
CERTIFICATE = Finding("certificate", "a certificate that this machine trusts", Reach.OUTSIDE)
LOGIN = Finding("login", "a valid login, key or token", Reach.OUTSIDE)
SIGNING = Finding("signing", "a signing key that can be used from here", Reach.OUTSIDE)
PERMISSION = Finding("permission", "the permission, or another place to work in", Reach.OUTSIDE)
REFUSED = Finding("refused", "an approval, or a change to the rule or the sandbox", Reach.OUTSIDE)
QUOTA = Finding("quota", "a higher limit, or time for it to reset", Reach.OUTSIDE)
DISK_FULL = Finding("disk-full", "free space", Reach.OUTSIDE)

WAITING_AT_PROMPT = Finding(
    "waiting-at-prompt",
    "Answer the program or end it, and start it again with its input given beforehand. Leave a secret to the person.",
)
TWO_INSTALLATIONS = Finding(
    "two-installations", "Install through the very interpreter that fails, as in `python -m pip install`."
)
INSTALLED_COPY = Finding("installed-copy", "Run against the checkout, for example through an editable install.")
MISSING_MODULE = Finding(
    "missing-module", "Find out which environment and folder the project is meant to run from, and run it there."
)

NEAREST_TEXT = Finding("nearest-text", "Copy a short piece of that passage exactly as the file has it, and edit that.")
PASTED_LINE_NUMBERS = Finding("pasted-line-numbers", "Send the file's text alone, without the numbers in front.")
HUNKS_OUT_OF_ORDER = Finding("hunks-out-of-order", "Put the hunks in the order of the file, or send one at a time.")
TEXT_ABSENT = Finding("text-absent", "Read the file as it is now, and check that it is the one that you mean.")
ALREADY_APPLIED = Finding("already-applied", "Leave this edit, and go on to the next step.")
AMBIGUOUS_TEXT = Finding("ambiguous-text", "Add the lines around the one place that you mean.")
STALE_READ = Finding("stale-read", "Read the file and edit it at once, with no formatter or other command between.")
EDIT_BREAKS_SYNTAX = Finding(
    "edit-breaks-syntax", "Replace a whole statement or block, with its brackets and its indentation."
)

MISSING_PARAMETER = Finding("missing-parameter", "Send the call again with that parameter filled in.")
UNKNOWN_TOOL = Finding("unknown-tool", "Use one of the tools that you were given.")
REPLY_FORMAT = Finding("reply-format", "Send one short command, in just the form that the error shows.")
PATCH_SYNTAX = Finding("patch-syntax", "Start each added line with `+`, empty ones too.")
UNCLOSED_HEREDOC = Finding("unclosed-heredoc", "End the here-document with its marker, alone on a line.")
UNQUOTED_HEREDOC = Finding("unquoted-heredoc", "Put the marker in single quotes, as in `<<'EOF'`.")
SHELL_QUOTING = Finding("shell-quoting", "Put the text into a file, or the pattern into single quotes.")
LOST_REDIRECT = Finding("lost-redirect", "Leave `2>&1` out of this command.")
UNKNOWN_OPTION = Finding("unknown-option", "Read the `--help` of the version that is installed.")

MISSING_FILE = Finding("missing-file", "List the folder to find the real name, or create the file first.")
MISSING_PROGRAM = Finding("missing-program", "See in the project's own instructions how it is installed or built.")
MISSING_TARGET = Finding("missing-target", "List the targets or scripts that the project has, and use one of those.")
NOT_EXECUTABLE = Finding("not-executable", "Run the file through its interpreter.")
NOTHING_LISTENS = Finding("nothing-listens", "See whether the service runs and on which port, and read its log.")
PORT_IN_USE = Finding("port-in-use", "Find which process has the port. Unless it is one of yours, use another port.")
LOCK_HELD = Finding("lock-held", "Find the process that holds it, and let that finish. Leave a lock in use alone.")
BEHIND_REMOTE = Finding("behind-remote", "Fetch, bring those commits into the branch, and push without force.")
NEVER_EXITS = Finding("never-exits", "Start it in the background, and check on it with another command.")
NO_TESTS_RAN = Finding("no-tests-ran", "List the tests that there are, and name one of those.")
GUESSED_ADDRESS = Finding("guessed-address", "Take the address from a listing or a page, and guess no more.")

EDIT_UNDONE = Finding("edit-undone", "Find the rule of that tool which undoes it, and write what the rule accepts.")
EDIT_CHANGED_NOTHING = Finding(
    "edit-changed-nothing", "Copy the text exactly from the file, and use an editing tool that reports a miss."
)
EDITS_NOT_APPLIED = Finding("edits-not-applied", "Get one edit to apply, and read it back, before the next run.")
BROKEN_SYNTAX = Finding(
    "broken-syntax", "Compare the whole block with the last version that parsed, and repair it in one edit."
)
WROTE_FAILING_LINE = Finding("wrote-failing-line", "Look at that line of your own, and at the values that reach it.")
PRINTS_NEVER_SHOW = Finding(
    "prints-never-show",
    "Find out why they do not show: another copy runs, the branch is not taken, or output is captured.",
)
EDITS_OUTSIDE_TRACEBACK = Finding(
    "edits-outside-traceback", "Start from the line that fails, and follow its values backwards.", Reach.NARROWS
)
ONLY_PRINTS_ADDED = Finding(
    "only-prints-added", "Say what the prints have shown, and which one change follows from it.", Reach.NARROWS
)
SAME_EDIT_AGAIN = Finding(
    "same-edit-again", "Read the result to its end, and make a different change that answers it.", Reach.NARROWS
)
NOTHING_CHANGED = Finding("nothing-changed", "Change something before the next run.", Reach.NARROWS)
NEVER_REPRODUCED = Finding(
    "never-reproduced", "Reproduce the problem the way the person sees it, or get a log from them.", Reach.NARROWS
)

FINDINGS = {row.name: row for row in tuple(globals().values()) if isinstance(row, Finding)}


def finding_of(diagnosis: Diagnosis | None) -> Finding | None:
    """None also for a name that only a later release knows."""
    return FINDINGS.get(diagnosis.name) if diagnosis else None
