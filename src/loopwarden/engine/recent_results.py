"""Whether a call has lately given the same result before."""

from collections import deque

from loopwarden.engine.observations import SeenCall


class RecentResults:
    """A result's key is costly, so it is asked for only when its call comes again."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._call_keys: deque[str] = deque()  # one for each result, the oldest first
        self._results: dict[str, list[str | SeenCall]] = {}  # by the key of their call, likewise

    def __getstate__(self) -> dict[str, object]:
        """To pickle a call would be to work out all of its facts."""
        keys = {call_key: list(map(key_of_result, results)) for call_key, results in self._results.items()}
        return vars(self) | {"_results": keys}

    def add(self, call: SeenCall) -> bool:
        """Note the result, and say whether it is new."""
        known = self._results.get(call.call_key)
        if known is None:
            self._results[call.call_key] = [call.result_to_keep()]
        elif call.result_key in map(key_of_result, known):
            return False
        else:
            known.append(call.result_key)
        self._call_keys.append(call.call_key)
        if len(self._call_keys) > self._limit:
            self._forget_oldest()
        return True

    def _forget_oldest(self) -> None:
        call_key = self._call_keys.popleft()
        del self._results[call_key][0]
        if not self._results[call_key]:
            del self._results[call_key]


def key_of_result(result: str | SeenCall) -> str:
    return result if isinstance(result, str) else result.result_key
