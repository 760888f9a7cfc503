"""A case's rounds for a terminal: what the agent did on the left, and what came back on the right."""

from collections.abc import Iterator, Sequence

from rich import box
from rich.console import Console, Group
from rich.table import Table
from rich.text import Text

from loopwarden.scan.changes import Line
from loopwarden.scan.rounds import Did, Round, Said, Story
from loopwarden.views.quantities import counted

_SIDE_BY_SIDE = 90  # columns; in fewer, one stands below the other
_FIRST_ROUNDS, _LAST_ROUNDS = 4, 2
_LEAD_UP = 10  # items
_PROMPT_LINES = 12
_SPEECH_LINES = 4
_COMMAND_LINES = 12
_DIFF_LINES = 16
_OUTPUT_LINES = 14
_LINE_LENGTH = 300  # characters
_TELLING = 30  # characters of a result by which its line is found again

_MARK_STYLES = {"+": "green", "-": "red", " ": "dim", "@": "cyan"}
_SPEAKER_STYLES = {"Person": "bold magenta", "Prompt": "magenta", "Agent": "blue"}


class RoundsTable:
    def __init__(self, console: Console, *, whole: bool) -> None:
        self._console = console
        self._whole = whole
        self._is_wide = console.width >= _SIDE_BY_SIDE
        self._has_cut = False

    def print(self, story: Story) -> None:
        if story.prompt:
            self._console.print(Group(*self._speech(story.prompt, _PROMPT_LINES)))
        table = Table(box=box.HORIZONTALS, show_lines=True, expand=True, show_header=self._is_wide, pad_edge=False)
        for heading in ("What the agent said and did", "What came back") if self._is_wide else ("",):
            table.add_column(heading, ratio=1, overflow="fold")
        for left, right in self._rows(story):
            table.add_row(*((Group(*left), Group(*right)) if self._is_wide else (Group(*left, *right),)))
        self._console.print(table)
        if self._has_cut:
            self._console.print(Text("--all shows what is left out.", "dim"))

    def _rows(self, story: Story) -> Iterator[tuple[list[Text], list[Text]]]:
        rounds = story.rounds
        hidden = range(0) if self._whole else range(_FIRST_ROUNDS, len(rounds) - _LAST_ROUNDS)
        number = 0
        for index, each in enumerate(rounds):
            if not each.is_folded:
                number += 1
            if index not in hidden:
                yield self._row(each, "Also in the loop" if each.is_folded else f"Round {number}")
            elif index == hidden[0]:
                yield [self._omission(len(hidden), "more round")], []
        if story.afterwards:
            yield [Text("Afterwards", "bold"), *self._items(story.afterwards)], []

    def _row(self, round: Round, title: str) -> tuple[list[Text], list[Text]]:
        left = [Text(title, "bold reverse")]
        lead_up = round.lead_up if self._whole else _most_telling(round.lead_up)
        if left_out := round.left_out + len(round.lead_up) - len(lead_up):
            left.append(self._omission(left_out, "more step"))
        left += self._items(lead_up)
        if isinstance(round.act, Said):
            return left, list(self._speech(round.act, _PROMPT_LINES))
        return [*left, *self._call(round.act, "bold")], list(self._answer(round, round.act))

    def _items(self, items: Sequence[Said | Did]) -> Iterator[Text]:
        for item in items:
            if isinstance(item, Said):
                yield from self._speech(item, _SPEECH_LINES)
                continue
            yield from self._call(item, "dim" if item.only_looks else "")
            if not item.result_goes_without_saying:
                yield Text(f"  → {item.result}", "red" if item.failed else "dim")

    def _speech(self, said: Said, limit: int) -> Iterator[Text]:
        first, *rest = self._cut([line for line in said.lines if line.strip()] or [""], limit)
        yield Text.assemble((f"{said.speaker}: ", _SPEAKER_STYLES[said.speaker]), first)
        yield from rest

    def _call(self, did: Did, style: str) -> Iterator[Text]:
        first, *rest = self._cut(did.command, 1 if did.only_looks else _COMMAND_LINES, style)
        yield Text.assemble((f"#{did.number} ", "dim"), first)
        yield from rest
        yield from self._marked(did.diff, _DIFF_LINES)

    def _answer(self, round: Round, did: Did) -> Iterator[Text]:
        yield Text(did.result, "bold red")
        if round.compared_with is None:
            yield from self._output(round.output, did.result)
        elif round.changes:
            yield Text(f"Changed since #{round.compared_with}:", "cyan")
            yield from self._marked(round.changes, _OUTPUT_LINES)
        else:
            noise = "" if round.is_identical else ", apart from times, ids or line numbers"
            yield Text(f"The same output as #{round.compared_with}{noise}.", "cyan")
        if round.miss:
            yield Text(round.miss.diagnosis.fact, "yellow")
            yield from (_shown(f"|{line}", "dim") for line in round.miss.passage)

    def _output(self, lines: list[str], result: str) -> Iterator[Text]:
        """The lines that lead up to the result's own, or else the last."""
        if [" ".join(line.split()) for line in lines] == [result]:
            return
        if self._whole or len(lines) <= _OUTPUT_LINES:
            yield from self._cut(lines, len(lines), "dim")
            return
        ending = result[-_TELLING:].strip("… ")
        at = next((index for index, line in enumerate(lines) if ending in " ".join(line.split())), len(lines))
        start = min(max(at - _OUTPUT_LINES + _SPEECH_LINES, 0), len(lines) - _OUTPUT_LINES)
        if start:
            yield self._omission(start, "line")
        yield from self._cut(lines[start:], _OUTPUT_LINES, "dim")

    def _marked(self, lines: list[Line], limit: int) -> Iterator[Text]:
        shown = lines if self._whole else lines[:limit]
        yield from (_shown(f"{mark} {self._shortened(text)}", _MARK_STYLES[mark]) for mark, text in shown)
        if len(shown) < len(lines):
            yield self._omission(len(lines) - len(shown), "more line")

    def _cut(self, lines: list[str], limit: int, style: str = "") -> Iterator[Text]:
        shown = lines if self._whole else lines[:limit]
        yield from (_shown(self._shortened(line), style) for line in shown)
        if len(shown) < len(lines):
            yield self._omission(len(lines) - len(shown), "more line")

    def _shortened(self, line: str) -> str:
        if self._whole or len(line) <= _LINE_LENGTH:
            return line
        self._has_cut = True
        return f"{line[:_LINE_LENGTH]}…"

    def _omission(self, number: int, noun: str) -> Text:
        self._has_cut = True
        return Text(f"… {counted(number, noun)}", "dim italic")


def _shown(line: str, style: str) -> Text:
    """A tab gets a sign of its own, since edits go wrong over them."""
    return Text(line.replace("\t", "→ "), style)


def _most_telling(items: list[Said | Did]) -> list[Said | Did]:
    """Looks give way first, and then the earliest of the rest. Edits, and what the person said, never do."""
    if len(items) > _LEAD_UP:
        items = [item for item in items if isinstance(item, Said) or item.failed or not item.only_looks]
    return [*filter(_is_always_shown, items[:-_LEAD_UP]), *items[-_LEAD_UP:]]


def _is_always_shown(item: Said | Did) -> bool:
    return item.speaker == "Person" if isinstance(item, Said) else item.edits
