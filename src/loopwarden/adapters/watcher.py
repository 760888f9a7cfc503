"""What the adapters for LangChain, Pydantic AI and the OpenAI Agents SDK have in common for their users."""

from collections.abc import Mapping, Sequence
from functools import partial
from inspect import iscoroutinefunction
from threading import Lock
from typing import TypedDict, Unpack

from loopwarden.adapters.conversation import Conversation
from loopwarden.adapters.results import IsFailure
from loopwarden.bounded import BoundedDict
from loopwarden.engine.cases import Case
from loopwarden.engine.rules import Kind, Mode
from loopwarden.monitor import Monitor

MAX_CONVERSATIONS = 1000


class MonitorOptions(TypedDict, total=False):
    threshold: int
    allow: Sequence[str]
    detectors: Mapping[Kind, int | bool] | None
    hints: bool
    attended: bool | None


class Watcher:
    """Gives each conversation a `Monitor` of its own, and forgets the one that has been idle longest."""

    def __init__(
        self, mode: Mode = "nudge", *, is_failure: IsFailure | None = None, **options: Unpack[MonitorOptions]
    ) -> None:
        """`is_failure(tool, result)` says which results are failures. The other arguments are those of `Monitor`."""
        if is_failure is not None and (not callable(is_failure) or iscoroutinefunction(is_failure)):
            raise TypeError("is_failure must be a plain function of a tool's name and its result")
        self._new_monitor = partial(Monitor, mode, **options)
        self._new_monitor()  # a wrong argument is to raise here, where it is not swallowed
        self._is_failure = is_failure
        self._conversations: BoundedDict[str, Conversation] = BoundedDict(MAX_CONVERSATIONS)
        self._lock = Lock()

    @property
    def monitors(self) -> dict[str, Monitor]:
        """By the conversation's id, the one that was active last at the end."""
        with self._lock:
            return {id: conversation.monitor for id, conversation in self._conversations.items()}

    @property
    def cases(self) -> list[Case]:
        """Those of all conversations, in the order of `monitors`."""
        with self._lock:
            conversations = list(self._conversations.values())
        return [case for conversation in conversations for case in conversation.cases]

    def _conversation(self, id: str) -> Conversation:
        with self._lock:
            if id not in self._conversations:
                self._conversations[id] = Conversation(self._new_monitor(), self._is_failure)
            self._conversations.move_to_end(id)
            return self._conversations[id]
