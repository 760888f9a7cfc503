"""Split text into clauses, tell the language of each, and find its phrases."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from loopwarden.engine.speech.cues import Cue, Language
from loopwarden.engine.speech.languages import LANGUAGES, LANGUAGES_BY_SCRIPT
from loopwarden.engine.speech.languages.english import ENGLISH
from loopwarden.engine.speech.lexicon import keys_of, lexicon_of, vocabulary_of
from loopwarden.engine.speech.words import folded, script_of, words_in
from loopwarden.regexes import regex

_CLAUSE = regex(r"((?:[^\n.,;:!?()。、—]|(?<=\w)\.(?=[a-z\d]))+)([!?:]*)")
_LENGTH = attrgetter("length")
_LEADS_IN = frozenset({Cue.FILLER, Cue.NO, Cue.BESIDES})


class Phrase(NamedTuple):
    """A phrase from a table or, without cues, one word that is in none."""

    text: str  # as it was typed
    cues: frozenset[Cue]
    opens: bool  # only fillers stand before it in its clause

    def gives(self, *cues: Cue) -> bool:
        return not self.cues.isdisjoint(cues)


class Clause(NamedTuple):
    phrases: list[Phrase]
    language: Language
    is_question: bool
    announces: bool  # it ends in a colon

    def first(self, *cues: Cue) -> Phrase | None:
        for phrase in self.phrases:
            if phrase.gives(*cues):
                return phrase
        return None

    def has_only(self, *cues: Cue) -> bool:
        return all(phrase.gives(*cues) for phrase in self.phrases)


def clauses_in(text: str) -> Iterator[Clause]:
    """The clauses of a normalised text."""
    overall = _votes([folded(word[0]) for word in words_in(text)])
    for wording, ending in _CLAUSE.findall(text):
        typed = words_in(wording)
        words = [folded(word[0]) for word in typed]
        if not words:
            continue
        language = _likeliest(_votes(words), overall)
        for phrases in _split_at_buts(_phrases_in(typed, words, language)):
            yield Clause(phrases, language, is_question="?" in ending, announces=":" in ending)


def _phrases_in(typed: list[re.Match[str]], words: list[str], language: Language) -> Iterator[Phrase]:
    lexicons = [lexicon_of(each) for each in dict.fromkeys((language, ENGLISH))]
    start, opens = 0, True
    while start < len(words):
        match = max([lexicon.longest(words, start, opens=opens) for lexicon in lexicons], key=_LENGTH)
        end = start + max(match.length, 1)
        first, last = typed[start], typed[end - 1]
        yield Phrase(first.string[first.start() : last.end()], match.cues, opens)
        only_led_in = opens and not match.cues.isdisjoint(_LEADS_IN)
        start, opens = end, only_led_in or Cue.BUT in match.cues


def _split_at_buts(phrases: Iterator[Phrase]) -> Iterator[list[Phrase]]:
    clause: list[Phrase] = []
    for phrase in phrases:
        if Cue.BUT not in phrase.cues:
            clause.append(phrase)
        elif clause:
            yield clause
            clause = []
    if clause:
        yield clause


def _likeliest(votes: Counter[Language], overall: Counter[Language]) -> Language:
    """The language that knows most of a clause's words. The rest of the text settles a tie."""
    # A `Counter` is slow to index with a key that it lacks, as it does most languages.
    return max(LANGUAGES, key=lambda language: (votes.get(language, 0), overall.get(language, 0)))


def _votes(words: list[str]) -> Counter[Language]:
    return Counter(chain.from_iterable(map(_votes_of, words)))


@lru_cache(maxsize=8192)
def _votes_of(word: str) -> tuple[Language, ...]:
    """A language that has the whole word gets a second vote, since a stem fits the words of many."""
    keys = keys_of(word)
    candidates = LANGUAGES_BY_SCRIPT[script_of(word)]
    knowing = [language for language in candidates if not vocabulary_of(language).isdisjoint(keys)]
    return (*knowing, *(language for language in knowing if word in vocabulary_of(language)))
