"""Which of a run's calls each subagent made."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from msgspec import Struct

from loopwarden.engine.events import MAIN_AGENT


class Subagent(Struct, frozen=True):
    id: str
    type: str  # where the host gives it
    calls: int
    first_call: int  # others' calls may lie between the two
    last_call: int


def subagents_in(agents: Iterable[tuple[int, str]], types: Mapping[str, str]) -> list[Subagent]:
    """`agents` has the number and the agent of each call, in their order."""
    calls: defaultdict[str, list[int]] = defaultdict(list)
    for number, agent in agents:
        if agent != MAIN_AGENT:
            calls[agent].append(number)
    return [Subagent(agent, types.get(agent, ""), len(own), own[0], own[-1]) for agent, own in calls.items()]
