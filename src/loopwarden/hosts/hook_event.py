"""A hook's payload and its reply, free of host detail."""

from typing import Literal

from msgspec import Struct

from loopwarden.engine.events import MAIN_AGENT, ToolCall

Kind = Literal["start", "prompt", "before", "after", "batch", "turn_end", "end"]


class PayloadError(Exception):
    """A payload cannot be used. The message says what is wrong, and quotes none of the payload's text."""


class HookEvent(Struct):
    name: str  # the host's name for it
    kind: Kind
    run: str
    cwd: str | None
    agent: str = MAIN_AGENT
    agent_type: str | None = None  # of that agent or, if the call delegates, of the one that it starts
    is_attended: bool | None = None  # whether a person would answer a question, where this event shows it
    text: str = ""  # the prompt, or the turn's last message
    is_automatic: bool = False  # the host says that no person typed the prompt
    rewinds: bool = False  # in place of a prompt: the person has gone back to an earlier point of the conversation
    halt: str = ""  # at the end: what to say of it, if the host's own detector of loops has brought it about
    call: ToolCall | None = None  # about to be made
    results: list[ToolCall] = []
    transcript: str | None = None
    takes_context: bool = False  # what we reply reaches the model
    shows_notices: bool = True  # what we reply for the person reaches them
    marks_batches: bool = False  # a "batch" event ends each reply's calls
    calls_before: int | None = None  # how many calls its reply makes before this one, where the host can tell
    knows_folder: bool = False  # a result says which folder its command started in
    own_folders: tuple[str, ...] = ()  # where the host has its agent keep plans and notes, in no task's scope
    delegates: bool = False  # the call runs a subagent whose own calls look like its parent's


class Reply(Struct):
    context: str = ""  # for the model
    deny: str = ""  # why the call is refused
    stop: str = ""  # why the turn ends now
    hold: str = ""  # why the turn may not end yet
    approves: bool = False  # the call is a plain stage or handoff, and needs no permission; a refusal comes first
    receipt: str = ""  # says that a handoff has counted, for a host that cannot be told to run it
    news: list[str] = []  # for the person: cases that opened
    warnings: list[str] = []  # for the person: anything else

    def tell_agent(self, *messages: str) -> None:
        self.context = "\n\n".join(filter(None, (self.context, *messages)))

    @property
    def is_approval(self) -> bool:
        return self.approves and not (self.deny or self.stop)

    @property
    def notice(self) -> str:
        return "\n".join(f"loopwarden: {line}" for line in (*self.news, *self.warnings))
