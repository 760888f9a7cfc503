"""What a failing assertion found and what it wanted, so that one test is known under other values."""

import re
from difflib import SequenceMatcher

from loopwarden.digests import checksum
from loopwarden.engine.failures.assessment import Assessment
from loopwarden.engine.observations import Comparison
from loopwarden.regexes import regex

_MAX_FACTS = 12
_FACT_LENGTH = 400
_VALUE_LENGTH = 120
_NO_EXCESS = "0"  # is what is wanted, where a report only says by how much a limit was missed

_ON_ONE_LINE = tuple(
    regex(pattern, re.IGNORECASE)
    for pattern in (
        r"\bassert (?P<found>.{1,200}?) (?P<relation>==|[<>]=?|is|in) (?P<wanted>.+)",
        r"\bexpected (?P<found>.{1,200}?) to (?:deeply |strictly )?(?:be|equal|match|contain|have a length of)"
        r" (?P<relation>(?:less|greater) than(?: or equal to)? |below |above |close to )?(?P<wanted>[^/,]+)",
        r"\bexpected:? ?(?P<wanted>.{1,200}?)[,;]? (?:but )?(?:got|was|received|found|actual):? ?(?P<found>.+)",
        r"(?:\bgot:?| =) (?P<found>.{1,200}?)[,;]? (?:but )?(?:want(?:ed)?|expected):? (?P<wanted>.+)",
        r"(?P<found>-?\d[\d.e+-]{0,30})\D{0,12} (?P<relation>exceeds|exceeded|is above|is below)"
        r"\D{1,30}(?P<wanted>\d.*)",
        r"\b(?:overflowed|exceed(?:s|ed)\b.{0,60}?) by (?P<found>\d.*)",
        r"Error: (?P<found>.{1,200}?) (?P<relation>!==?|not (?:less|greater) than(?: or equal to)?) (?P<wanted>.+)",
    )
)
_FOUND = regex(r"(?:^|: )(?:received|actual|got|left|obtained|but was|x)(?: \w{1,9})? {0,4}[:=] {0,9}(.+)", re.I)
_WANTED = regex(r"(?:^|: )(?:expected|want|right|desired|y)(?: (?!prec)\w{1,9})? {0,4}[:=] {0,9}(.+)", re.I)
_QUOTED_SOURCE = regex(r"(?:^|: )> ")
_BOUND = regex(r"[<>]=?(?: |$)|(?:not )?(?:less|greater)|(?:is )?(?:below|above)|exceed")
_TOLERANCE = regex(r" ?\(?(?:±|\+/-|within\b).*")
_NUMBER = regex(r"-?\d{1,15}(?:\.\d{1,20})?(?:e[-+]?\d{1,2})?")


def comparison_in(failure: Assessment) -> Comparison | None:
    """The first one in the report."""
    facts = [fact[:_FACT_LENGTH] for fact in failure.facts[:_MAX_FACTS] if not _QUOTED_SOURCE.search(fact)]
    return _on_one_line(facts) or _on_two_lines(facts)


def _on_one_line(facts: list[str]) -> Comparison | None:
    for fact in facts:
        for pattern in _ON_ONE_LINE:
            if sides := pattern.search(fact):
                relation = sides.groupdict().get("relation") or ""
                wanted = sides.groupdict().get("wanted") or _NO_EXCESS
                return _comparison(fact[: sides.start()], sides["found"], wanted, relation)
    return None


def _on_two_lines(facts: list[str]) -> Comparison | None:
    found = next(filter(None, map(_FOUND.search, facts)), None)
    wanted = next(filter(None, map(_WANTED.search, facts)), None)
    if found and wanted:
        return _comparison(found.string[: found.start()] or facts[0], found[1], wanted[1], relation=wanted[1])
    return None


def _comparison(subject: str, found: str, wanted: str, relation: str) -> Comparison:
    found, wanted = found[:_VALUE_LENGTH], _TOLERANCE.sub("", wanted[:_VALUE_LENGTH])
    return Comparison(
        subject=checksum(subject.partition(": ")[0]),  # the test's name, where the report gives one
        found=checksum(found),
        wanted=checksum(wanted),
        distance=_distance(found, wanted),
        is_bound=bool(_BOUND.match(relation)),
    )


def _distance(found: str, wanted: str) -> float:
    pairs = zip(_NUMBER.findall(found), _NUMBER.findall(wanted), strict=False)
    between_numbers = sum(abs(float(one) - float(other)) for one, other in pairs)
    likeness_of_text = SequenceMatcher(None, _NUMBER.sub("#", found), _NUMBER.sub("#", wanted)).ratio()
    return between_numbers + 1 - likeness_of_text
