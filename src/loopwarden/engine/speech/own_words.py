"""Cut a prompt down to the words that its writer chose: no pasted log, no code, no quotation."""

import re

from loopwarden.digests import checksum
from loopwarden.engine.speech.words import normalised
from loopwarden.regexes import regex

_MAX_PROMPT = 20_000
_OPENING = 400  # characters; a verdict comes before a long explanation or paste
_CLOSING = 250  # or after it

_SENTENCE_END = regex(r"[\n。]|[.!?] ")
_CODE_BLOCK = regex(r"```.*?(?:```|\Z)", re.DOTALL)
_QUOTED = regex(r'(?<=.)(?:"[^"\n]{1,100}"|“[^”\n]{1,100}”|«[^»\n]{1,100}»|「[^」\n]{1,100}」)')
# Tags, a host's marks for pictures and pastes, and slash commands.
_MARKUP = regex(r"</?[\w-]{1,40}(?: [^<>\n]{0,100})?>|\[(?:Image|Pasted)[^\]\n]{0,200}\]|^/[\w:-]{1,60}(?!\S)")
# Code, addresses, paths and identifiers.
_NAME = regex(r"`[^`\n]{1,200}`|(?a:(?<![\w:.@/\\-])[\w:.@-]{0,100}[/\\_][\w:.@/\\%#=&-]{0,300})")
_LINE_OF_A_PROGRAM = regex(r"\s{4}|\t|\s*(?:[#>|+│]|//|at \S+ \(|File \")")


def own_words(prompt: str) -> str:
    """The normalised opening and end of what the person wrote."""
    prose = _CODE_BLOCK.sub("\n", _ends_of(prompt, _MAX_PROMPT, _MAX_PROMPT))
    lines = [line for line in prose.splitlines() if not _LINE_OF_A_PROGRAM.match(line)]
    text = normalised(_ends_of("\n".join(lines).strip(), _OPENING, _CLOSING))
    return _NAME.sub(_stand_in, _MARKUP.sub(" ", _QUOTED.sub(" ", text)))


def _stand_in(name: re.Match[str]) -> str:
    """A name says what the prompt is about, but its parts are not the person's words: `error_page` reports no error."""
    return f" {checksum(name[0].strip('`.:'))} "


def _ends_of(text: str, opening: int, closing: int) -> str:
    """Of the end, only whole sentences: half of one may have lost its "if"."""
    if len(text) <= opening + closing:
        return text
    _, *last_sentences = _SENTENCE_END.split(text[-closing:], maxsplit=1)
    return "\n".join([text[:opening], *last_sentences])
