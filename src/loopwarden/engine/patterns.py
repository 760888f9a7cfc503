"""Every pattern of loop: its kind, its evidence, its wording, and what `block` refuses in it."""

from enum import Enum, auto
from typing import TYPE_CHECKING, Literal, NamedTuple

from loopwarden.engine import reasons
from loopwarden.engine.reasons import Reason
from loopwarden.engine.rules import Kind

STEP_SEPARATOR = " → "

_OBSTACLE_HINT = (
    "If this is the same failure as in your earlier attempts, another variation is unlikely to help."
    " Find its cause first, or tell the person what is in the way."
)
_FIX_HINT = (
    "If your last changes were meant to fix this and it is still there, do not try another change yet."
    " Find the part that produces it, and check that your changes reach that part."
)


class Refuses(Enum):
    """What would start another round. Each includes the calls that have gone round already."""

    SAME_CALL = auto()
    ANY_NO_OP = auto()
    SAME_EDIT = auto()
    EDITS_OF_THE_FILE = auto()
    ANY_EDIT = auto()

    @property
    def is_about_edits(self) -> bool:
        return self in (Refuses.SAME_EDIT, Refuses.EDITS_OF_THE_FILE, Refuses.ANY_EDIT)


class Pattern(NamedTuple):
    name: str
    kind: Kind
    evidence: Reason  # what each of its rounds shows
    summary: str  # may use {rounds} and {fixes}
    next_check: str
    refuses: Refuses = Refuses.SAME_CALL
    reworded_kind: Kind | None = None  # its kind once different calls have gone round
    counts_failures: bool = False  # its rounds are failures, and not mere repeats
    # It has no failure to show and no passing check to end it, so a little news can be a mere pause.
    is_diffuse: bool = False
    rests_on_assumption: bool = False  # unless a diagnosis knows better, the agent is told to doubt one
    has_steps: bool = False  # its command is several, joined by STEP_SEPARATOR
    quotes_speech: bool = False  # its excerpt is what someone said, and not a result
    spans_agents: bool = False
    spans_tasks: bool = False  # the person may ask for other things between its rounds
    hint: str = ""  # two sentences for the agent, where the evidence is too weak for a case; harmless when wrong


RETRY = Pattern(
    name="retry",
    kind="retry",
    evidence=reasons.SAME_FAILURE,
    summary="The same command failed the same way {rounds} times",
    next_check="Compare the inputs and the environment with what the command needs, then try another hypothesis.",
    counts_failures=True,
    rests_on_assumption=True,
    hint=_OBSTACLE_HINT,
)
TIMEOUT = Pattern(
    name="timeout",
    kind="retry",
    evidence=reasons.SAME_FAILURE,
    summary="The command timed out {rounds} times",
    next_check=(
        "Find what it waits for: input, a lock or the network. Run a smaller part, or run it in the background."
    ),
    reworded_kind="same-error",
    counts_failures=True,
    hint=_OBSTACLE_HINT,
)
REFUSAL = Pattern(
    name="refusal",
    kind="retry",
    evidence=reasons.SAME_FAILURE,
    summary="The call was refused {rounds} times",
    next_check="A rule refuses this, and another wording will not change it. Ask the person for the permission.",
    reworded_kind="same-error",
    counts_failures=True,
    hint=_OBSTACLE_HINT,
)
EDIT_RETRY = Pattern(
    name="edit-retry",
    kind="edit-retry",
    evidence=reasons.SAME_FAILURE,
    summary="The same error {rounds} times, despite {fixes}",
    next_check="Before the next edit, check what the fixes take for granted: the input, the aim or the code path.",
    refuses=Refuses.ANY_EDIT,
    counts_failures=True,
    rests_on_assumption=True,
    hint=_FIX_HINT,
)
SAME_ANSWER = Pattern(
    name="same-answer",
    kind="edit-retry",
    evidence=reasons.SAME_ANSWER,
    summary="The same answer {rounds} times, despite {fixes}",
    next_check="Check that the edited code is the code that runs: the right file, a fresh build, the installed copy.",
    refuses=Refuses.ANY_EDIT,
    counts_failures=True,
    is_diffuse=True,
    rests_on_assumption=True,
    hint=_FIX_HINT,
)
SAME_ERROR = Pattern(
    name="same-error",
    kind="same-error",
    evidence=reasons.SAME_FAILURE,
    summary="{rounds} different attempts hit the same error",
    next_check="Rewording does not help. Find what the attempts have in common, and check that directly.",
    counts_failures=True,
    rests_on_assumption=True,
    hint=_OBSTACLE_HINT,
)
SYMPTOM = SAME_ERROR._replace(
    evidence=reasons.SAME_SYMPTOM,
    summary="The same symptom showed {rounds} times, whatever was changed in between",
    next_check="Check that the changes reach what is running, and find the part that produces this line.",
    is_diffuse=True,
    hint=_FIX_HINT,
)
SETBACKS = SAME_ERROR._replace(
    hint=(
        "If your last few failures have one cause, another variation is unlikely to help."
        " Find that cause first, or tell the person what is in the way."
    ),
)
REMEDY = SAME_ERROR._replace(
    hint=(
        "If you are restarting, redeploying or rebuilding to cure a problem that has stayed the same, another time"
        " is unlikely to help. Find the part that produces it, and check that your changes reach that part."
    ),
)
STUCK_TERMINAL = Pattern(
    name="stuck-terminal",
    kind="same-error",
    evidence=reasons.TERMINAL_BUSY,
    summary="The terminal stayed busy through {rounds} attempts to free it",
    next_check="Stop sending keys to this terminal. Start a new one or reset it, and end the stuck process by its id.",
    counts_failures=True,
)
RESPAWN = Pattern(
    name="respawn",
    kind="same-error",
    evidence=reasons.SAME_FAILURE,
    summary="{rounds} subagents in a row met the same failure",
    next_check=(
        "A fresh subagent knows less than the last one. Read the failure and remove its cause before delegating."
    ),
    counts_failures=True,
    spans_agents=True,
)
FAILED_EDIT = Pattern(
    name="failed-edit",
    kind="failed-edit",
    evidence=reasons.EDIT_FAILED,
    summary="An edit failed {rounds} times at the same place",
    next_check="Nothing of these edits was applied. Find what the error objects to, and change that part of the call.",
    refuses=Refuses.EDITS_OF_THE_FILE,
    counts_failures=True,
    hint=_OBSTACLE_HINT,
)
IDLE_EDIT = FAILED_EDIT._replace(
    summary="The file looked the same after each of {rounds} scripted edits",
    next_check="The script's pattern may match nothing. Copy the text exactly from the file, or use an editing tool.",
    refuses=Refuses.SAME_CALL,
    is_diffuse=True,
    hint=(
        "If your last few scripts were meant to change what you then looked at, their pattern matches nothing."
        " Copy the text exactly from the file, or use an editing tool that reports a miss."
    ),
)
REPEAT = Pattern(
    name="repeat",
    kind="repeat",
    evidence=reasons.SAME_RESULT,
    summary="The same call gave the same result {rounds} times",
    next_check="The result is already known. Act on it, or ask a different question.",
    is_diffuse=True,
)
REWORDED = REPEAT._replace(
    summary="{rounds} calls that differed only in their details got the same answer",
    next_check="Another wording will not change this answer. Find out why it stays the same, or look somewhere else.",
    hint=(
        "If your last few calls put one question in different ways, another wording is unlikely to help."
        " Check that this source can show what you need at all, or take its answer as final."
    ),
)
REPLANNING = REPEAT._replace(
    evidence=reasons.SAME_PLAN,
    summary="The plan was written {rounds} times with nothing done",
    next_check="Leave the plan as it is and start on its first open item, or say what is in the way.",
)
DELEGATION = REPEAT._replace(
    evidence=reasons.SAME_BRIEF,
    summary="{rounds} agents in a row handed on the same task",
    next_check="Stop the subagents and do the task yourself: none of them has started on it.",
    spans_agents=True,
)
REVIEW = REPEAT._replace(
    evidence=reasons.SAME_BRIEF,
    summary="A review was asked for {rounds} times with nothing changed",
    next_check="Another review will find the same. Deal with the finding, or tell the person why it should stand.",
)
REREAD = Pattern(
    name="reread",
    kind="repeat",
    evidence=reasons.SAME_LINES,
    summary="The same lines were read {rounds} times",
    next_check="Write down what these lines say and make the change. If something is missing, it is somewhere else.",
    is_diffuse=True,
)
NO_OP = Pattern(
    name="no-op",
    kind="repeat",
    evidence=reasons.SAME_RESULT,
    summary="{rounds} commands did nothing",
    next_check="Name the next real step and the tool that it needs. If that tool is missing, say so and stop.",
    refuses=Refuses.ANY_NO_OP,
    is_diffuse=True,
)
DEAD_POLL = Pattern(
    name="dead-poll",
    kind="repeat",
    evidence=reasons.SAME_RESULT,
    summary="A job that has ended was polled {rounds} times",
    next_check="No more output will come. Use what the job has printed, or start it again.",
)
LINE = Pattern(
    name="line",
    kind="repeat",
    evidence=reasons.SAME_WORDS,
    summary="The same line came back {rounds} times",
    next_check="See what the program is trying to do. If it is stuck, interrupt it and give it something new to go on.",
)
CYCLE = Pattern(
    name="cycle",
    kind="cycle",
    evidence=reasons.SAME_RESULT,
    summary="The same steps came round {rounds} times",
    next_check="Sum up what these steps have shown, and take a step that is not among them.",
    is_diffuse=True,
    has_steps=True,
)
FEEDBACK = Pattern(
    name="feedback",
    kind="cycle",
    evidence=reasons.SAME_PROMPT,
    summary="The same automatic prompt came back {rounds} times with nothing new done",
    next_check="Check the hook or driver that sends it: it asks for something that the agent cannot give.",
    is_diffuse=True,
)
IDLE_ROUNDS = FEEDBACK._replace(
    summary="{rounds} turns in a row changed nothing but notes",
    next_check="If what is left needs a person, say so in the way that ends the outer loop. If not, start on it.",
)
OSCILLATION = Pattern(
    name="oscillation",
    kind="oscillation",
    evidence=reasons.SAME_CHANGE,
    summary="A change was made and undone, {rounds} edits in all",
    next_check="Neither version holds. Find the two demands that conflict, or the tool that undoes the edit.",
    refuses=Refuses.SAME_EDIT,
    rests_on_assumption=True,
)
MONOLOGUE = Pattern(
    name="monologue",
    kind="monologue",
    evidence=reasons.SAME_WORDS,
    summary="The same passage was said {rounds} times",
    next_check="Take one concrete action, or say what is in the way and end the turn.",
    is_diffuse=True,
    quotes_speech=True,
)
REFRAIN = MONOLOGUE._replace(
    summary="The same words came before each of {rounds} looks",
    next_check="Search for what you are after. If a search does not find it, it is not there.",
    hint=(
        "If you have been looking for one thing piece by piece, it may not be there."
        " Search for it once in the whole project, and trust the result."
    ),
)
COMPLAINT = Pattern(
    name="complaint",
    kind="complaint",
    evidence=reasons.STILL_BROKEN,
    summary="The person said {rounds} times that it is still broken",
    spans_tasks=True,
    next_check="Reproduce the problem the way the person sees it before changing anything else.",
    rests_on_assumption=True,
    quotes_speech=True,
    hint=(
        "If this is a problem that you have already tried to fix, do not try another fix yet."
        " Reproduce it the way the person sees it, or get a log from them."
    ),
)

ROWS = tuple(row for row in tuple(globals().values()) if isinstance(row, Pattern))
# A name is stored, so a new one needs a new journal format. A variant, made with `_replace`, keeps the old name.
PATTERNS = {row.name: row for row in reversed(ROWS)}

if TYPE_CHECKING:
    PatternName = str
else:
    # A stored snapshot with a later release's pattern then fails to decode, and is worked out anew.
    PatternName = Literal[tuple(PATTERNS)]
