"""Lay a syntax tree's lists and pipelines flat.

tree-sitter groups `a && b 2>&1 | c` as if `a` fed the pipe too, so only the order of its tokens is believed.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from tree_sitter import Node

_CHAINS = ("list", "pipeline", "negated_command")
_REDIRECTS = ("file_redirect", "herestring_redirect")


@dataclass(slots=True)
class Statement:
    node: Node
    piped: bool  # a `|` stands in front of it
    redirects: list[Node]
    background: bool = False


def statements_in(parent: Node) -> list[Statement]:
    """The statements directly in a node."""
    statements: list[Statement] = []
    piped = False
    for node in _links(parent):
        kind = node.type
        if kind in ("|", "|&"):
            piped = True
        elif kind == "&" and statements:
            statements[-1].background = True
        elif kind in _REDIRECTS and statements:
            statements[-1].redirects.append(node)
        elif node.is_named and kind != "comment":
            statements.append(Statement(node, piped, _own_redirects(node)))
            piped = False
    return statements


def _links(parent: Node) -> Iterator[Node]:
    """The node's children, with each chain replaced by its links. Chains nest too deeply for recursion."""
    pending = parent.children[::-1]
    while pending:
        node = pending.pop()
        if _is_chain(node):
            pending += node.children[::-1]
        else:
            yield node


def _is_chain(node: Node) -> bool:
    if node.type == "redirected_statement":  # without a body it is a bare `> file`, and a statement itself
        return node.child_by_field_name("body") is not None
    return node.type in _CHAINS


def _own_redirects(node: Node) -> list[Node]:
    if node.type not in ("command", "redirected_statement"):
        return []
    return [child for child in node.children if child.type == "file_redirect"]
