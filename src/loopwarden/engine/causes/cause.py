"""A cause: the line of an output that a person would point at."""

from typing import NamedTuple


class Frame(NamedTuple):
    file: str
    line: str
    function: str = ""
    source: str = ""  # the line of code, where the output quotes it

    @property
    def position(self) -> str:
        return f"{self.file}:{self.line}"


class Cause(NamedTuple):
    """Every text is as it was printed, and not masked."""

    text: str
    position: str = ""  # a file and a line, where the text does not give them
    test: str = ""
    message: str = ""  # the part of the text that every form of the report has, if that is not all of it
    frames: tuple[Frame, ...] = ()  # of its stack, the innermost last
    only_sums_up: bool = False  # it says that something failed, and could follow any failure

    @property
    def where(self) -> str:
        test = self.test.removeprefix(f"{self.position.rpartition(':')[0]} > ")  # some runners start with the file
        parts = (part for part in (self.position, test) if part not in self.text)
        return ", ".join(parts)
