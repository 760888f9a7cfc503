"""Split text into clauses, tell the language of each, and find its phrases."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from msgspec import Struct

from loopwarden.engine.speech.cues import Cue, Language
from loopwarden.engine.speech.languages import LANGUAGES, LANGUAGES_BY_SCRIPT
from loopwarden.engine.speech.languages.english import ENGLISH
from loopwarden.engine.speech.lexicon import keys_of, lexicon_of, vocabulary_of
from loopwarden.engine.speech.words import Script, folded, script_of, words_in
from loopwarden.regexes import regex

_CLAUSE = regex(r"((?:[^\n.,;:!?()。、—]|(?<=\w)\.(?=[a-z\d]))+)([!?:]*)")
_LENGTH = attrgetter("length")
_LEADS_IN = frozenset({Cue.FILLER, Cue.NO, Cue.BESIDES})


class _Passage(NamedTuple):
    """The text between two punctuation marks."""

    typed: list[re.Match[str]]
    words: list[str]  # the same, folded
    votes: list[Language]
    ending: str


class Phrase(Struct, frozen=True):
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
            if phrase.cues and phrase.gives(*cues):
                return phrase
        return None

    def has_only(self, *cues: Cue) -> bool:
        return all(phrase.gives(*cues) for phrase in self.phrases)


def clauses_in(text: str) -> Iterator[Clause]:
    """The clauses of a normalised text."""
    passages = [_passage(typed, ending) for wording, ending in _CLAUSE.findall(text) if (typed := words_in(wording))]
    overall = Counter(chain.from_iterable(passage.votes for passage in passages))
    for typed, words, votes, ending in passages:
        language = _likeliest(Counter(votes), overall)
        for phrases in _split_at_buts(_phrases_in(typed, words, language)):
            yield Clause(phrases, language, is_question="?" in ending, announces=":" in ending)


def _passage(typed: list[re.Match[str]], ending: str) -> _Passage:
    words = [folded(word[0]) for word in typed]
    return _Passage(typed, words, list(chain.from_iterable(map(_votes_of, words))), ending)


def _phrases_in(typed: list[re.Match[str]], words: list[str], language: Language) -> Iterator[Phrase]:
    own, english = lexicon_of(language), lexicon_of(ENGLISH)
    start, opens = 0, True
    while start < len(words):
        match = own.longest(words, start, opens=opens)
        if own is not english:
            match = max(match, english.longest(words, start, opens=opens), key=_LENGTH)
        end = start + (match.length or 1)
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
    most = max(votes.values(), default=0)
    leaders = [language for language in LANGUAGES if votes.get(language, 0) == most]
    return max(leaders, key=lambda language: overall.get(language, 0))


@lru_cache(maxsize=8192)
def _votes_of(word: str) -> tuple[Language, ...]:
    """A language that has the whole word gets a second vote, since a stem fits the words of many."""
    languages = _languages_by_key(script_of(word))
    knowing = {language for key in languages.keys() & keys_of(word) for language in languages[key]}
    return (*knowing, *languages.get(word, ()))


@cache
def _languages_by_key(script: Script) -> dict[str, list[Language]]:
    languages: dict[str, list[Language]] = {}
    for language in LANGUAGES_BY_SCRIPT[script]:
        for key in vocabulary_of(language):
            languages.setdefault(key, []).append(language)
    return languages
