"""A piece of news as a message to a person."""

from pathlib import PurePath

from loopwarden.exports.news import News
from loopwarden.regexes import regex
from loopwarden.views.quantities import counted

_TITLES = {
    "case.opened": "An agent is in a loop",
    "verdict": "An agent was stopped",
    "check": "A turn ended red",
    "budget.warning": "A budget is nearly used",
    "budget.reached": "An agent was stopped at its budget",
}
_LINES = {
    "case.summary": "Case",
    "case.command": "Call",
    "case.result": "Result",
    "case.cause": "Cause",
    "case.next_check": "Next",
    "case.spent": "Spent in it",
    "check.command": "Check",
    "check.failure": "Failure",
    "check.shortcuts": "The run",
    "check.note": "Released",
    "run.budget": "Budget",
    "run.project": "Project",
    "run.host": "Agent",
    "run.id": "Run",
}

# What starts a mention, a tag, a link or emphasis. An underscore within a word starts nothing.
_MARKUP = regex(r"[@<>*`~|]|(?<![^\W_])_|_(?![^\W_])|(?<=\])\(|:(?=//)|#(?=\w)|&(?=#?\w+;)")
_FULL_WIDTH = 0xFEE0  # from an ASCII sign to one that looks like it


def title_of(news: News) -> str:
    what = "A check is green by other means" if "check.shortcuts" in news.facts else _TITLES[news.kind]
    title = f"loopwarden: {what}"
    if project := PurePath(_text_of(news, "run.project")).name:
        return f"{title} ({_inert(project)})"
    return title


def body_of(news: News, left_out: int) -> str:
    lines = [f"{label}: {_inert(_text_of(news, name))}" for name, label in _LINES.items() if name in news.facts]
    if left_out:
        lines.append(f"Left out before this one: {counted(left_out, 'message')}.")
    return "\n".join(lines)


def _text_of(news: News, fact: str) -> str:
    return str(news.facts.get(fact, ""))


def _inert(text: str) -> str:
    """Chat services act on markup even in what is sent as plain text."""
    return _MARKUP.sub(lambda sign: chr(ord(sign[0]) + _FULL_WIDTH), text)
