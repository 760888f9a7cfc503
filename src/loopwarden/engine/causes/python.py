"""The causes in Python's tracebacks."""

from collections.abc import Iterator

from loopwarden.engine.causes.cause import Cause, Frame
from loopwarden.engine.failures import shapes
from loopwarden.engine.failures.families import HEADING, is_exception
from loopwarden.regexes import regex

FRAME = regex(r'File "([^"]{1,400})", line (\d{1,9})(?:, in (\S+))?$')

_CHAINED = ("During handling of the above", "The above exception was")
_RAISED = regex(r"[A-Za-z_][\w.]{0,200}(?::|$)")
_MAX_FRAMES = 30


def traceback_causes(lines: list[str]) -> list[Cause]:
    """One for each failing test. Of tracebacks outside any test, the last is the one that ended the program."""
    causes = list(_ends_of_chains(lines))
    of_tests = [cause for cause in causes if cause.test]
    return of_tests or causes[-1:]


def own_frames(frames: tuple[Frame, ...]) -> list[Frame]:
    """Those in the project's own files."""
    return [frame for frame in frames if not (shapes.LIBRARY.search(frame.file) or frame.file.startswith("<"))]


def _ends_of_chains(lines: list[str]) -> Iterator[Cause]:
    frames: list[Frame] = []
    frame_indent = 0
    test = ""
    latest: Cause | None = None
    for index, line in enumerate(lines):
        text = line.lstrip()
        indent = len(line) - len(text)
        if frame := FRAME.match(text):
            frames = [*frames[-_MAX_FRAMES:], Frame(frame[1], frame[2], frame[3] or "")]
            frame_indent = indent
        elif not frames:
            if text.startswith(_CHAINED):
                latest = None
            elif text.startswith(("FAIL: ", "ERROR: ")) and (heading := HEADING.match(text)):
                test = heading[heading.lastindex or 0].partition(" ")[0]
        elif indent > frame_indent and not frames[-1].source:
            frames[-1] = frames[-1]._replace(source=text)
        elif _ends_traceback(text, is_outdented=indent < frame_indent):
            if latest:
                yield latest
            latest = _raised(text, tuple(frames), test, following="".join(lines[index + 1 : index + 2]))
            frames = []
    if latest:
        yield latest


def _ends_traceback(text: str, *, is_outdented: bool) -> bool:
    return is_exception(text) or (is_outdented and bool(_RAISED.match(text)))


def _raised(text: str, frames: tuple[Frame, ...], test: str, following: str) -> Cause:
    own = own_frames(frames)
    position = own[-1].position if own else ""
    has_message = bool(text.partition(":")[2].strip())
    if text.endswith(":") and following:
        text = f"{text} {following.strip()}"
    elif not has_message and own and own[-1].source:
        text = f"{own[-1].source} … {text}"
    return Cause(text, position, test, frames=frames)
