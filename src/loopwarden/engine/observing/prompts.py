"""Observe what the person says."""

import re

from loopwarden.digests import digest
from loopwarden.engine.events import Prompt
from loopwarden.engine.failures.assessment import assess_lines
from loopwarden.engine.failures.noise import lines_of
from loopwarden.engine.observations import SeenPrompt
from loopwarden.engine.observing.tasks import only_urges_on
from loopwarden.redact import excerpt, masked_id

_OPENING = 400  # a complaint comes at the start of a prompt; the rest is often a pasted log
_MAX_PASTE = 20_000
_SHORT_PROMPT = 600
_MAX_PROMPT = 200_000
_OPEN_ENDED = 20

_BROKEN = (
    r"broken|fail\w{0,4}|crash\w{0,3}|error\w{0,3}|wrong|missing|hidden|stuck|hang\w{0,3}|blank|empty|red|happen\w{0,3}"
    r"|occur\w{0,4}|there|behind|throw\w{0,3}|slow|off|bad|nothing|not|no|none|cannot|\w{2,6}n'?t|the same|same"
)
_COMPLAINT = re.compile(
    rf"\bstill (?:\w{{1,12}} ){{0,2}}?(?:{_BROKEN})\b"
    r"|\bstill (?:get|see|show|hav|giv|say|return)\w{0,4} (?:the|that|this|an?|it|\d+)\b"
    r"|\b(?:exact )?same (?:\w{1,12} )?(?:error|problem|issue|bug|failure|crash"
    r"|result)s?\b(?! (?:handling|message format|type|class))"
    r"|\b(?:did|does|has|is)(?: ?n'?t| not) (?:\w{1,8} )?"
    r"(?:fix(?:ed)?|work(?:ed|ing)?|help(?:ed)?|solve[d]?|change anything)\b"
    r"|\bnot (?:fixed|working|solved|resolved)\b"
    r"|\bno (?:change|difference|luck|effect|improvement)\b(?! (?:is )?(?:needed|to|required))"
    r"|\bnothing (?:has )?(?:changed|happen\w{1,2})\b"
    r"|\b(?:broken?|fail\w{0,3}|crash\w{0,3}|happen\w{1,3}|error) again\b"
    r"|\b(?:error|problem|issue|bug) (?:persists|remains|is back)\b|^same (?:thing|here|as before)\b",
    re.IGNORECASE,
)
_SUPPOSING = re.compile(
    r"\b(?:if|when|whether|unless|ensure|sure|should|use|apply|fix the|for the)\b[^.,!?\n]{0,40}$", re.IGNORECASE
)

_RERUN = re.compile(
    r"\b(?:re-?run|re-?try|re-?check|once more|one more time|(?:try|check|test|run)(?: it)? now)\b"
    r"|\b(?:run|try|check|test|do|go|look|read|send)\b[^.!?\n]{0,60}\bagain\b|^\W{0,3}(?:and |ok,? )?again\b",
    re.IGNORECASE,
)
_NUMBERS = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]
_TIMES = re.compile(
    r"\b(?:re-?)?(?:run|try|repeat|execute|call|send|check|test|log ?in|hit|press|click|submit|request|invoke)"
    r"\b[^.!?\n]{0,120}?"
    rf"\b(\d{{1,3}}|{'|'.join(_NUMBERS)}|twenty|several|few|multiple)(?: \w{{1,12}})? ?(?:times|x)\b"
    r"|\bkeep (?:re)?(?:poll|check|retry|runn)ing\b|\b(?:poll|retry|re-?run)\b[^.!?\n]{0,80}\buntil\b",
    re.IGNORECASE,
)


def observe_prompt(prompt: Prompt) -> SeenPrompt:
    agent = masked_id(prompt.agent)
    text = prompt.text.replace("’", "'").strip()
    own = digest(" ".join(text[:_MAX_PROMPT].split()))
    if prompt.automatic:
        return SeenPrompt(agent, own, automatic=True, time=prompt.time)
    complaint = _complaint_in(text[:_OPENING])
    pasted = assess_lines("", lines_of(text[:_MAX_PASTE]), None).headline
    reruns = _reruns_in(text)
    says_it_is_broken = complaint or pasted
    sends_the_agent_back = reruns or only_urges_on(text)
    return SeenPrompt(
        agent=agent,
        digest=own,
        complaint=complaint,
        error_key=digest(pasted) if pasted else None,
        reruns=reruns,
        time=prompt.time,
        new_task=not (says_it_is_broken or sends_the_agent_back),
    )


def _complaint_in(text: str) -> str | None:
    for found in _COMPLAINT.finditer(text):
        if not _SUPPOSING.search(text, 0, found.start()):
            return excerpt(found[0])
    return None


def _reruns_in(text: str) -> int:
    if len(text) > _SHORT_PROMPT:
        return 0
    if times := _TIMES.search(text):
        return _number_in((times[1] or "").lower())
    return 1 if _RERUN.search(text) else 0


def _number_in(word: str) -> int:
    if word.isdecimal():
        return int(word)
    if word in _NUMBERS:
        return _NUMBERS.index(word) + 2  # the list starts at two
    return _OPEN_ENDED
