"""The structure of a command line: which programs run, with which words, what they read and where their output goes."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace
from tree_sitter import Node

from loopwarden.engine.shell.heredocs import Heredoc, split_heredocs
from loopwarden.engine.shell.statements import Statement, statements_in
from loopwarden.engine.shell.syntax import MAX_LENGTH, syntax_tree
from loopwarden.engine.shell.wrappers import unwrapped

_MAX_STEPS = 500
_MAX_DEPTH = 40
_MAX_WORDS = 2000  # of one step

_LOOPS = ("for_statement", "c_style_for_statement")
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
        for statement in statements_in(parent):
            if statement.piped:
                upstream = range(pipeline_start, len(self.steps))
            else:
                upstream = around.upstream
                pipeline_start = len(self.steps)
            sources = (*around.sources, *self._sources(statement))
            self._visit(statement, _Surroundings(upstream, sources, around.depth + 1))

    def hand_out(self, heredocs: list[Heredoc]) -> None:
        """Give each here-document to the last step that starts in front of it."""
        if not self.steps:
            return
        for body, offset, _ in heredocs:
            index = max(bisect_left(self._offsets, offset) - 1, 0)
            self.steps[index] = replace(self.steps[index], heredocs=(*self.steps[index].heredocs, body))

    def _visit(self, statement: Statement, around: _Surroundings) -> None:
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
        if len(self.steps) == steps_before:
            return
        if statement.redirects:
            self._redirect_last_step(statement.redirects)
        if statement.background:
            self.steps[-1] = replace(self.steps[-1], background=True)

    def _add_command(self, statement: Statement, around: _Surroundings) -> None:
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

    def _redirect_last_step(self, redirects: list[Node]) -> None:
        step = self.steps[-1]
        targets = []
        saves_output = step.saves_output
        for redirect in redirects:
            if target := self._target(redirect):
                targets.append(target)
                is_for_errors = self._text(redirect).startswith("2")
                if not is_for_errors:
                    saves_output = True
        self.steps[-1] = replace(step, targets=(*targets, *step.targets), saves_output=saves_output)

    def _target(self, redirect: Node) -> str | None:
        """The file that a redirect writes to."""
        operator = _operator(redirect)
        name = self._destination(redirect)
        if name is None or operator not in _WRITING:
            return None
        if operator == ">&" and _is_descriptor(name):
            return None
        if name.startswith(_NO_FILES):
            return None
        return name

    def _sources(self, statement: Statement) -> Iterator[str]:
        node = statement.node
        if node.type in _LOOPS and (body := node.child_by_field_name("body")):
            head = self._source[node.start_byte : body.start_byte].decode("utf-8", "replace")
            yield " ".join(head.split()).rstrip("; ")
        for redirect in statement.redirects:
            if redirect.type == "herestring_redirect":
                yield self._text(redirect)
            elif _operator(redirect) == "<":
                name = self._destination(redirect)
                if name is not None and name != "/dev/null":
                    yield name

    def _destination(self, redirect: Node) -> str | None:
        destination = redirect.child_by_field_name("destination")
        if destination is None:
            return None
        return _unquoted(self._text(destination))

    def _text(self, node: Node) -> str:
        return self._source[node.start_byte : node.end_byte].decode("utf-8", "replace")


def _operator(redirect: Node) -> str:
    return next((part.type for part in redirect.children if not part.is_named), "")


def _is_descriptor(name: str) -> bool:
    return name.isdecimal() or name == "-"


def _unquoted(word: str) -> str:
    has_equal_ends = len(word) > 1 and word[0] == word[-1]
    if has_equal_ends and word[0] in "'\"":
        return word[1:-1]
    return word
