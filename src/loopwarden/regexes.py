"""Regular expressions that are compiled on first use.

A command or a hook needs few of the hundreds that it imports, and compiling them all would take a third of its start.
"""

import re
from typing import AnyStr, cast


def regex(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """Stands in for `re.compile` in a constant. Call the result's own methods: the functions of `re` refuse it."""
    return cast("re.Pattern[AnyStr]", _Deferred(pattern, flags))


class _Deferred:
    def __init__(self, pattern: str | bytes, flags: int) -> None:
        self.pattern = pattern
        self._flags = flags

    def __getattr__(self, name: str) -> object:
        found = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, found)  # so that the next use does not come here
        return found

    def __reduce__(self) -> tuple[object, ...]:
        return re.compile, (self.pattern, self._flags)
