"""Every fact that counts for or against a loop, with its weight. A streak's score is their sum.

A row's fixture is a run under `tests/data` whose cases change when the reason is switched off.
`scripts/reasons` shows what each one does to any other transcripts.
"""

import math
from typing import NamedTuple

VETO = -math.inf  # no number of rounds makes up for it


class Reason(NamedTuple):
    name: str
    weight: float
    meaning: str
    fixture: str

    @property
    def counts_against(self) -> bool:
        return self.weight < 0


# Evidence counts once for each time that the agent comes round. A pattern's row names its own.

SAME_FAILURE = Reason(
    name="same-failure",
    weight=+1,
    meaning="A call failed as an earlier one did",
    fixture="scenarios/missing-make-target",
)
SAME_ANSWER = Reason(
    name="same-answer",
    weight=+1,
    meaning="A check exited 0 with the answer that it gave before the edit",
    fixture="reasons/same-answer",
)
SAME_SYMPTOM = Reason(
    name="same-symptom",
    weight=+1,
    meaning="A status, a log line or an error came back after another attempt",
    fixture="reasons/same-symptom",
)
EDIT_FAILED = Reason(
    name="edit-failed",
    weight=+1,
    meaning="An edit did not apply where an earlier one did not",
    fixture="scenarios/edit-never-matches",
)
SAME_CHANGE = Reason(
    name="same-change",
    weight=+1,
    meaning="An edit made an earlier change again, or took it back",
    fixture="reasons/same-change",
)
SAME_RESULT = Reason(
    name="same-result",
    weight=+1,
    meaning="A call gave the result that it gave before",
    fixture="scenarios/two-lookups-alternate",
)
SAME_LINES = Reason(
    name="same-lines",
    weight=+1,
    meaning="A read showed lines that the agent had seen",
    fixture="scenarios/overlapping-rereads",
)
TERMINAL_BUSY = Reason(
    name="terminal-busy",
    weight=+1,
    meaning="A terminal did not take a key or a command",
    fixture="reasons/terminal-busy",
)
SAME_WORDS = Reason(
    name="same-words",
    weight=+1,
    meaning="The agent said what it had said, with nothing new done",
    fixture="scenarios/paragraph-chant",
)
SAME_PROMPT = Reason(
    name="same-prompt",
    weight=+1,
    meaning="An automatic prompt came back, with nothing new done",
    fixture="reasons/same-prompt",
)
SAME_PLAN = Reason(
    name="same-plan",
    weight=+1,
    meaning="The to-do list or the plan was written again, with no more of it done",
    fixture="reasons/same-plan",
)
SAME_BRIEF = Reason(
    name="same-brief",
    weight=+1,
    meaning="The same task or review was handed out again, with no work done",
    fixture="reasons/same-brief",
)
STILL_BROKEN = Reason(
    name="still-broken",
    weight=+1,
    meaning="The person said that it is still broken, described the fault again or pasted the same error",
    fixture="scenarios/user-says-still-broken",
)

# An excuse is about one time round, and cancels its evidence. `detectors/excuses.py` says when each holds.

SAME_BATCH = Reason(
    name="same-batch",
    weight=-1,
    meaning="One reply made both calls, so the agent had not seen the first result",
    fixture="reasons/same-batch",
)
SENT_TOGETHER = Reason(
    name="sent-together",
    weight=-1,
    meaning="Different calls were answered within a second, in a format that marks no batches",
    fixture="reasons/sent-together",
)
ASKED_FOR = Reason(
    name="asked-for",
    weight=-1,
    meaning="The person asked for the repeat",
    fixture="scenarios/user-asks-for-reruns",
)
OTHER_REVISION = Reason(
    name="other-revision",
    weight=-1,
    meaning="A checkout, stash or bisect came between, so the result is about other code",
    fixture="scenarios/git-bisect",
)
WAITING = Reason(
    name="waiting",
    weight=-1,
    meaning="The agent gave time to something that can still finish",
    fixture="scenarios/wait-for-server-start",
)
MORE_TESTS_PASS = Reason(
    name="more-tests-pass",
    weight=-1,
    meaning="New tests pass beside the old failure",
    fixture="reasons/more-tests-pass",
)
OTHER_LINES = Reason(
    name="other-lines",
    weight=-1,
    meaning="The command was run again at once to see another part of its output",
    fixture="reasons/other-lines",
)
PUT_RIGHT = Reason(
    name="put-right",
    weight=-1,
    meaning="The last time was a slip, which the agent put right at once",
    fixture="reasons/put-right",
)
OTHER_WORK_DONE = Reason(
    name="other-work-done",
    weight=-1,
    meaning="A check that was red already followed finished work on other files",
    fixture="reasons/other-work-done",
)
PROBING = Reason(
    name="probing",
    weight=-1,
    meaning="The agent looked for something else that is not there",
    fixture="reasons/probing",
)
APPROACHING = Reason(
    name="approaching",
    weight=-1,
    meaning="A value is nearer than ever to the one that is wanted, or a count of errors lower",
    fixture="reasons/approaching",
)
IN_THE_BACKGROUND = Reason(
    name="in-the-background",
    weight=-1,
    meaning="A symptom stayed while others beside it went away",
    fixture="reasons/in-the-background",
)
SERVES_ANOTHER_STEP = Reason(
    name="serves-another-step",
    weight=-1,
    meaning="A constant step, such as a scroll, goes with one that brings news",
    fixture="reasons/serves-another-step",
)
NEW_SEARCH = Reason(
    name="new-search",
    weight=-1,
    meaning="A new search showed known lines, and which of them match is news",
    fixture="reasons/new-search",
)
NEXT_ERROR = Reason(
    name="next-error",
    weight=-1,
    meaning="The person pasted another error than before, and did not complain",
    fixture="reasons/next-error",
)

# A doubt is about the whole streak, and asks for more rounds before a case opens.

OTHER_FAILURE_BETWEEN = Reason(
    name="other-failure-between",
    weight=-1,
    meaning="The call failed in another way in between; each other way counts",
    fixture="reasons/other-failure-between",
)
FAR_APART = Reason(
    name="far-apart",
    weight=-1,
    meaning="A new task, or many calls and no edit, lay between two rounds",
    fixture="reasons/far-apart",
)
ONLY_ALIKE = Reason(
    name="only-alike",
    weight=-1,
    meaning="The errors agree only without their paths, or other work went on between them",
    fixture="reasons/only-alike",
)
ONLY_MAIN_ERROR = Reason(
    name="only-main-error",
    weight=-1,
    meaning="The rounds are compared by their main error alone",
    fixture="reasons/only-main-error",
)
ONLY_A_SYMPTOM = Reason(
    name="only-a-symptom",
    weight=-1,
    meaning="The rounds are compared by one line, which may have several causes or be none of the agent's concern",
    fixture="reasons/only-a-symptom",
)
DETAILS_DRIFT = Reason(
    name="details-drift",
    weight=-1,
    meaning="The details differed after every edit, which may be progress",
    fixture="reasons/details-drift",
)
MAY_BE_RIGHT = Reason(
    name="may-be-right",
    weight=-1,
    meaning="The unchanged answer does not sound wrong",
    fixture="reasons/may-be-right",
)
MAY_TEST_THE_FIX = Reason(
    name="may-test-the-fix",
    weight=-1,
    meaning="To take a fix out and put it back is also a way to test it",
    fixture="reasons/may-test-the-fix",
)
MAY_BE_REFERENCE = Reason(
    name="may-be-reference",
    weight=-1,
    meaning="A look that is repeated among others shows something, which the agent may be comparing",
    fixture="reasons/may-be-reference",
)
SLOW_TO_INTERRUPT = Reason(
    name="slow-to-interrupt",
    weight=-1,
    meaning="Many programs take more than one interrupt",
    fixture="reasons/slow-to-interrupt",
)
WITHIN_ONE_MESSAGE = Reason(
    name="within-one-message",
    weight=-1,
    meaning="The repeats stand in one message, and may be copies that are wanted",
    fixture="reasons/within-one-message",
)
ONLY_IN_OUTLINE = Reason(
    name="only-in-outline",
    weight=-1,
    meaning="The calls or their results agree only in outline",
    fixture="reasons/only-in-outline",
)
MAY_REFINE_THE_PLAN = Reason(
    name="may-refine-the-plan",
    weight=-1,
    meaning="A plan often takes a few drafts",
    fixture="reasons/may-refine-the-plan",
)
MAY_BE_NESTED = Reason(
    name="may-be-nested",
    weight=-1,
    meaning="A task may go down a few levels before it is worked on",
    fixture="reasons/may-be-nested",
)
MAY_BE_PAGING = Reason(
    name="may-be-paging",
    weight=-4,
    meaning="The looks that follow the same words each show something new",
    fixture="reasons/may-be-paging",
)
ONLY_IMPLIED = Reason(
    name="only-implied",
    weight=-1,
    meaning="Too few rounds say outright that the fault is the old one",
    fixture="reasons/only-implied",
)

# While a veto holds, no case opens. Where it cannot be lifted, the detector counts afresh.

OTHER_PACKAGE = Reason(
    name="other-package",
    weight=VETO,
    meaning="One command is taken round several folders",
    fixture="reasons/other-package",
)
SOLVED_WORK_BETWEEN = Reason(
    name="solved-work-between",
    weight=VETO,
    meaning="The agent was away for a while, and got something else working or committed it",
    fixture="reasons/solved-work-between",
)
PERSON_STEPPED_IN = Reason(
    name="person-stepped-in",
    weight=VETO,
    meaning="The person has spoken since, so what follows may be their wish",
    fixture="reasons/person-stepped-in",
)
IMPROVING = Reason(
    name="improving",
    weight=VETO,
    meaning="The main error stays, but fewer things fail or more pass",
    fixture="reasons/improving",
)
NEW_FILE_EACH_TIME = Reason(
    name="new-file-each-time",
    weight=VETO,
    meaning="No file was edited in more than one round",
    fixture="reasons/new-file-each-time",
)
STILL_UNDER_WAY = Reason(
    name="still-under-way",
    weight=VETO,
    meaning="An answer or a message stays the same while something is still at work",
    fixture="reasons/still-under-way",
)
ELSEWHERE_IN_THE_FILE = Reason(
    name="elsewhere-in-the-file",
    weight=VETO,
    meaning="Nothing shows that one replacement was made twice at the same spot",
    fixture="reasons/elsewhere-in-the-file",
)
AMID_NEWS = Reason(
    name="amid-news",
    weight=VETO,
    meaning="The repeats are few, and stand between calls that bring news",
    fixture="reasons/amid-news",
)
SIDE_BY_SIDE = Reason(
    name="side-by-side",
    weight=VETO,
    meaning="The subagents were started together, and not one after another's failure",
    fixture="scenarios/parallel-subagents-same-command",
)
OWN_FILES = Reason(
    name="own-files",
    weight=VETO,
    meaning="Each subagent worked on files of its own, so the failure was there already",
    fixture="reasons/own-files",
)
JOB_DONE = Reason(
    name="job-done",
    weight=VETO,
    meaning="A subagent committed its work, whatever else is red",
    fixture="reasons/job-done",
)
DIFFERENT_THINGS = Reason(
    name="different-things",
    weight=VETO,
    meaning="The calls that got one answer each asked about something else",
    fixture="reasons/different-things",
)
ONLY_A_RECEIPT = Reason(
    name="only-a-receipt",
    weight=VETO,
    meaning="Different actions got the same short reply, which says nothing of their effect",
    fixture="reasons/only-a-receipt",
)
OTHER_FAULT = Reason(
    name="other-fault",
    weight=VETO,
    meaning="The person has reported another fault since, or had other work done, and speaks of that",
    fixture="reasons/other-fault",
)

REASONS = {row.name: row for row in tuple(globals().values()) if isinstance(row, Reason)}
