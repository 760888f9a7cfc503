"""The names that programs can rely on, one to a line. `python tests/compatibility/surface.py` prints them."""

import inspect
from typing import get_args

import click
import msgspec

import loopwarden
from loopwarden.adapters import claude_agent_sdk, mini_swe_agent
from loopwarden.commands.group import loopwarden as cli
from loopwarden.engine.detectors.streak import Status as CaseStatus
from loopwarden.engine.ladder import Action, Mode
from loopwarden.engine.rules import Kind
from loopwarden.scan.results import Findings
from loopwarden.settings import Settings
from loopwarden.views.snapshot import Status


def arguments(name, function):
    for position, parameter in enumerate(inspect.signature(function).parameters.values()):
        passed = "by name" if parameter.kind == parameter.KEYWORD_ONLY else position
        required = " required" if parameter.default is parameter.empty else ""
        yield f"python {name}({parameter.name}) {passed}{required}"


def python():
    for name in loopwarden.__all__:
        thing = getattr(loopwarden, name)
        yield f"python {name}"
        if name in ("Monitor", "Prompt", "Message", "ToolCall", "assess"):
            yield from arguments(name, thing)
        if inspect.isclass(thing):
            yield from members(name, thing)


def members(name, kind):
    for member, value in vars(kind).items():
        if member.startswith("_"):
            continue
        yield f"python {name}.{member}"
        if inspect.isfunction(value):
            yield from arguments(f"{name}.{member}", value)


def adapters():
    for module in (claude_agent_sdk, mini_swe_agent):
        adapter = module.__name__.removeprefix("loopwarden.")
        for name, thing in vars(module).items():
            if name.startswith("_"):
                continue
            if inspect.isfunction(thing) and thing.__module__ == module.__name__:
                yield f"python {adapter}.{name}"
                yield from arguments(f"{adapter}.{name}", thing)
            elif isinstance(thing, str):
                yield f"python {adapter}.{name} = {thing}"


def flags():
    context = click.Context(cli)
    for verb in cli.list_commands(context):
        yield f"command {verb}"
        for parameter in cli.get_command(context, verb).params:
            yield from (f"command {verb} {flag}" for flag in parameter.opts if flag.startswith("-"))
            yield from (f"command {verb} {choice}" for choice in getattr(parameter.type, "choices", ()))


def keys(path, shape):
    if isinstance(shape, msgspec.inspect.StructType):
        for field in shape.fields:
            yield f"{path}.{field.encode_name}"
            yield from keys(f"{path}.{field.encode_name}", field.type)
    for inner in (*getattr(shape, "types", ()), *filter(None, [getattr(shape, "item_type", None)])):
        yield from keys(path, inner)


def surface():
    yield from python()
    yield from adapters()
    yield from flags()
    for name, shape in {"scan-json ": Findings, "status-json ": Status, "settings ": Settings}.items():
        yield from keys(name, msgspec.inspect.type_info(shape))
    for name, values in {"kind": Kind, "status": CaseStatus, "mode": Mode, "action": Action}.items():
        yield from (f"{name} {value}" for value in get_args(values))


if __name__ == "__main__":
    print("\n".join(surface()))
