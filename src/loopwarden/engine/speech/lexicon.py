"""Find a language's phrases among words. A table is made ready when a text first needs it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import chain, product
from typing import NamedTuple

from msgspec import Struct

from loopwarden.engine.speech.cues import Cue, Language
from loopwarden.engine.speech.words import folded, words_in

_STEM = "*"
_SHORTEST_STEM = 3


class Match(Struct, frozen=True):
    length: int  # in words; 0 where no phrase fits
    cues: frozenset[Cue]


_NO_MATCH = Match(0, frozenset())


class _Entry(NamedTuple):
    cue: Cue
    must_open: bool
    must_close: bool

    def fits(self, *, opens: bool, closes: bool) -> bool:
        if self.must_open and not opens:
            return False
        return closes or not self.must_close


@dataclass(eq=False, slots=True)
class _Node:
    entries: list[_Entry] = field(default_factory=list)  # of the phrases that end here
    following: dict[str, "_Node"] = field(default_factory=dict)


class Lexicon:
    """A tree of phrases, with one word to a branch."""

    def __init__(self, language: Language) -> None:
        self._root = _Node()
        for cue, phrases in language.phrases.items():
            for phrase in filter(None, map(str.strip, phrases.split(","))):
                self._add(phrase, cue)
        self._fillers = {
            word
            for word, node in self._root.following.items()
            if any(entry.cue is Cue.FILLER for entry in node.entries)
        }

    def longest(self, words: Sequence[str], start: int, *, opens: bool) -> Match:
        """The longest phrase at `start`, which `opens` the clause if only fillers stand before it."""
        best = _NO_MATCH
        nodes: tuple[_Node, ...] = (self._root,)
        for end in range(start + 1, len(words) + 1):
            nodes = _following(nodes, words[end - 1])
            if not nodes:
                break
            if cues := _cues_at(nodes, opens, self._fillers.issuperset(words[end:])):
                best = Match(end - start, cues)
        return best

    def _add(self, phrase: str, cue: Cue) -> None:
        entry = _Entry(cue, must_open=phrase.startswith("^"), must_close=phrase.endswith("$"))
        for wording in _wordings(phrase):
            node = self._root
            for key in wording:
                node = node.following.setdefault(key, _Node())
            node.entries.append(entry)


@lru_cache(maxsize=8192)
def _following(nodes: tuple[_Node, ...], word: str) -> tuple[_Node, ...]:
    return tuple([node.following[key] for node in nodes for key in keys_of(word) if key in node.following])


@lru_cache(maxsize=4096)
def _cues_at(nodes: tuple[_Node, ...], opens: bool, closes: bool) -> frozenset[Cue]:
    return frozenset(entry.cue for node in nodes for entry in node.entries if entry.fits(opens=opens, closes=closes))


@cache
def lexicon_of(language: Language) -> Lexicon:
    return Lexicon(language)


@cache
def vocabulary_of(language: Language) -> frozenset[str]:
    """The words and stems in a language's phrases."""
    choices = set(" ".join(language.phrases.values()).replace("/", " ").replace(",", " ").split())
    return frozenset(chain.from_iterable(map(_keys_in, choices)))


@lru_cache(maxsize=4096)
def keys_of(word: str) -> tuple[str, ...]:
    """The word, and each stem that it may have."""
    return (word, *(word[:length] + _STEM for length in range(_SHORTEST_STEM, len(word) + 1)))


def _wordings(phrase: str) -> Iterator[Iterator[str]]:
    slots = [[_keys_in(choice) for choice in slot.split("/")] for slot in phrase.split()]
    return map(chain.from_iterable, product(*slots))


def _keys_in(choice: str) -> list[str]:
    keys = [folded(word[0]) for word in words_in(choice)]
    if _STEM in choice:
        keys[-1] += _STEM
    return keys
