"""Notice a file of some other agent that only looks like a format of ours."""

from collections.abc import Iterable

_CALL_TYPES = ("tool_use", "tool_call", "toolCall", "tool-call", "function_call")
_LISTS_OF_CALLS = ("tool_calls", "toolCalls")
_MAX_DEPTH = 6


def shows_tool_calls(values: Iterable[object], depth: int = 0) -> bool:
    """Whether any of these records holds a call, in one of the shapes that agents commonly give it."""
    if depth > _MAX_DEPTH:
        return False
    for value in values:
        if isinstance(value, dict) and not value.get("is_copied_context"):  # ATIF's mark for another run's calls
            has_calls = any(isinstance(value.get(key), list) and value[key] for key in _LISTS_OF_CALLS)
            if has_calls or value.get("type") in _CALL_TYPES or shows_tool_calls(value.values(), depth + 1):
                return True
        elif isinstance(value, list) and shows_tool_calls(value, depth + 1):
            return True
    return False
