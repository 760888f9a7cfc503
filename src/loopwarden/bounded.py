"""Collections that cannot outgrow a limit: `BoundedDict`, and for a list `collections.deque(maxlen=…)`."""

from collections import OrderedDict, deque
from collections.abc import Callable
from typing import Any, TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


class BoundedDict(OrderedDict[Key, Value]):
    """Drops its oldest key. To make a key the newest again, use `move_to_end`, or pop it and put it back."""

    def __init__(self, limit: int) -> None:
        super().__init__()
        self._limit = limit

    def __setitem__(self, key: Key, value: Value) -> None:
        super().__setitem__(key, value)
        if len(self) > self._limit:
            self.popitem(last=False)

    def __reduce__(self) -> tuple[Any, ...]:
        """Checkpoints are pickled, and the limit has to be back before the items are."""
        return type(self), (self._limit,), None, None, iter(self.items())


def remove_where(items: deque[Value], is_unwanted: Callable[[Value], bool]) -> list[Value]:
    """Filter in place, which keeps the limit. Returns what was removed."""
    unwanted = [item for item in items if is_unwanted(item)]
    for item in unwanted:
        items.remove(item)
    return unwanted
