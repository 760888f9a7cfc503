"""Rule a text out by a few fixed words, which is many times quicker than a pattern with many alternatives."""

import re


def has_any(text: str, stems: tuple[str, ...]) -> bool:
    for stem in stems:  # noqa: SIM110 - `any` takes twice as long, and this runs for most lines of every output
        if stem in text:
            return True
    return False


class Sieved:
    """A pattern that is tried only on a text that has one of its stems. Every match has to hold one."""

    def __init__(self, pattern: re.Pattern[str], stems: str) -> None:
        """The stems are in small letters, and parted by `|`."""
        self.regex = pattern
        self.stems = tuple(stems.split("|"))

    def search(self, text: str) -> re.Match[str] | None:
        return self.regex.search(text) if has_any(text.lower(), self.stems) else None
