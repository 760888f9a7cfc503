"""The calls of a run that have no result yet. A long run gathers hundreds that never get one."""

from collections.abc import Iterator

from loopwarden.engine.events import ToolCall


class WaitingCalls:
    """Each call has a number of its own. Several may have the same id, or none."""

    def __init__(self) -> None:
        self._by_number: dict[int | None, ToolCall] = {}
        self._by_id: dict[str | None, list[int | None]] = {}

    def __len__(self) -> int:
        return len(self._by_number)

    def __iter__(self) -> Iterator[ToolCall]:
        """The oldest first."""
        return iter(self._by_number.values())

    def add(self, call: ToolCall) -> None:
        self._by_number[call.number] = call
        self._by_id.setdefault(call.id, []).append(call.number)

    def with_id(self, id: str | None) -> list[ToolCall]:
        return [self._by_number[number] for number in self._by_id.get(id, ())]

    def remove(self, call: ToolCall) -> None:
        del self._by_number[call.number]
        self._by_id[call.id].remove(call.number)
        if not self._by_id[call.id]:
            del self._by_id[call.id]
