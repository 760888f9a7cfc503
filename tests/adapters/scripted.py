"""A scripted model and a few tools, which each framework's driver puts into a real agent."""

import asyncio
from collections import deque
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

NUDGE = "You seem to be in a loop"
REFUSAL = "[loopwarden] Call refused."
NO_RULE = "make: *** No rule to make target 'all'.  Stop."


class Call(NamedTuple):
    tool: str
    arguments: dict


MAKE = Call("shell", {"command": "make"})
BOOK = Call("book", {"flight": "LH 400"})


@dataclass
class Turn:
    """What came of one prompt."""

    replies: deque
    requests: list[list[str]] = field(default_factory=list)  # the text of each prompt, note and result in each
    stop: str = ""

    def counts(self, words):
        return [sum(words in text for text in request) for request in self.requests]


class Driver:
    """A reply is prose, a call or a list of calls. A subclass has `warden` and `_run`, which returns why it stopped."""

    def __init__(self):
        self.ran = []
        self._turns = {}
        self._ids = count()

    def tools(self):
        def shell(command: str) -> str:
            """Run a command."""
            self.ran.append(command)
            return f"{NO_RULE}\nExit code: 2" if command == "make" else f"ran {command}"

        def book(flight: str) -> dict:
            """Book a seat."""
            self.ran.append(flight)
            return {"booked": False, "reason": "sold out"}

        return [shell, book]

    def expect(self, prompt, *replies):
        turn = self._turns[prompt] = Turn(deque(replies))
        return turn

    def play(self, *replies, prompt="Build it.", conversation=None):
        return asyncio.run(self.aplay(*replies, prompt=prompt, conversation=conversation))

    async def aplay(self, *replies, prompt, conversation=None):
        turn = self.expect(prompt, *replies)
        turn.stop = await self._run(prompt, conversation)
        return turn

    def reply_to(self, texts):
        """The prose and the calls, with their ids, that come next for the latest prompt among the texts."""
        turn = next(self._turns[text] for text in reversed(texts) if text in self._turns)
        turn.requests.append(texts)
        reply = turn.replies.popleft() if turn.replies else "Done."
        if isinstance(reply, str):
            return reply, []
        calls = [reply] if isinstance(reply, Call) else reply
        return "", [(f"call-{next(self._ids)}", *call) for call in calls]
