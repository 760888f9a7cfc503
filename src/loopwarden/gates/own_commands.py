"""Find an agent's calls to loopwarden itself in a command line."""

import re
from collections.abc import Iterator

from loopwarden.engine.shell import parse

_LAUNCHERS = re.compile(r"python[\d.]*|uvx?|pipx|poetry|pdm|hatch|pixi|command|setsid")
_SHELLS = ("sh", "bash", "zsh", "dash", "eval")
_PLAINLY = re.compile(r"\bloopwarden +(trust|scope)\b([^;&|\n]*)")


def own_commands(command: str, depth: int = 0) -> Iterator[tuple[str, ...]]:
    """The words after `loopwarden`, for each call."""
    if "loopwarden" not in command or depth > 3:
        return
    script = parse(command)
    if not script.understood:
        yield from ((verb, *rest.split()) for verb, rest in _PLAINLY.findall(command))
        return
    for step in script.steps:
        names = [word.rpartition("/")[2] for word in step.words]
        if step.program == "loopwarden":
            takes_patterns_from_input = step.words[:1] == ("scope",) and "xargs" in step.text.partition("loopwarden")[0]
            yield (*step.words, "$INPUT") if takes_patterns_from_input else step.words
        elif _LAUNCHERS.fullmatch(step.program) and "loopwarden" in names:
            yield step.words[len(names) - names[::-1].index("loopwarden") :]
        elif step.program in _SHELLS:
            for text in (" ".join(word for word in step.words if not word.startswith("-")), *script.heredocs):
                yield from own_commands(text, depth + 1)
