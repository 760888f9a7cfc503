"""A runner of several tasks puts the task's name in front of each line, which hides the line's own shape."""

from collections import Counter

from loopwarden.regexes import regex

_FEWEST_LINES = 3  # with one label; fewer may be a program's own words
_LEVEL = r"(?:error|warn(?:ing)?|info|debug|trace|fatal|fail)\b"
_LABEL = regex(
    rf"(?!\[?{_LEVEL})"
    r"(?:\[[a-z@][\w:@/.-]{0,60}\]"  # [lint]
    r"|[a-z@][\w/.-]{0,60}:[a-z][\w:-]{0,40}:"  # shop:test:
    r"|[\w.-]{1,60}-\d {1,60}\|"  # web-1  |
    r")(?: |$)"
)


def without_task_labels(lines: list[str]) -> list[str]:
    labels = [found[0] if (found := _LABEL.match(line)) else "" for line in lines]
    times = Counter(map(str.strip, labels))
    return [
        line.removeprefix(label) if times[label.strip()] >= _FEWEST_LINES else line
        for line, label in zip(lines, labels, strict=True)
    ]
