"""Codex gets a job's hooks in one `-c` option, which also trusts these hooks and no others."""

import re
import tomllib
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

import tomlkit

from loopwarden.decoding.fields import Record, items, mapping
from loopwarden.hosts.codex.install import plan
from loopwarden.hosts.codex.obstacles import obstacles_to_any_hook
from loopwarden.hosts.codex.spec import HOST
from loopwarden.hosts.codex.trust import state_key, trust_hash
from loopwarden.hosts.guarding import Guarding, Start, guard_handlers, values_of
from loopwarden.hosts.site import Site
from loopwarden.regexes import regex

_OPTIONS_AS_FILE = "/<session-flags>/config.toml"  # under which 0.169 files the trust in hooks from `-c`
_FEATURE = "hooks"
_OVERRIDE_OPTIONS = ("-c", "--config")
_JOINED_OVERRIDE = regex(r"(?:-c=?|--config=)(.+)", re.DOTALL)
_BEFORE_OTHER_COMMANDS = ("--", "mcp", "sandbox")  # a `-c` after these may be another program's


class _Override(NamedTuple):
    keys: list[str]
    value: object
    end: int  # the position of the argument after it


def arguments(start: Start) -> list[str]:
    """Of two overrides of a key the later wins. So ours follows the person's last, and repeats their hooks."""
    overrides = list(_overrides(start.arguments))
    hooks = mapping(_settings_from(overrides), "hooks")
    state = mapping(hooks, "state")
    for event, handler in guard_handlers(HOST.name, plan(None, start.environment)).items():
        groups = items(hooks.get(event))
        ours = {"hooks": [handler]}
        if ours not in groups:
            groups = [*groups, ours]
        hooks[event] = groups
        state[state_key(_OPTIONS_AS_FILE, event, groups.index(ours), 0)] = {"trusted_hash": trust_hash(event, handler)}
    table = tomlkit.inline_table()
    table.update(hooks | {"state": state})
    position = overrides[-1].end if overrides else 0
    return [*start.arguments[:position], "-c", f"hooks={table.as_string()}", *start.arguments[position:]]


def warnings(arguments: list[str], site: Site) -> Iterator[str]:
    feature = mapping(_settings_from(list(_overrides(arguments))), "features").get(_FEATURE)
    if feature is False or _FEATURE in values_of("--disable", arguments):
        yield "the command switches the hooks feature off, so no hook runs. Leave that option out."
    elif feature is not True and _FEATURE not in values_of("--enable", arguments):
        yield from (f"{each.text}. {each.fix}" for each in obstacles_to_any_hook(site) if each.effect == "broken")


def _overrides(arguments: list[str]) -> Iterator[_Override]:
    own = list(takewhile(lambda word: word not in _BEFORE_OTHER_COMMANDS, arguments))
    for position, word in enumerate(own):
        if position > 0 and own[position - 1] in _OVERRIDE_OPTIONS:
            assignment = word
        elif joined := _JOINED_OVERRIDE.fullmatch(word):
            assignment = joined[1]
        else:
            continue
        key, _, text = assignment.partition("=")
        yield _Override(key.strip().split("."), _value_in(text), position + 1)


def _value_in(text: str) -> object:
    """Codex takes what is no TOML for a string."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text


def _settings_from(overrides: list[_Override]) -> Record:
    settings: Record = {}
    for override in overrides:
        *tables, last = override.keys
        table = settings
        for key in tables:
            table[key] = mapping(table, key)
            table = table[key]
        table[last] = override.value
    return settings


GUARDING = Guarding(arguments=arguments, warnings=warnings)
