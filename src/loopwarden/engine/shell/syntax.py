"""A command line's syntax tree, for a bounded amount of work.

tree-sitter runs in C, where no alarm can interrupt it, and some texts cost it seconds and gigabytes. The limits here
count work and not time, so a command is understood or not on every machine alike.
"""

from functools import cache

import tree_sitter_bash
from tree_sitter import Language, Node, Parser, Point

MAX_LENGTH = 20_000  # characters

# At each pipe and redirect the parser keeps two readings open, and a syntax error makes it copy the tree for each.
_MAX_COPIED = 1_000_000  # bytes

# The lexer reads on to the end of the text from each `)` or `a=(` that it cannot place.
_CHUNK = 128  # bytes
_MAX_CHUNKS = 5000

# tree-sitter-bash 0.25 indexes a C table with each character, and crashes the process on some beyond ASCII.
_TO_ASCII = bytes(range(128)) + b"x" * 128


def syntax_tree(source: bytes) -> Node | None:
    """The root, or None if the text is too costly to parse. Slice `source` for a node's text."""
    pipes_and_redirects = sum(map(source.count, b"|<>"))
    if pipes_and_redirects * len(source) > _MAX_COPIED:
        return None
    text = _RationedText(source.translate(_TO_ASCII))
    root = Parser(_language()).parse(text.read).root_node
    if text.ran_out:
        return None
    return root


class _RationedText:
    """Hands the parser its text piece by piece, and tells it that the text has ended once it has read too much."""

    def __init__(self, text: bytes) -> None:
        self._text = text
        self._reads = 0

    @property
    def ran_out(self) -> bool:
        return self._reads > _MAX_CHUNKS

    def read(self, offset: int, _: Point) -> bytes:
        self._reads += 1
        if self.ran_out:
            return b""
        return self._text[offset : offset + _CHUNK]


@cache
def _language() -> Language:
    return Language(tree_sitter_bash.language())
