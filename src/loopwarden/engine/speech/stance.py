"""What a person's prompt says of the agent's work."""

from enum import IntEnum, auto
from itertools import takewhile
from typing import NamedTuple

from loopwarden.engine.speech.clauses import Clause, Phrase
from loopwarden.engine.speech.cues import Cue
from loopwarden.engine.speech.topic import terms_in
from loopwarden.engine.speech.words import Script, script_of

_FIRST_CLAUSES = 3
_VERB_REACH = 4  # phrases between a negation and its verb, on either side
_FAULT_REACH = 3  # and between a negation and its fault: "don't see the error"
_SUBJECT_REACH = 3  # and between a subject and what is said of it
# A clause without any of these says nothing of the work.
_TELLING = (Cue.UNCHANGED, Cue.STILL, Cue.AGAIN, Cue.FAULT, Cue.ANOTHER, Cue.NOT, Cue.WORKS)


class Stance(IntEnum):
    """From the least telling to the most."""

    NONE = auto()
    DENIAL = auto()  # "nope"
    SOLVED = auto()  # "it works"
    FAULT = auto()  # "the menu does not open"
    LINGERING = auto()  # "the menu is still under the banner"
    REJECTION = auto()  # "that didn't work", "I can't see it": of the latest attempt, whatever it was for
    COMPLAINT = auto()  # "the menu still does not open", "no change"


class Statement(NamedTuple):
    stance: Stance
    words: str = ""  # only those that a table has


_NOTHING = Statement(Stance.NONE)


def statements_in(clauses: list[Clause]) -> list[Statement]:
    """One for each clause, and one for the first words as an answer to the agent."""
    spoken = [clause for clause in clauses if not clause.has_only(Cue.FILLER)]
    if not spoken:
        return [_NOTHING]
    statements = [_statement_in(_asserted(clause)) for clause in spoken]
    # Deep in an explanation, a mere "still" is seldom about a fault.
    later = [statement for statement in statements[_FIRST_CLAUSES:] if statement.stance is not Stance.LINGERING]
    return [*statements[:_FIRST_CLAUSES], *later, _answer_in(spoken)]


def _answer_in(spoken: list[Clause]) -> Statement:
    first = spoken[0]
    if praise := first.first(Cue.PRAISE):
        return Statement(Stance.SOLVED) if praise.opens else _NOTHING
    for clause in takewhile(_names_nothing, spoken[:_FIRST_CLAUSES]):
        statement = _statement_in(_asserted(clause))
        if statement.stance is Stance.FAULT and (_is_curt(clause) or not terms_in(spoken)):
            return statement._replace(stance=Stance.REJECTION)
    return Statement(Stance.DENIAL) if first.has_only(Cue.NO, Cue.FILLER) else _NOTHING


def _names_nothing(clause: Clause) -> bool:
    """Then it can only be about what was just done. "Here is an error" leaves its subject to what follows."""
    is_new = clause.first(Cue.ANOTHER, Cue.BESIDES)
    return not any((terms_in([clause]), is_new, clause.announces))


def _is_curt(clause: Clause) -> bool:
    """As "that did not work" and "broken" are, and "there is a problem" is not."""
    fault = clause.first(Cue.FAULT)
    return bool(clause.first(Cue.NOT) or (fault and fault.opens))


def _asserted(clause: Clause) -> Clause:
    """The clause without the words that a wish, a condition or a request governs."""
    phrases = clause.phrases
    if clause.language.ends_with_verb:
        return clause._replace(phrases=[]) if clause.first(Cue.WISH) else clause
    for position, phrase in enumerate(phrases):
        if Cue.WISH in phrase.cues or (phrase.opens and _is_request(phrase, phrases[position + 1 :])):
            return clause._replace(phrases=phrases[:position])
    return clause


def _is_request(opening: Phrase, following: list[Phrase]) -> bool:
    """In "delete still fails", the verb is the name of what fails."""
    is_verb = Cue.REQUEST in opening.cues
    return is_verb and not any(each.gives(Cue.STILL, Cue.NOT) for each in following[:_SUBJECT_REACH])


def _statement_in(clause: Clause) -> Statement:
    if not clause.first(*_TELLING):
        return _NOTHING
    if unchanged := clause.first(Cue.UNCHANGED):
        return Statement(Stance.COMPLAINT, unchanged.text)
    is_about_taste = clause.first(Cue.TASTE) and not clause.first(Cue.FAULT)
    if any((is_about_taste, _is_about_the_person(clause), _denies_a_fault(clause))):
        return _NOTHING
    still = clause.first(Cue.STILL)
    once_more = still or clause.first(Cue.AGAIN)
    if fault := _fault_in(clause):
        if once_more:
            return Statement(Stance.COMPLAINT, _quoted(clause, once_more, *fault))
        return Statement(Stance.FAULT, _quoted(clause, *fault))
    if once_more and (problem := clause.first(Cue.PROBLEM)):
        return Statement(Stance.COMPLAINT, _quoted(clause, once_more, problem))
    if still and (negation := clause.first(Cue.NOT)):
        return Statement(Stance.COMPLAINT, _quoted(clause, still, negation))
    if clause.is_question:
        return _NOTHING
    if clause.first(Cue.WORKS):
        return _NOTHING if still else Statement(Stance.SOLVED)
    if still and not still.gives(Cue.GO_ON):  # "sigue" is both
        return Statement(Stance.LINGERING, still.text)
    return _NOTHING


def _is_about_the_person(clause: Clause) -> bool:
    """As "I still don't understand it" is, and "I tested it and it still doesn't load" is not."""
    verbs = clause.first(Cue.BEHAVES, Cue.WORKS)
    faults = [phrase for phrase in clause.phrases if _names_a_fault(phrase)]
    is_negated = clause.first(Cue.PERSONAL) and clause.first(Cue.NOT)
    return bool(is_negated) and not (verbs or faults)


def _names_a_fault(phrase: Phrase) -> bool:
    """Some negations, such as "doesn't", report a fault without naming one."""
    return phrase.gives(Cue.FAULT, Cue.ANOTHER, Cue.PROBLEM) and not phrase.gives(Cue.NOT)


def _denies_a_fault(clause: Clause) -> bool:
    """As "no errors" and "it doesn't crash now" do."""
    if clause.first(Cue.STILL) and clause.first(Cue.BEHAVES):
        return False
    phrases = clause.phrases[::-1] if clause.language.ends_with_verb else clause.phrases
    for position, phrase in enumerate(phrases):
        if Cue.NOT in phrase.cues:
            negated = phrases[position + 1 : position + 1 + _FAULT_REACH]
            return any(map(_names_a_fault, negated))
        if Cue.FAULT in phrase.cues:
            return False
    return False


def _fault_in(clause: Clause) -> tuple[Phrase, ...]:
    """A negated word for what a program should do, or else a word for a fault."""
    for position, phrase in enumerate(clause.phrases):
        if phrase.gives(Cue.BEHAVES, Cue.WORKS):
            nearby = clause.phrases[max(position - _VERB_REACH, 0) : position + _VERB_REACH + 1]
            if negation := clause._replace(phrases=nearby).first(Cue.NOT):
                return negation, phrase
    fault = clause.first(Cue.FAULT, Cue.ANOTHER)
    return (fault,) if fault else ()


def _quoted(clause: Clause, *phrases: Phrase) -> str:
    """These phrases in the clause's order, and none of the words between them."""
    ordered = sorted(set(phrases), key=clause.phrases.index)
    is_spaced = script_of(ordered[0].text) is not Script.SYLLABIC
    return (" " if is_spaced else "").join(phrase.text for phrase in ordered)
