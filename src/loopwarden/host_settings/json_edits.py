"""Add to and remove from a JSON file as text, so that its layout and comments stay. Removing undoes adding exactly."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

import tree_sitter_json
from tree_sitter import Language, Node, Parser

from loopwarden.regexes import regex

Route = Sequence[str | int]

_INDENT = regex(rb"\n([ \t]+)\S")


class Document:
    def __init__(self, text: str) -> None:
        """Raises ValueError, with the line, unless the text is a JSON object."""
        self._data = text.encode()
        self._newline = "\r\n" if "\r\n" in text else "\n"
        found = _INDENT.search(self._data)
        self._indent = found[1].decode() if found else "  "
        if not isinstance(self.value, dict):
            raise ValueError("it does not hold a JSON object")

    @property
    def text(self) -> str:
        return self._data.decode()

    @property
    def value(self) -> Any:
        data = bytearray(self._data)
        for comment in _comments(self._root()):
            span = slice(comment.start_byte, comment.end_byte)
            data[span] = re.sub(rb"[^\n]", b" ", data[span])
        return json.loads(data.decode())

    def append(self, route: Route, value: object, key: str | None = None) -> None:
        """Add a last item to the list, or with a key to the object, that the route leads to."""
        container = self._value_at(route)
        margin = self._margin(len(route) + 1)
        text = json.dumps(value, indent=self._indent, ensure_ascii=False).replace("\n", margin)
        if key:
            text = f"{json.dumps(key)}: {text}"
        if members := _members(container):
            self._insert(members[-1].end_byte, f",{margin}{text}")
            return
        if container.text in (b"{}", b"[]"):
            text += self._margin(len(route))
        self._insert(container.start_byte + 1, margin + text)

    def remove(self, route: Route) -> None:
        container = self._value_at(route[:-1])
        member = _member(container, route[-1])
        start, end = self._start_with_margin(container, member), member.end_byte
        comma = _comma_of(container, member)
        closing_bracket = container.end_byte - 1
        stands_alone = comma is None and self._data[end:closing_bracket].isspace()
        if stands_alone and start < member.start_byte:
            end = closing_bracket
        spans = [(start, end)]
        if comma:
            spans.append((comma.start_byte, comma.end_byte))
        for first, last in sorted(spans, reverse=True):
            self._data = self._data[:first] + self._data[last:]

    def _margin(self, depth: int) -> str:
        return self._newline + self._indent * depth

    def _start_with_margin(self, container: Node, member: Node) -> int:
        """Where the space before a member starts. After a comment that space stays, since a line break ends one."""
        start = len(self._data[: member.start_byte].rstrip())
        comments = [child for child in container.children if child.type == "comment"]
        if any(comment.start_byte < start <= comment.end_byte for comment in comments):
            return member.start_byte
        return start

    def _insert(self, position: int, text: str) -> None:
        self._data = self._data[:position] + text.encode() + self._data[position:]

    def _root(self) -> Node:
        return Parser(Language(tree_sitter_json.language())).parse(self._data).root_node

    def _value_at(self, route: Route) -> Node:
        node = _members(self._root())[0]
        for step in route:
            member = _member(node, step)
            node = member.child_by_field_name("value") or member
        return node


def _members(container: Node) -> list[Node]:
    return [child for child in container.named_children if child.type != "comment"]


def _member(container: Node, step: str | int) -> Node:
    if isinstance(step, int):
        return _members(container)[step]
    return [pair for pair in _members(container) if json.loads(pair.children[0].text or b"0") == step][-1]


def _comma_of(container: Node, member: Node) -> Node | None:
    """The comma before a member, or for the first member the one after it."""
    commas = [child for child in container.children if child.type == ","]
    before = [comma for comma in commas if comma.start_byte < member.start_byte]
    if before:
        return before[-1]
    return next(iter(commas), None)


def _comments(root: Node) -> Iterator[Node]:
    stack = [root]
    while stack:
        node = stack.pop()
        stack += node.children
        if node.type == "comment":
            yield node
