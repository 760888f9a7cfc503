"""What makes two command lines the same command.

Journals hold digests of cores. A command that gets another text or other inputs here is not known as a repeat.
"""

from typing import NamedTuple

from loopwarden.engine.shell.inputs import sources_of
from loopwarden.engine.shell.roles import Role
from loopwarden.engine.shell.script import Script, Step


class Core(NamedTuple):
    text: str
    inputs: tuple[str, ...]  # what it reads from files, pipes and lists, where the text does not show that


def core_of_run(script: Script, roles: list[Role], feeders: list[Step]) -> Core:
    """The core of a command that runs a program. Only those programs and what they read count."""
    steps = [step for step, role in zip(script.steps, roles, strict=True) if role == "run" or step.program == "export"]
    texts = [step.text for step in steps]
    inputs = [step.text for step in feeders] + sources_of(script, steps + feeders)
    if "write" not in roles or any(map(_reads_standard_input, steps)):
        texts += script.heredocs
    else:  # the here-document of a step that writes is an edit, and the same program runs after it
        for step in feeders + steps:
            inputs += step.heredocs
    return Core("; ".join(texts), tuple(inputs))


def core_of_all_steps(script: Script) -> Core:
    """The core of any other command. There, `| tail` chooses what is looked at."""
    steps = [step for step in script.steps if step.program not in ("cd", "sleep")]
    texts = [" > ".join([step.text, *step.targets]) for step in steps]
    return Core("; ".join([*texts, *script.heredocs]), tuple(sources_of(script, steps)))


def _reads_standard_input(step: Step) -> bool:
    return not step.words or "-" in step.words
