"""Turn a program's bytes into the lines that a person would have seen appear."""

import codecs
import re
from collections import Counter
from importlib.util import find_spec

from loopwarden.redact import without_escapes

_CAN_EMULATE = find_spec("avt") is not None
_MAX_LINE = 1000  # characters kept of one line
_MOVES_CURSOR = re.compile(r"\x1b(?:\[[\d;]{0,12}[AHfFd]|\[\?(?:1049|47|1047)h|M)")
_ALTERNATE = re.compile(r"\x1b\[\?(?:1049|47|1047)([hl])")
_SPINNING = re.compile(r"[✻✶✳✢✽·*◐◓◑◒\u2800-\u28ff] \S+(?:…|\.\.\.)")


class Screen:
    """Output that only ever goes down is split into lines. Once a program redraws, an emulator takes over."""

    def __init__(self, columns: int, rows: int) -> None:
        self.full_screen = False
        self._size = columns, rows
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._unfinished = ""
        self._tail = ""
        self._blind = False  # the program redraws, and there is no emulator
        self._printed: list[str] = []
        self._redrawn: _Redrawn | None = None

    def resize(self, columns: int, rows: int) -> None:
        self._size = columns, rows
        if self._redrawn:
            self._redrawn.resize(columns, rows)

    def feed(self, data: bytes) -> list[str]:
        text = self._decoder.decode(data)
        joined = self._tail + text  # an escape sequence can lie across two reads
        self._tail = joined[-16:]
        for switch in _ALTERNATE.findall(joined):
            self.full_screen = switch == "h"
        if _CAN_EMULATE and self._redrawn is None and (move := _MOVES_CURSOR.search(joined)):
            start = max(move.start() - (len(joined) - len(text)), 0)
            lines = self._split(text[:start])
            self._redrawn = _Redrawn(*self._size, self._printed)
            return lines + self._redrawn.feed(self._unfinished + text[start:], self.full_screen)
        if self._redrawn:
            return self._redrawn.feed(text, self.full_screen)
        self._blind |= not _CAN_EMULATE and bool(_MOVES_CURSOR.search(joined))
        return [] if self._blind else self._split(text)

    def _split(self, text: str) -> list[str]:
        whole, _, rest = (self._unfinished + text).rpartition("\n")
        self._unfinished = rest[max(rest.rfind("\r", 0, -1), 0) :][:_MAX_LINE]
        whole = without_escapes(whole).replace("\r\n", "\n")
        lines = whole.split("\n")
        if "\r" in whole:
            lines = [line.rstrip("\r").rpartition("\r")[2] for line in lines]
        lines = [stripped for line in lines if (stripped := line[:_MAX_LINE].strip())]
        self._printed = (self._printed + lines)[-self._size[1] :]
        return lines


class _Redrawn:
    """A line is new if there is one more of it, on the screen or scrolled off, than in the frames just before."""

    def __init__(self, columns: int, rows: int, printed: list[str]) -> None:
        from avt import Vt  # type: ignore[attr-defined]  # most programs never redraw

        self._terminal = Vt(columns, rows, scrollback_limit=0)
        self._known = Counter(printed)
        self._vanished: Counter[str] = Counter()  # perhaps only between the erasing and the drawing

    def resize(self, columns: int, rows: int) -> None:
        self._terminal.resize(columns, rows)
        self._known |= Counter(self._view())

    def feed(self, text: str, full_screen: bool) -> list[str]:
        _, scrolled = self._terminal.feed_str(text.replace("\n", "\r\n") if "\r" not in text else text)
        gone, view = [stripped for line in scrolled if (stripped := line.text.strip())], self._view()
        expected, fresh = self._known + self._vanished, []
        for line in gone + view:
            if expected[line] > 0:
                expected[line] -= 1
            elif not _SPINNING.match(line):
                fresh.append(line)
        self._vanished = +expected - self._vanished if fresh else +expected
        known, self._known = self._known, Counter(view)
        if not full_screen:
            return fresh
        # Here a line can stand twice while it is being moved, or many times at once, as in an editor.
        self._known |= Counter({line: known[line] for line in view})
        return list(dict.fromkeys(fresh))

    def _view(self) -> list[str]:
        rows = [line.text.strip() for line in self._terminal.view()]
        writing = rows[self._terminal.cursor.row]
        if any(line != writing and line.startswith(writing) for line in self._vanished + self._known):
            rows[self._terminal.cursor.row] = ""  # half of a line that is being drawn again
        return list(filter(None, rows))
