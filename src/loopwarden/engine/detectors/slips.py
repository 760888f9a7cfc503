"""Which failures were slips: the agent at once made nearly the same call, and that one got through."""

from collections import deque

from loopwarden.engine.observations import SeenCall
from loopwarden.regexes import regex

_MAX_KEPT = 32
_AT_ONCE = 2  # steps
_NEARLY_THE_SAME = 0.5  # the share of all words that both calls have
_WORD = regex(r"[\w-]+")


class Slips:
    def __init__(self) -> None:
        self._put_right: deque[int] = deque(maxlen=_MAX_KEPT)  # the steps of those failures
        self._latest_failure: tuple[SeenCall, int] | None = None

    def was_put_right(self, step: int) -> bool:
        return step in self._put_right

    def see(self, call: SeenCall, step: int) -> None:
        if self._latest_failure:
            failed, failed_at = self._latest_failure
            if step - failed_at <= _AT_ONCE and _puts_right(call, failed):
                self._put_right.append(failed_at)
        if call.fingerprint and not call.tally:  # a command that counts its findings has done its job
            self._latest_failure = call, step
        elif call.edited:
            self._latest_failure = None


def _puts_right(call: SeenCall, failed: SeenCall) -> bool:
    if call.role != failed.role or not _got_through(call):
        return False
    words, words_before = set(_WORD.findall(call.label)), set(_WORD.findall(failed.label))
    return len(words & words_before) >= _NEARLY_THE_SAME * len(words | words_before)


def _got_through(call: SeenCall) -> bool:
    if call.tally:
        return True
    if call.fingerprint or call.symptoms:
        return False
    return call.ending == "finished" and "sounds_wrong" not in call.traits
