"""Whether two prompts are about the same things, without keeping their words.

A topic is 256 bits, of which each word sets one. Dozens of a dictionary's words share each bit, so the words
cannot be worked out from it.
"""

from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from math import sqrt

from loopwarden.digests import checksum
from loopwarden.engine.speech.clauses import Clause, Phrase
from loopwarden.engine.speech.words import Script, folded, script_of

_BYTES = 32
_BITS = 8 * _BYTES
_MAX_TERMS = 24
_SHORTEST_WORD = 3
_STEM = 5  # letters, so that a word's ending does not count
_ALIKE = 0.25  # the share of their bits that two topics on one subject have in common, at the least


def terms_in(clauses: Iterable[Clause]) -> list[str]:
    """What the clauses name: the stems of words in no table or, where words are not spaced, pairs of characters."""
    terms = (term for clause in clauses for term in _terms_of(clause.phrases))
    return list(dict.fromkeys(terms))[:_MAX_TERMS]


def topic_of(terms: Iterable[str]) -> bytes:
    bits = 0
    for term in terms:
        bits |= 1 << checksum(term) % _BITS
    return bits.to_bytes(_BYTES) if bits else b""


def are_alike(one: bytes, other: bytes) -> bool:
    first, second = int.from_bytes(one), int.from_bytes(other)
    pairs = first.bit_count() * second.bit_count()
    beyond_chance = (first & second).bit_count() - pairs / _BITS
    return beyond_chance > _ALIKE * sqrt(pairs)


def _terms_of(phrases: list[Phrase]) -> Iterator[str]:
    for is_syllabic, run in groupby(phrases, _is_unknown_syllable):
        if is_syllabic:
            yield from map("".join, pairwise(folded(phrase.text) for phrase in run))
        else:
            yield from (folded(phrase.text)[:_STEM] for phrase in run if _names_something(phrase))


def _is_unknown_syllable(phrase: Phrase) -> bool:
    return not phrase.cues and script_of(phrase.text) is Script.SYLLABIC


def _names_something(phrase: Phrase) -> bool:
    return not phrase.cues and len(phrase.text) >= _SHORTEST_WORD
