"""Our hooks among the person's own, in the `hooks` table that the hosts with command hooks share.

One table can hold both the hooks of `install` and a team's committed ones. Each function here sees one kind only.
"""

from collections.abc import Iterator
from typing import NamedTuple

from loopwarden.decoding.fields import Record, items, mapping, string
from loopwarden.host_settings.json_edits import Document, Route
from loopwarden.regexes import regex

_OURS = regex(r"""loopwarden(?:/live/client\.py)?['"]? hook [a-z]""")
TEAM_COMMAND = regex(r"loopwarden hook [a-z-]+ team\b")


class Entry(NamedTuple):
    """A handler of ours, and where it stands in the table."""

    event: str
    group: int  # its group's position among those of the event
    position: int  # its own in the group
    handler: Record


def our_entries(document: Document, *, team: bool = False) -> Iterator[Entry]:
    for event, groups in mapping(document.value, "hooks").items():
        for group_position, group in enumerate(items(groups)):
            for position, handler in enumerate(items(mapping(group).get("hooks"))):
                if _is_ours(handler, team):
                    yield Entry(event, group_position, position, handler)


def registered(document: Document, *, team: bool = False) -> dict[str, list[Record]]:
    """Our handlers, by event."""
    found: dict[str, list[Record]] = {}
    for entry in our_entries(document, team=team):
        found.setdefault(entry.event, []).append(entry.handler)
    return found


def empty_tables(document: Document) -> list[str]:
    """The tables that the person has left empty, which removing our hooks must not take along."""
    hooks = document.value.get("hooks")
    if hooks == {}:
        return ["hooks"]
    return [event for event, groups in mapping(hooks).items() if groups == []]


def register(document: Document, hooks: dict[str, Record], keep: list[str], *, team: bool = False) -> None:
    """Put our hooks last, since a host may tie its trust in a hook to the hook's position."""
    if registered(document, team=team) == {event: [handler] for event, handler in hooks.items()}:
        return
    unregister(document, keep, team=team)
    if "hooks" not in document.value:
        document.append([], {}, "hooks")
    for event, handler in hooks.items():
        table = document.value["hooks"]
        is_sound = isinstance(table, dict) and isinstance(table.get(event, []), list)
        if not is_sound:
            raise ValueError(f'"hooks" must be an object, and its "{event}" a list')
        if event not in table:
            document.append(["hooks"], [], event)
        document.append(["hooks", event], {"hooks": [handler]})


def unregister(document: Document, keep: list[str], *, team: bool = False) -> None:
    for entry in reversed(list(our_entries(document, team=team))):
        document.remove(_what_goes_with(entry, document.value["hooks"], keep))


def _what_goes_with(entry: Entry, table: Record, keep: list[str]) -> Route:
    """The route to the outermost part of the table that holds nothing but this entry."""
    groups = table[entry.event]
    if len(groups[entry.group]["hooks"]) > 1:
        return ["hooks", entry.event, entry.group, "hooks", entry.position]
    if len(groups) > 1 or entry.event in keep:
        return ["hooks", entry.event, entry.group]
    if len(table) > 1 or "hooks" in keep:
        return ["hooks", entry.event]
    return ["hooks"]


def _is_ours(handler: object, team: bool) -> bool:
    command = string(mapping(handler).get("command")) or ""
    if TEAM_COMMAND.search(command):
        return team
    return not team and _OURS.search(command) is not None
