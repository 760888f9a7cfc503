"""Observe what the person says."""

import re

from loopwarden.digests import digest
from loopwarden.engine.events import Prompt
from loopwarden.engine.failures.assessment import assess_lines
from loopwarden.engine.failures.noise import lines_of
from loopwarden.engine.observations import SeenPrompt
from loopwarden.engine.observing.tasks import asks_for_retry, only_urges_on
from loopwarden.engine.speech.clauses import Clause, clauses_in
from loopwarden.engine.speech.cues import Cue
from loopwarden.engine.speech.own_words import own_words
from loopwarden.engine.speech.stance import Stance, statements_in
from loopwarden.engine.speech.topic import terms_in, topic_of
from loopwarden.redact import excerpt, masked_id
from loopwarden.regexes import regex
from loopwarden.stems import Sieved

_MAX_PASTE = 20_000
_SHORT_PROMPT = 600
_MAX_PROMPT = 200_000
_OPEN_ENDED = 20

_PLAIN = (Stance.REJECTION, Stance.COMPLAINT)
_OF_AN_OLD_FAULT = (Stance.LINGERING, Stance.COMPLAINT)

_RERUN = Sieved(
    regex(
        r"\b(?:re-?run|re-?try|re-?check|once more|one more time|(?:try|check|test|run)(?: it)? now)\b"
        r"|\b(?:run|try|check|test|do|go|look|read|send)\b[^.!?\n]{0,60}\bagain\b|^\W{0,3}(?:and |ok,? )?again\b",
        re.IGNORECASE,
    ),
    "run|try|check|more|now|again",
)
_NUMBERS = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]
_TIMES = Sieved(
    regex(
        r"\b(?:re-?)?(?:run|try|repeat|execute|call|send|check|test|log ?in|hit|press|click|submit|request|invoke)"
        r"\b[^.!?\n]{0,120}?"
        rf"\b(\d{{1,3}}|{'|'.join(_NUMBERS)}|twenty|several|few|multiple)(?: \w{{1,12}})? ?(?:times|x)\b"
        r"|\bkeep (?:re)?(?:poll|check|retry|runn)ing\b|\b(?:poll|retry|re-?run)\b[^.!?\n]{0,80}\buntil\b",
        re.IGNORECASE,
    ),
    "times|x|keep |until",
)


def observe_prompt(prompt: Prompt) -> SeenPrompt:
    agent = masked_id(prompt.agent)
    text = prompt.text.replace("’", "'").strip()
    own = digest(" ".join(text[:_MAX_PROMPT].split()))
    if prompt.automatic:
        return SeenPrompt(agent, own, automatic=True, time=prompt.time, rewinds=prompt.rewinds)
    clauses = list(clauses_in(own_words(text)))
    statements = statements_in(clauses)
    stance, words = max(statements, key=lambda statement: statement.stance)
    terms = terms_in(clauses)
    pasted = assess_lines("", lines_of(text[:_MAX_PASTE]), None).headline
    if pasted and stance is Stance.REJECTION:
        stance = Stance.FAULT  # the error itself tells whether it is the old one
    reruns = _reruns_in(text, clauses)
    is_bare_no = stance is Stance.DENIAL and not terms
    says_it_is_broken = any((stance > Stance.FAULT, is_bare_no, pasted))
    sends_the_agent_back = reruns or only_urges_on(text, clauses)
    return SeenPrompt(
        agent=agent,
        digest=own,
        complaint=excerpt(words) if stance in _PLAIN else None,
        error_key=digest(pasted) if pasted else None,
        reruns=reruns,
        time=prompt.time,
        new_task=not (says_it_is_broken or sends_the_agent_back),
        describes_fault=stance in (Stance.FAULT, Stance.LINGERING),
        says_still=stance in _OF_AN_OLD_FAULT,
        says_another=any(clause.first(Cue.ANOTHER, Cue.BESIDES) for clause in clauses),
        says_no=is_bare_no,
        says_solved=any(statement.stance is Stance.SOLVED for statement in statements),
        topic=topic_of(terms),
        rewinds=prompt.rewinds,
    )


def _reruns_in(text: str, clauses: list[Clause]) -> int:
    if len(text) > _SHORT_PROMPT:
        return 0
    if times := _TIMES.search(text):
        return _number_in((times[1] or "").lower())
    asks_once = _RERUN.search(text) or asks_for_retry(clauses)
    return 1 if asks_once else 0


def _number_in(word: str) -> int:
    if word.isdecimal():
        return int(word)
    if word in _NUMBERS:
        return _NUMBERS.index(word) + 2  # the list starts at two
    return _OPEN_ENDED
