"""What the steps of a command line read."""

from loopwarden.engine.shell.script import Script, Step
from loopwarden.regexes import regex

_ASSIGNED = regex(r"(?<!\w)(\w{1,100})\+?=")
_EXPANDED = regex(r"\$\{?(\w{1,100})")


def feeders_of(script: Script, readers: set[int]) -> list[Step]:
    """The other steps whose output reaches one of these through pipes. Steps are given by their index."""
    if not any(script.steps[index].upstream for index in readers):
        return []
    reached = set(readers)
    for index in reversed(range(len(script.steps))):
        if index in reached:
            reached.update(script.steps[index].upstream)
    return [script.steps[index] for index in sorted(reached - readers)]


def heredocs_for(step: Step, script: Script) -> str:
    """The step's own here-documents, or those of the step that is piped into it."""
    if step.upstream and not step.heredocs:
        step = script.steps[step.upstream[-1]]
    return "\n".join(step.heredocs)


def sources_of(script: Script, steps: list[Step]) -> list[str]:
    """The files, here-strings and loops' lists that the steps read, and the captured output that they use."""
    sources = list(dict.fromkeys(source for step in steps for source in step.sources))
    if not script.captures:
        return sources
    variables = set(_EXPANDED.findall(" ".join([*(step.text for step in steps), *sources, *script.heredocs])))
    for capture in reversed(script.captures):
        if capture.startswith("export") or variables.intersection(_ASSIGNED.findall(capture)):
            sources.append(capture)
            variables.update(_EXPANDED.findall(capture))
    return sources
