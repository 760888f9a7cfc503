"""Drop what merely varies from one run to the next."""

import re
from functools import lru_cache

from loopwarden.redact import without_escapes
from loopwarden.regexes import regex
from loopwarden.stems import has_any

MAX_OUTPUT = 200_000  # characters; of more, the two ends are read
MAX_LINE = 1000

_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_CLOCK = r"\d\d?[:_]\d\d[:_]\d\d"
_ZONE = r"(?:Z|[+-]\d\d:?\d\d| GMT| UTC)?"
# In a data file a line number names a record, and the next bad record is another failure.
_SOURCE_FILE = r"(?<=\w)\.(?![ct]sv\b|jsonl\b)[A-Za-z][A-Za-z+]{0,5}|(?:Make|Docker|Rake|Gem)file"

# (name, pattern), tried in order. A group named `keep…` stays in front of the placeholder.
_ALWAYS = (
    ("id", r"\b[0-9a-fA-F]{8}-[0-9a-fA-F]{4}-[0-9a-fA-F]{4}-[0-9a-fA-F]{4}-[0-9a-fA-F]{12}\b"),
    ("tmp", r"/tmp/pytest-of-[\w.-]{1,60}/pytest-\d{1,9}(?:/popen-gw\d{1,3})?"),
    ("tmp", r"(?:/private)?/var/folders/[\w+-]{1,9}/[\w+-]{1,60}/T/[\w.-]{1,100}"),
    (
        "tmp",
        r"(?:/private|/var)?/tmp/(?:tmp[\w.]{6,12}|cc\w{6}|\.tmp\w{6}|[\w.-]{0,60}[-._](?=\w{0,5}[A-Z\d])\w{6,40}"
        r"|[A-Za-z_-]{1,80}\d{6,20})\b",
    ),
    ("tmp", r"\\Temp\\[\w.-]{1,100}"),
    ("address", r"\b0x[0-9a-fA-F]{9,16}\b|(?<=\+)0x[0-9a-f]{1,8}\b|(?<=\w@)[0-9a-f]{6,8}\b"),
    ("id", r"(?P<keep_mock> id=')(?:\d{9,20}|\d{1,8}(?=\.\.\.))"),  # a mock's, which pytest may cut short
    ("id", r"(?P<keep_cut>\.\.\.)(?:i?d?=)?'?\d{6,20}(?='>)"),
    (
        "id",
        r"""(?P<keep_request>\b(?:[Rr]equest|[Tt]race|[Cc]orrelation)[ _-]?[Ii][Dd]"?[:=]? ?["']?)"""
        r"[A-Za-z_-]{0,40}\d[\w:-]{3,80}",
    ),
    ("time", rf"\b\d{{4}}[-/]\d\d[-/]\d\d[T ]{_CLOCK}[.,_]\d{{1,9}}{_ZONE}"),
    ("time", r"\b1[6-9]\d{8}(?:\.\d{1,9}|\d{3})\b"),
    ("port", r"(?P<keep_port>[\d\]t]:|\bport:? |', )(?:3[3-9]|[45]\d|6[0-5])\d{3}\b"),
    (
        "line",
        rf"(?P<keep_file>{_SOURCE_FILE})(?::\d{{1,7}}(?::\d{{1,5}})?(?:-\d{{1,7}})?\b|\(\d{{1,7}}(?:, ?\d{{1,5}})?\)"
        r"|:\[\d{1,7},\d{1,5}\])",
    ),
    ("line", r"(?P<keep_line>\b(?:[Ll]ines?|column|col|char|position) )\d{1,7}(?::\d{1,5})?\b"),
)

# Inside an assertion these are values, and a changed value is a changed failure.
_OUTSIDE_VALUES = (
    ("time", rf"\b\d{{4}}[-/]\d\d[-/]\d\d[T ]{_CLOCK}{_ZONE}"),
    (
        "time",
        rf"(?:\b[A-Z][a-z]{{2}}, )?(?:\b\d\d?[ /]{_MONTH}[ /]\d{{4}}[ :])?\b\d\d?:\d\d:\d\d(?:[.,]\d{{1,9}})?{_ZONE}",
    ),
    ("duration", r"\b(?:\d{1,4}[hm] ?){0,2}\d{1,9}(?:\.\d{1,9})? ?(?:[mnµu]?s|secs?|seconds?|milliseconds|min)\b"),
    ("rate", r"\b\d{1,12}(?:\.\d{1,9})? ?[A-Za-z]{1,12}/s\b"),
    ("duration", r"""(?P<keep_took>(?:duration|elapsed|took)\w{0,9}"?[:= ] ?)[\d.]{1,20}"""),
    ("pid", r"(?P<keep_pid>\b(?:pid|PID|PGID|process|goroutine|thread|[Ss]eed)[ =:#]{1,9})-?\d{1,15}\b"),
    (
        "pid",
        r"(?<=[\[(])\d{4,7}(?=[\])])|(?<===)\d{3,7}(?===)|(?<=: ) {0,4}\d{3,7}(?= (?:Segm|Abort|Killed))"
        r"|(?<=node:)\d{2,7}",
    ),
    ("address", r"\b0x[0-9a-fA-F]{4,8}\b"),
    ("id", r"(?<![0-9A-Za-z])(?=[a-f]{0,63}\d)(?=\d{0,63}[a-f])[0-9a-f]{7,64}(?![0-9A-Za-z])"),
    ("id", r"\b(?:req|msg|toolu|call|ses)_[0-9A-Za-z]{12,60}\b"),
)


# Where a row can begin. Trying the rows nowhere else makes the table three times as fast.
_MAY_START = (
    r"(?:(?=[\d./\\\]']|t:|(?:Make|Docker|Rake|Gem)file|duration|elapsed|took| {1,4}\d| id=)"
    r"|(?<![A-Za-z])(?=[a-f]{1,63}\d|[a-f]{6}|[0-9a-fA-F]{8}-|[A-Z][a-z]{2}, "
    r"|[Ll]ine|c[aho]|p[ior]|P[IG]|goroutine|thread|[Ss]eed|\w{3,5}_|[Rr]equest|[Tt]race|Corr))"
)


def _group_named_in(pattern: str) -> str:
    """Empty for a row that keeps nothing."""
    return pattern.partition("(?P<")[2].partition(">")[0]


class _Table:
    """Rows as one pattern."""

    def __init__(self, rows: tuple[tuple[str, str], ...]) -> None:
        self._rows: dict[str | None, tuple[str, str]] = {
            f"row{index}": (name, _group_named_in(pattern)) for index, (name, pattern) in enumerate(rows)
        }
        # A row fails sooner with its group at its end than inside it.
        alternatives = "|".join(f"(?:{pattern})(?P<row{index}>)" for index, (_, pattern) in enumerate(rows))
        self._pattern = regex(f"{_MAY_START}(?:{alternatives})", re.ASCII)

    def apply(self, line: str) -> str:
        return self._pattern.sub(self._placeholder, line)

    def _placeholder(self, found: re.Match[str]) -> str:
        name, keep = self._rows[found.lastgroup]
        if not keep:
            return f"<{name}>"
        if keep == "keep_file":  # a file reads the same with a position and without
            return found[keep]
        return f"{found[keep]}<{name}>"


_IN_VALUES = _Table(_ALWAYS)
_ELSEWHERE = _Table(_ALWAYS + _OUTSIDE_VALUES)
_KEEPING_POSITIONS = _Table(tuple((name, pattern) for name, pattern in _ALWAYS + _OUTSIDE_VALUES if name != "line"))
_MAY_VARY = regex(r"\d|/tmp/|/T/|Temp|@[a-f]{6}|-[a-fA-F]{12}|_[A-Za-z]{12}|(?:duration|elapsed|took)\w{0,9}\W{1,3}\.")
_PLACEHOLDER = regex(f"<(?:{'|'.join(name for name, _ in _ALWAYS + _OUTSIDE_VALUES)}|argument)>")
_SPINNER = regex("[\u2800-\u28ff]")
_SET = regex(r"\{([^{}:]{3,400})\}")
_CUT = regex(
    r"^.{0,40}(?:\d+ (?:characters|lines|tokens|chars) (?:truncated|elided|omitted)|[Oo]utput (?:too large|truncated)"
    r"|[Ff]ull output saved to|truncated output|Total output lines: ).{0,400}$"
)
# Each match holds one of these, and most outputs have none.
_CUT_WORDS = ("truncated", "elided", " omitted", "too large", "output saved to", "Total output lines")


def lines_of(output: str) -> list[str]:
    """The lines as a terminal would have left them."""
    if len(output) > MAX_OUTPUT:
        half = MAX_OUTPUT // 2
        output = output[:half].rpartition("\n")[0] + "\n" + output[-half:]
    if not output.isascii():
        output = _SPINNER.sub("", output)
    lines = without_escapes(output).split("\n")
    if "\r" in output:
        lines = [line.rstrip("\r").rpartition("\r")[2] for line in lines]
    if "\b" in output:
        lines = [line.rstrip("\b").rpartition("\b")[2] for line in lines]
    if has_any(output, _CUT_WORDS):
        lines = [line for line in lines if not (has_any(line, _CUT_WORDS) and _CUT.match(line))]
    return [line[:MAX_LINE].rstrip() for line in lines]


@lru_cache(maxsize=2048)  # a run prints many of its lines again, and each is normalised for several keys
def normalise(line: str, *, holds_values: bool = False, holds_positions: bool = False) -> str:
    """The line with placeholders for its noise, but for an assertion's values or for positions, if it holds those."""
    if _MAY_VARY.search(line):
        if holds_values:
            line = _IN_VALUES.apply(line)
        elif holds_positions:
            line = _KEEPING_POSITIONS.apply(line)
        else:
            line = _ELSEWHERE.apply(line)
    if "{" in line:
        line = _SET.sub(_sorted_set, line)
    if holds_values:
        return line.strip()
    return " ".join(line.split())


def without_placeholders(line: str) -> str:
    """A normalised line that has to be shown, since the first release kept no other."""
    return _PLACEHOLDER.sub("…", line)


def _sorted_set(found: re.Match[str]) -> str:
    """Sets print in any order."""
    members = sorted(found[1].split(", "))
    return "{" + ", ".join(members) + "}"
