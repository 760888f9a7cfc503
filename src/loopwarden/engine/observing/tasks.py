"""Does a person's prompt set a new task, or send the agent back to the one at hand?"""

from loopwarden.engine.speech.clauses import Clause
from loopwarden.engine.speech.cues import Cue
from loopwarden.engine.speech.words import words_in

_SHORT = 120  # characters; a longer prompt has something of its own to say


def only_urges_on(prompt: str, clauses: list[Clause]) -> bool:
    if len(prompt) > _SHORT:
        return False
    if not clauses:
        return not words_in(prompt)  # a slash command or a path alone is a task
    is_mere_assent = all(clause.has_only(Cue.FILLER) for clause in clauses)
    return is_mere_assent or any(clause.first(Cue.GO_ON) for clause in clauses)


def asks_for_retry(clauses: list[Clause]) -> bool:
    return any(clause.first(Cue.RETRY) for clause in clauses)
