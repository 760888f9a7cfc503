"""Our hooks among the person's own, in the `hooks` table that Claude Code, Codex and Gemini CLI share."""

import re
from collections.abc import Iterator

from loopwarden.decoding.fields import Record, mapping, string
from loopwarden.installing.json_edits import Document

_OURS = re.compile(r"""loopwarden(?:/live/client\.py)?['"]? hook [a-z]""")


def registered(document: Document) -> dict[str, list[Record]]:
    """Our handlers, by event."""
    found: dict[str, list[Record]] = {}
    for event, _, _, handler in our_handlers(document):
        found.setdefault(event, []).append(handler)
    return found


def empty_tables(document: Document) -> list[str]:
    """Those that the person has left empty, which removing our hooks must not take along."""
    hooks = document.value.get("hooks")
    return ["hooks"] if hooks == {} else [event for event, groups in mapping(hooks).items() if groups == []]


def register(document: Document, hooks: dict[str, Record], keep: list[str]) -> None:
    """Ours go last: Codex ties its trust in a hook to the hook's position."""
    if registered(document) == {event: [handler] for event, handler in hooks.items()}:
        return
    unregister(document, keep)
    if "hooks" not in document.value:
        document.append([], {}, "hooks")
    for event, handler in hooks.items():
        table = document.value["hooks"]
        if not isinstance(table, dict) or not isinstance(table.get(event, []), list):
            raise ValueError(f'"hooks" must be an object, and its "{event}" a list')
        if event not in table:
            document.append(["hooks"], [], event)
        document.append(["hooks", event], {"hooks": [handler]})


def unregister(document: Document, keep: list[str]) -> None:
    for event, group, index, _ in reversed(list(our_handlers(document))):
        table = document.value["hooks"]
        if len(table[event][group]["hooks"]) > 1:
            document.remove(["hooks", event, group, "hooks", index])
        elif len(table[event]) > 1 or event in keep:
            document.remove(["hooks", event, group])
        elif len(table) > 1 or "hooks" in keep:
            document.remove(["hooks", event])
        else:
            document.remove(["hooks"])


def our_handlers(document: Document) -> Iterator[tuple[str, int, int, Record]]:
    """Each handler of ours with its event, its group's position, and its own position in the group."""
    for event, groups in mapping(document.value, "hooks").items():
        for position, group in enumerate(groups if isinstance(groups, list) else []):
            handlers = mapping(group).get("hooks")
            for index, handler in enumerate(handlers if isinstance(handlers, list) else []):
                if _OURS.search(string(mapping(handler).get("command")) or ""):
                    yield event, position, index, handler
