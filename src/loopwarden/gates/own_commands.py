"""Find an agent's calls to loopwarden itself in a command line."""

from collections.abc import Iterator

from loopwarden.engine.shell import Script, Step, parse
from loopwarden.engine.shell.command import command_of
from loopwarden.regexes import regex

_SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "fish", "eval")
_OUR_NAME = regex(r"(?:.*/)?loopwarden|(?:\$\(|`)(?:which|command -v) loopwarden[)`]")
_PLAINLY = regex(r"\bloopwarden +(trust|scope)\b([^;&|\n]*)")
_MAX_DEPTH = 3  # of shells within shells


def own_commands(command: str, depth: int = 0) -> Iterator[tuple[str, ...]]:
    """Yield the words after `loopwarden`, for each call."""
    if "loopwarden" not in command or depth > _MAX_DEPTH:
        return
    script = parse(command)
    if not script.understood:
        yield from ((verb, *rest.split()) for verb, rest in _PLAINLY.findall(command))
        return
    for step in script.steps:
        if step.program in _SHELLS:
            for text in _given_to_shell(step, script):
                yield from own_commands(text, depth + 1)
        else:
            yield from _calls_in(step)


def _calls_in(step: Step) -> Iterator[tuple[str, ...]]:
    if _OUR_NAME.fullmatch(step.program):
        takes_patterns_from_input = step.words[:1] == ("scope",) and "xargs" in step.text.partition("loopwarden")[0]
        if takes_patterns_from_input:
            yield (*step.words, "$INPUT")
        else:
            yield step.words
    mentions = [index for index, word in enumerate(step.words) if _OUR_NAME.fullmatch(word)]
    if mentions and _may_launch(step):
        yield from (step.words[index + 1 :] for index in mentions)


def _may_launch(step: Step) -> bool:
    """No list of launchers (`uvx`, `conda run`, `mise exec`) is ever whole, so only what merely looks is ruled out."""
    return "-exec" in step.words or command_of(step.text).role == "run"


def _given_to_shell(shell: Step, script: Script) -> Iterator[str]:
    yield " ".join(shell.operands)
    yield from script.heredocs
    feeders = (script.steps[index] for index in shell.upstream)
    yield from (" ".join(feeder.operands) for feeder in feeders if feeder.program in ("echo", "printf"))
