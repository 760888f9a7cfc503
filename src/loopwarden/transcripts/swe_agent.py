"""SWE-agent's `.traj`, in which every call is one command line and failures are only prose."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from loopwarden.decoding.fields import Record, arguments_of, mappings, string, text_of
from loopwarden.decoding.format import Format, KnownBy
from loopwarden.decoding.recording import StartRun
from loopwarden.decoding.source import Source
from loopwarden.decoding.tools import describe, shell_words
from loopwarden.engine.events import ToolCall

_WINDOW_EDITS = ("edit", "insert", "create", "append")
_OWN_TOOLS = ("open", "goto", "scroll_up", "scroll_down", "find_file", "search_file", "search_dir", "submit")
_EDITOR_OPTIONS = ("--old_str", "--new_str", "--file_text", "--view_range", "--insert_line")


def recognises(record: Record) -> bool:
    if not isinstance(record.get("trajectory"), list):
        return False
    return "history" in record or "info" in record


def read(records: Iterator[Record], start: StartRun, source: Source) -> None:
    for document in filter(recognises, records):
        run = start()
        for step in mappings(document["trajectory"]):
            run.message(text_of(step.get("thought")))
            if action := text_of(step.get("action")).strip():
                run.call(call_of(action, arguments_of(step.get("state"))))
                run.result(None, text_of(step.get("observation")))


def call_of(action: str, state: Record) -> ToolCall:
    cwd = string(state.get("working_dir"))
    name, *after_name = action.split(None, 1)
    rest, path = "".join(after_name), string(state.get("open_file"))
    if name == "str_replace_editor":
        return describe(name, _editor_arguments(action), cwd)
    if name == "create" and rest:
        path = rest.strip()
    if name in _WINDOW_EDITS:
        return ToolCall(name, "edit", {"content": rest}, path=path, cwd=cwd)
    if name in _OWN_TOOLS:
        return replace(describe(name, {"arguments": rest}, cwd), path=path)
    return describe("bash", {"command": action}, cwd)


def _editor_arguments(action: str) -> Record:
    try:
        words = shell_words(action)[1:]
    except ValueError:
        words = action.split(None, 3)[1:]
    arguments: Record = dict(zip(("command", "path"), words, strict=False))
    key, options = "rest", defaultdict(list)
    for word in words[2:]:
        if word in _EDITOR_OPTIONS:
            key = word.removeprefix("--")
        else:
            options[key].append(word)
    return arguments | {key: " ".join(values) for key, values in options.items()}


FORMAT = Format("swe-agent", KnownBy.KEYS, recognises, read)
