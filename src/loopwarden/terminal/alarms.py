"""Tell the person of a loop, without tearing up what the command has drawn."""

import os
from collections import deque

from loopwarden.terminal.inherited import STDERR
from loopwarden.terminal.outlet import tell
from loopwarden.terminal.output import Output
from loopwarden.terminal.protocol import News
from loopwarden.terminal.tty import RawTerminal

_BELL = "\a"
_TITLE = "loopwarden: LOOP DETECTED "
_WHITE_ON_RED = "\x1b[1;37;41m"
_PLAIN = "\x1b[0m"


class Alarms:
    """Holds warnings back while a program fills the screen."""

    def __init__(self, terminal: RawTerminal, output: Output) -> None:
        self._terminal = terminal
        self._output = output
        self._waiting: deque[str] = deque()
        self._is_screen_taken = False

    @property
    def are_due(self) -> bool:
        return bool(self._waiting) and not self._is_screen_taken

    def take(self, news: News) -> None:
        self._is_screen_taken = news.full_screen and os.isatty(STDERR)
        if news.warning:
            self._waiting.append(news.warning)

    def ring_if_held_back(self) -> None:
        if self._is_screen_taken:
            tell(_BELL)

    def print_all(self) -> None:
        while self._waiting:
            text = f"{_BELL}{_title()} {self._waiting.popleft()}\n"
            if self._output.is_mid_line:
                text = "\n" + text
            if self._terminal.is_raw and os.isatty(STDERR):
                text = text.replace("\n", "\r\n")
            tell(text)
            self._output.is_mid_line = False


def _title() -> str:
    if os.isatty(STDERR) and not os.environ.get("NO_COLOR"):
        return f"{_WHITE_ON_RED} {_TITLE}{_PLAIN}"
    return _TITLE
