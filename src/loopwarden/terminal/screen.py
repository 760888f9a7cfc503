"""Turn a program's bytes into the lines that a person would have seen appear."""

import codecs
from collections import Counter, deque
from importlib.util import find_spec

from loopwarden.redact import without_escapes
from loopwarden.regexes import regex

_CAN_EMULATE = find_spec("avt") is not None
_MAX_LINE = 1000  # characters kept of one line
_MAX_ESCAPE = 16  # characters of an escape sequence that are kept from one read for the next
_MOVES_CURSOR = regex(r"\x1b(?:\[[\d;]{0,12}[AHfFd]|\[\?(?:1049|47|1047)h|M)")
_ALTERNATE = regex(r"\x1b\[\?(?:1049|47|1047)([hl])")
_SPINNING = regex(r"[✻✶✳✢✽·*◐◓◑◒\u2800-\u28ff] \S+(?:…|\.\.\.)")


class Screen:
    """Output that only ever goes down is split into lines. Once a program redraws, an emulator takes over."""

    def __init__(self, columns: int, rows: int) -> None:
        self.full_screen = False
        self._columns, self._rows = columns, rows
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._unfinished = ""
        self._tail = ""
        self._is_blind = False  # the program redraws, and there is no emulator
        self._printed: deque[str] = deque(maxlen=rows)
        self._redrawn: _Redrawn | None = None

    def resize(self, columns: int, rows: int) -> None:
        self._columns, self._rows = columns, rows
        if self._redrawn:
            self._redrawn.resize(columns, rows)

    def feed(self, data: bytes) -> list[str]:
        text = self._decoder.decode(data)
        carried = len(self._tail)
        joined = self._tail + text  # an escape sequence can lie across two reads
        self._tail = joined[-_MAX_ESCAPE:]
        for switch in _ALTERNATE.findall(joined):
            self.full_screen = switch == "h"
        if self._redrawn:
            return self._redrawn.feed(text, self.full_screen)
        if self._is_blind:
            return []
        move = _MOVES_CURSOR.search(joined)
        if move is None:
            return self._split(text)
        if not _CAN_EMULATE:
            self._is_blind = True
            return []
        return self._start_emulating(text, start=max(move.start() - carried, 0))

    def _start_emulating(self, text: str, start: int) -> list[str]:
        lines = self._split(text[:start])
        self._redrawn = _Redrawn(self._columns, self._rows, self._printed)
        return lines + self._redrawn.feed(self._unfinished + text[start:], self.full_screen)

    def _split(self, text: str) -> list[str]:
        whole, _, rest = (self._unfinished + text).rpartition("\n")
        last_return = max(rest.rfind("\r", 0, -1), 0)  # one at the very end may be half of a line break
        self._unfinished = rest[last_return:][:_MAX_LINE]
        whole = without_escapes(whole).replace("\r\n", "\n")
        lines = whole.split("\n")
        if "\r" in whole:
            lines = [line.rstrip("\r").rpartition("\r")[2] for line in lines]
        lines = [stripped for line in lines if (stripped := line[:_MAX_LINE].strip())]
        self._printed = deque([*self._printed, *lines], maxlen=self._rows)
        return lines


class _Redrawn:
    """A line is new if there is one more of it, on the screen or scrolled off, than in the frames just before."""

    def __init__(self, columns: int, rows: int, printed: deque[str]) -> None:
        from avt import Vt  # type: ignore[attr-defined]  # most programs never redraw

        self._terminal = Vt(columns, rows, scrollback_limit=0)
        self._known = Counter(printed)
        self._vanished: Counter[str] = Counter()  # perhaps only between the erasing and the drawing

    def resize(self, columns: int, rows: int) -> None:
        self._terminal.resize(columns, rows)
        self._known |= Counter(self._view())

    def feed(self, text: str, full_screen: bool) -> list[str]:
        if "\r" not in text:
            text = text.replace("\n", "\r\n")
        _, scrolled = self._terminal.feed_str(text)
        gone = [stripped for line in scrolled if (stripped := line.text.strip())]
        view = self._view()
        fresh = self._fresh_among(gone + view)
        known, self._known = self._known, Counter(view)
        if not full_screen:
            return fresh
        # Here a line can stand twice while it is being moved, or many times at once, as in an editor.
        self._known |= Counter({line: known[line] for line in view})
        return list(dict.fromkeys(fresh))

    def _fresh_among(self, lines: list[str]) -> list[str]:
        """The lines that were not expected. Those that were expected and are missing have vanished."""
        expected = self._known + self._vanished
        fresh = []
        for line in lines:
            if expected[line] > 0:
                expected[line] -= 1
            elif not _SPINNING.match(line):
                fresh.append(line)
        missing = +expected  # without the counts of zero
        if fresh:  # the drawing has gone on, so what had vanished before is gone for good
            missing -= self._vanished
        self._vanished = missing
        return fresh

    def _view(self) -> list[str]:
        rows = [line.text.strip() for line in self._terminal.view()]
        writing = rows[self._terminal.cursor.row]
        if any(line != writing and line.startswith(writing) for line in self._vanished + self._known):
            rows[self._terminal.cursor.row] = ""  # half of a line that is being drawn again
        return list(filter(None, rows))
