"""A dict that cannot outgrow its limit. For a list, `collections.deque(maxlen=…)` does the same."""

from collections import OrderedDict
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
