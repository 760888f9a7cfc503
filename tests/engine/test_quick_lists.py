"""A quick look decides whether a pattern is tried at all, so it must let every match of that pattern through."""

import re
from importlib import import_module
from re import _parser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from loopwarden.decoding import endings
from loopwarden.engine.failures import families, noise, startup
from loopwarden.engine.observing import attempts
from loopwarden.masking import rules
from loopwarden.places import PACKAGE
from loopwarden.stems import Sieved
from loopwarden.terminal.lines import runs, subjects

RULES = (*rules.BY_SHAPE, *rules.BY_CONTEXT, *rules.BY_LOOK)


def sieves():
    """Those of all modules, so that a new one is checked too."""
    for path in sorted(path for path in PACKAGE.rglob("*.py") if "Sieved(" in path.read_text()):
        constants = vars(import_module(".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)))
        for name, value in (constants | constants.get("_REMEDIES", {})).items():
            if isinstance(value, Sieved):
                yield f"{path.stem} {name}", value


# The pattern, its words, and whether they are looked for in small letters.
LISTS = {
    **{name: (sieved.regex.pattern, sieved.stems, True) for name, sieved in sieves()},
    "no verbs": (attempts._NO_VERBS.pattern, attempts._NO_VERB_STEMS, False),
    "endings": (endings._ENDING.pattern, endings._ENDING_WORDS, False),
    "startup": (f"{startup._STARTUP_LINE.pattern}|{startup._MISSING_MANAGER.pattern}", startup._STARTUP_WORDS, False),
    "cut": (noise._CUT.pattern, noise._CUT_WORDS, False),
    "ends of runs": (f"{families.FAILED.pattern}|{subjects._LAST_WORDS.pattern}", runs._ENDING_STEMS, True),
    **{rule.name: (rule.pattern, rule.stems, True) for rule in RULES},
}
ANY_OTHER = "\0"


def match_without(words, pattern, lowered):
    """A text that the pattern spells and that holds none of the words, or None.

    Random texts would miss a rare alternative, so this follows every way through the pattern. Of the texts so far it
    keeps one for each beginning of a word that they can end in.
    """
    beginnings = {word[:length] for word in words for length in range(len(word))} | {""}

    def extended(texts, characters):
        longer = {}
        for beginning, text in texts.items():
            for character in characters:
                end = beginning + (character.lower() if lowered else character)
                if not end.endswith(tuple(words)):
                    while end not in beginnings:
                        end = end[1:]
                    longer.setdefault(end, text + character)
        return longer

    def follow(parts, texts):
        for operator, argument in parts:
            match operator.name:
                case "LITERAL":
                    texts = extended(texts, chr(argument))
                case "IN" if all(kind.name == "LITERAL" for kind, _ in argument):
                    texts = extended(texts, [chr(code) for _, code in argument])
                case "IN" | "ANY" | "NOT_LITERAL":
                    texts = extended(texts, ANY_OTHER)
                case "SUBPATTERN":
                    texts = follow(argument[-1], texts)
                case "BRANCH":
                    texts = {end: text for branch in argument[1] for end, text in follow(branch, texts).items()}
                case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
                    least, most, body = argument
                    for _ in range(least):
                        texts = follow(body, texts)
                    for _ in range(min(most - least, 3)):
                        texts = follow(body, texts) | texts
                case other:
                    assert other in ("AT", "ASSERT", "ASSERT_NOT")  # these only rule texts out
        return texts

    return next(iter(follow(_parser.parse(pattern), {"": ""}).values()), None)


def test_every_rule_has_a_name_of_its_own():
    assert len({rule.name for rule in RULES}) == len(RULES)


@pytest.mark.parametrize("name", LISTS)
def test_every_match_holds_one_of_the_words(name):
    pattern, words, lowered = LISTS[name]
    assert match_without(words, pattern, lowered) is None


@pytest.mark.parametrize("name", LISTS)
def test_a_word_taken_out_is_noticed(name):
    pattern, words, lowered = LISTS[name]
    assert [word for word in words if match_without(set(words) - {word}, pattern, lowered) is None] == []


def alternatives(pattern):
    """The pattern's outermost alternatives, so that each gets examples of its own."""
    found, pending = [], []
    for piece in pattern.split("|"):
        pending.append(piece)
        try:
            found.append(re.compile("|".join(pending), re.ASCII))
            pending = []
        except re.error:
            continue
    return found


@pytest.mark.parametrize(
    "row",
    [part for _, row in noise._ALWAYS + noise._OUTSIDE_VALUES for part in alternatives(row)],
    ids=lambda row: row.pattern[:40],
)
@settings(max_examples=60, deadline=None)
@given(st.data())
def test_noise_is_looked_for_wherever_a_row_matches(row, data):
    line = data.draw(
        st.from_regex(with_surroundings(row.pattern), fullmatch=True, alphabet=st.characters(codec="ascii"))
    )
    if found := row.search(line):
        assert noise._MAY_VARY.search(line)
        assert re.compile(noise._MAY_START, re.ASCII).match(line, found.start())


def with_surroundings(pattern):
    """What the pattern looks behind for becomes part of the text, and its other conditions are left to chance."""
    pattern = re.sub(r"\(\?<=", "(?:", pattern)
    pattern = re.sub(r"\(\?=(\[\\\]\)\]| \(\?:Segm)", r"(?:\1", pattern)
    return re.sub(r"\(\?(?:=|<?!)[^()]*\)|\\b", "", pattern)
