"""The structure of a command line: which programs run, with which words, what they read and where their output goes."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace
from tree_sitter import Node

from loopwarden.engine.shell.heredocs import Heredoc, split_heredocs
from loopwarden.engine.shell.syntax import MAX_LENGTH, syntax_tree
from loopwarden.engine.shell.wrappers import unwrapped

_MAX_STEPS = 500
_MAX_DEPTH = 40
_MAX_WORDS = 2000  # of one step

_CHAINS = ("list", "pipeline", "redirected_statement", "negated_command")
_REDIRECTS = ("file_redirect", "herestring_redirect")
_ASSIGNMENTS = ("declaration_command", "variable_assignment")
_WRITING = (">", ">>", "&>", "&>>", ">|", ">&")
_NO_FILES = ("/dev/", "$null")


class Step(Struct, frozen=True):
    """One simple command."""

    program: str
    words: tuple[str, ...] = ()
    text: str = ""
    upstream: range = range(0)  # the steps that are piped into it, as indexes of the script's
    sources: tuple[str, ...] = ()  # what it gets through `<` and `<<<`, and the lists of the loops around it
    heredocs: tuple[str, ...] = ()
    targets: tuple[str, ...] = ()  # files that its output or its errors are redirected to
    saves_output: bool = False  # more than its errors goes to one of them
    background: bool = False
    expands: bool = False  # its words hold variables or substitutions

    @property
    def operands(self) -> tuple[str, ...]:
        return tuple(word for word in self.words if not word.startswith("-"))


class Script(Struct, frozen=True):
    steps: tuple[Step, ...]
    heredocs: tuple[str, ...] = ()
    understood: bool = True
    hides_status: bool = True  # its steps are joined by something other than `&&`
    captures: tuple[str, ...] = ()  # assignments of a command's output, as in `sql=$(cat 1.sql)`


def parse(command: str) -> Script:
    # tree-sitter-bash misreads heredocs that are followed by pipes or redirects, so it never sees any.
    line, heredocs = split_heredocs(command)
    bodies = tuple(heredoc.body for heredoc in heredocs)
    not_understood = Script((), bodies, understood=False)
    if len(line) > MAX_LENGTH or len(heredocs) > _MAX_STEPS:
        return not_understood
    source = line.encode("utf-8", "replace")
    root = syntax_tree(source)
    if root is None:
        return not_understood
    walk = _Walk(source)
    try:
        walk.visit_children(root, _Surroundings())
    except _TooLargeError:
        return not_understood
    walk.hand_out(heredocs)
    return Script(
        tuple(walk.steps),
        bodies,
        understood=not root.has_error,
        hides_status=len(walk.steps) > line.count("&&") + 1,
        captures=tuple(walk.captures),
    )


class _TooLargeError(Exception):
    """The command has more steps, words or levels than anybody writes."""


@dataclass(slots=True)
class _Statement:
    node: Node
    piped: bool  # a `|` stands in front of it
    redirects: list[Node] = field(default_factory=list)
    background: bool = False


class _Surroundings(NamedTuple):
    """What a step inherits from the statements around it."""

    upstream: range = range(0)
    sources: tuple[str, ...] = ()
    depth: int = 0


class _Walk:
    """Collects the steps of a syntax tree, in the order of its text."""

    def __init__(self, source: bytes) -> None:
        self.steps: list[Step] = []
        self.captures: list[str] = []
        self._source = source
        self._offsets: list[int] = []

    def visit_children(self, parent: Node, around: _Surroundings) -> None:
        if around.depth > _MAX_DEPTH:
            raise _TooLargeError
        pipeline_start = len(self.steps)
        for statement in _statements(parent):
            if statement.piped:
                upstream = range(pipeline_start, len(self.steps))
            else:
                upstream, pipeline_start = around.upstream, len(self.steps)
            sources = (*around.sources, *self._sources(statement))
            self._visit(statement, _Surroundings(upstream, sources, around.depth + 1))

    def hand_out(self, heredocs: list[Heredoc]) -> None:
        """Give each here-document to the last step that starts in front of it."""
        if not self.steps:
            return
        for body, offset in heredocs:
            index = max(bisect_left(self._offsets, offset) - 1, 0)
            self.steps[index] = replace(self.steps[index], heredocs=(*self.steps[index].heredocs, body))

    def _visit(self, statement: _Statement, around: _Surroundings) -> None:
        node, steps_before = statement.node, len(self.steps)
        if node.type == "command":
            self._add_command(statement, around)
        elif node.type == "test_command":
            self._add(node, "test", (), self._text(node), around)
        elif node.type == "redirected_statement":  # a bare `> file`
            self._add(node, ":", (), "", around)
        elif node.type not in _ASSIGNMENTS:
            self.visit_children(node, around)
        elif "$(" in self._text(node):
            self.captures.append(self._text(node))
            self.visit_children(node, around)
        else:
            self._add(node, "export", (), self._text(node), around)
        if len(self.steps) > steps_before and (statement.redirects or statement.background):
            self._direct_last_step(statement)

    def _add_command(self, statement: _Statement, around: _Surroundings) -> None:
        node = statement.node
        # tree-sitter takes the words that follow a redirect for further destinations.
        late = [word for each in statement.redirects for word in each.children_by_field_name("destination")[1:]]
        parts = [*node.children_by_field_name("name"), *node.children_by_field_name("argument"), *late]
        if len(parts) > _MAX_WORDS:
            raise _TooLargeError
        program, words = unwrapped([_unquoted(self._text(part)) for part in parts])
        text = " ".join(self._text(part) for part in (*node.named_children, *late) if part.type != "file_redirect")
        self._add(node, program, words, text, around)

    def _add(self, node: Node, program: str, words: tuple[str, ...], text: str, around: _Surroundings) -> None:
        if len(self.steps) == _MAX_STEPS:
            raise _TooLargeError
        expands = "$" in text or "`" in text
        self.steps.append(Step(program, words, text, around.upstream, around.sources, expands=expands))
        self._offsets.append(node.start_byte)

    def _direct_last_step(self, statement: _Statement) -> None:
        step = self.steps[-1]
        saved = [(target, redirect) for redirect in statement.redirects if (target := self._target(redirect))]
        self.steps[-1] = replace(
            step,
            targets=(*(target for target, _ in saved), *step.targets),
            saves_output=step.saves_output or any(not self._text(redirect).startswith("2") for _, redirect in saved),
            background=step.background or statement.background,
        )

    def _target(self, redirect: Node) -> str | None:
        destination = redirect.child_by_field_name("destination")
        operator = _operator(redirect)
        if destination is None or operator not in _WRITING:
            return None
        name = _unquoted(self._text(destination))
        is_descriptor = operator == ">&" and (name.isdecimal() or name == "-")
        return None if is_descriptor or name.startswith(_NO_FILES) else name

    def _sources(self, statement: _Statement) -> Iterator[str]:
        node = statement.node
        if node.type in ("for_statement", "c_style_for_statement") and (body := node.child_by_field_name("body")):
            head = self._source[node.start_byte : body.start_byte].decode("utf-8", "replace")
            yield " ".join(head.split()).rstrip("; ")
        for redirect in statement.redirects:
            if redirect.type == "herestring_redirect":
                yield self._text(redirect)
            elif _operator(redirect) == "<" and (file := redirect.child_by_field_name("destination")):
                name = _unquoted(self._text(file))
                if name != "/dev/null":
                    yield name

    def _text(self, node: Node) -> str:
        return self._source[node.start_byte : node.end_byte].decode("utf-8", "replace")


def _statements(parent: Node) -> list[_Statement]:
    """The statements directly in a node, with lists and pipelines laid flat.

    tree-sitter groups `a && b 2>&1 | c` as if `a` fed the pipe too, so only the order of its tokens is believed.
    """
    statements: list[_Statement] = []
    piped = False
    pending = parent.children[::-1]
    while pending:
        node = pending.pop()
        kind = node.type
        is_bare_redirect = kind == "redirected_statement" and node.child_by_field_name("body") is None
        if kind in _CHAINS and not is_bare_redirect:
            pending += node.children[::-1]
        elif kind in ("|", "|&"):
            piped = True
        elif kind == "&" and statements:
            statements[-1].background = True
        elif kind in _REDIRECTS and statements:
            statements[-1].redirects.append(node)
        elif node.is_named and kind != "comment":
            has_own_redirects = kind == "command" or is_bare_redirect
            redirects = [child for child in node.children if child.type == "file_redirect"] if has_own_redirects else []
            statements.append(_Statement(node, piped, redirects))
            piped = False
    return statements


def _operator(redirect: Node) -> str:
    return next((part.type for part in redirect.children if not part.is_named), "")


def _unquoted(word: str) -> str:
    return word[1:-1] if len(word) > 1 and word[0] == word[-1] and word[0] in "'\"" else word
