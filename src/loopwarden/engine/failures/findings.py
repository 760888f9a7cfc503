"""The findings of a compiler or a linter, where the place and the detail stand on other lines than the headline."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from loopwarden.engine.failures import shapes
from loopwarden.engine.failures.families import FAILED
from loopwarden.engine.failures.noise import normalise
from loopwarden.regexes import regex

_MAX_DETAILS = 8  # of one finding
_FILE = r"[^\s:\[\]]{1,300}\.\w{1,6}"

# Below the headline, as in rustc and ruff; Gleam; miette, plain or drawn; Terraform.
_PLACE_BELOW = regex(
    rf"(?:--> |(?P<prose>┌─ )|(?:╭─|,-)\[ ?)(?P<file>(?:[A-Z]:)?{_FILE}):\d|on (?P<block>{_FILE}) line \d+[,:]"
)
_PLACE_ABOVE = regex(rf"({_FILE})(?::\d+:\d+)? ([\w/]{{1,80}}) .{{0,20}}━")  # Biome's, with its rule
_BANNER = regex(rf"-- ([A-Z ]{{3,60}}) -{{1,80}} ({_FILE})$")  # Elm's
_LABEL = regex(r"[|│·:] [\s|│_]{0,300}(?:\^{1,300}|╰─{1,300}|`-{1,300}) +([^\s^|│-].*)")
_FRAME = regex(r">? ?\d{0,6} ?[|│·┆]|\d{1,6}: |[\W_]+$")
_ASIDE = regex(r"[⚠!☞] |(?:= )?(?:help|hint|note|info|warning)\b", re.IGNORECASE)
_ONE_LINE_FINDING = regex(rf"(?:[A-Z]:)?{_FILE}(?::\d+:\d+(?::| -) |\(\d+,\d+\): |:\d+: (?:fatal )?error\b)")


class Findings(NamedTuple):
    facts: list[str]
    headline: str  # the first one's
    number: int
    repeats: bool  # some differ in nothing but their position


@dataclass(slots=True)
class _Finding:
    headline: str
    file: str
    has_prose: bool = False  # the tool explains it in sentences below the source, and not by labels
    details: list[str] = field(default_factory=list)

    def add(self, text: str) -> None:
        if len(self.details) == _MAX_DETAILS:
            return
        if label := _LABEL.match(text):
            self.details.append(label[1])
        elif self.has_prose and not _FRAME.match(text):
            self.details.append(text)

    @property
    def facts(self) -> tuple[str, ...]:
        return tuple(map(normalise, (self.headline, f"at {self.file}", *self.details)))


def findings_in(lines: list[str]) -> Findings:
    framed = [finding.facts for finding in _framed(_texts_of(lines))]
    positioned = dict.fromkeys(line for line in lines if _is_one_line_finding(line))
    each = [*framed, *((normalise(line),) for line in positioned)]
    facts = [fact for finding in framed for fact in finding]
    return Findings(facts, next(iter(facts), ""), len(each), repeats=len(set(each)) < len(each))


def _is_one_line_finding(line: str) -> bool:
    return bool(_ONE_LINE_FINDING.match(line)) and not shapes.WARNING.match(line)


def _texts_of(lines: list[str]) -> list[str]:
    """The lines without their indent, and without the box that Terraform draws down their left."""
    texts = []
    is_boxed = False
    for line in lines:
        if line in ("╷", "╵"):
            is_boxed = line == "╷"
        elif text := (line.removeprefix("│") if is_boxed else line).strip():
            texts.append(text)
    return texts


def _framed(texts: list[str]) -> list[_Finding]:
    findings: list[_Finding] = []
    current = None
    for text, following in zip(texts, [*texts[1:], ""], strict=False):
        if _ASIDE.match(text):
            current = None
        elif begun := _begun_by(text, following):
            current = begun
            findings.append(begun)
        elif current and FAILED.match(text):
            current = None
        elif current and not _PLACE_BELOW.match(text):
            current.add(text)
    return findings


def _begun_by(text: str, following: str) -> _Finding | None:
    if place := _PLACE_BELOW.match(following):
        if _FRAME.match(text):  # a second place of the same finding
            return None
        has_prose = bool(place["prose"] or place["block"])
        return _Finding(text.removeprefix("× "), place["file"] or place["block"], has_prose)
    if following.startswith(("× ", "✖ ")) and (place := _PLACE_ABOVE.match(text)):
        return _Finding(following[2:], f"{place[1]} {place[2]}")
    if banner := _BANNER.match(text):
        return _Finding(banner[1], banner[2], has_prose=True)
    return None
