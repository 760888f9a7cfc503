"""What agents call their tools and arguments, mapped to the engine's five kinds."""

import re
import shlex
from pathlib import PurePath

from loopwarden.decoding.fields import Record, first_string, string
from loopwarden.engine.events import ToolCall, ToolKind
from loopwarden.regexes import regex

_NAMES: dict[ToolKind, str] = {
    "shell": """bash shell shellcommand execcommand runshellcommand executebash terminal exec run bashcommand
        runcommand runcommands localshell container.exec powershell executecommand runterminalcmd runterminalcommand
        runinterminal commandexecution executecode executeipythoncell runipython python""",
    "edit": """edit multiedit write notebookedit applypatch replace writefile patch editfile createfile strreplace
        filechange searchreplace writetofile replaceinfile applydiff create insert strreplacefile editor""",
    "read": "read readfile readfiles readmanyfiles view viewfile notebookread open goto scrollup scrolldown",
    "search": """grep glob ls list listdirectory listdir listfiles searchfilecontent grepsearch searchfiles findfile
        searchfile searchdir codebasesearch searchcodebase filesearch find""",
}
_KINDS = {name: kind for kind, names in _NAMES.items() for name in names.split()}

# One tool that reads or edits, by its `command` argument.
_EDITORS = {"strreplaceeditor", "strreplacebasededittool", "fileeditor", "texteditor"}

_COMMAND_KEYS = ("command", "cmd", "keystrokes")
_PATH_KEYS = ("file_path", "filePath", "path", "notebook_path", "absolute_path", "target_file", "filename", "file")
_OLD_TEXT_KEYS = ("old_string", "oldString", "old_str")
_FOLDER_KEYS = ("workdir", "dir_path", "directory", "cwd", "working_dir")
_PIECE = regex(r"""'[^']*+'|"(?:[^"\\]++|\\.)*+"|\\.|[^\s'"\\]++|\s++|(?P<stray>.)""", re.DOTALL)
_SHELLS = {"bash", "sh", "zsh", "dash", "pwsh", "powershell"}
_SCRIPT_FLAGS = ("-c", "-lc", "-Command")
_SHELL_PATH_LENGTH = 40  # characters, at most


def tool_name(value: object) -> str:
    return string(value) or "unknown"


def describe(tool: str, arguments: Record, cwd: str | None = None) -> ToolCall:
    """A call without its result, with kind, command, path and folder worked out."""
    kind = kind_of(tool, arguments)
    if kind != "shell":
        return ToolCall(tool, kind, arguments, path=first_string(arguments, _PATH_KEYS), cwd=cwd)
    command = next((command_line(arguments[key]) for key in _COMMAND_KEYS if key in arguments), None)
    if folder := first_string(arguments, _FOLDER_KEYS):
        cwd = PurePath(cwd or "", folder).as_posix()
    return ToolCall(tool, kind, arguments, command=command, cwd=cwd)


def kind_of(tool: str, arguments: Record) -> ToolKind:
    name = tool.rpartition("__")[2].lower().replace("_", "").replace("-", "")
    if name in _EDITORS:
        return "read" if arguments.get("command") == "view" else "edit"
    return _KINDS.get(name) or _kind_by_arguments(arguments)


def _kind_by_arguments(arguments: Record) -> ToolKind:
    if first_string(arguments, _PATH_KEYS):
        return "edit" if first_string(arguments, _OLD_TEXT_KEYS) else "other"
    command = first_string(arguments, _COMMAND_KEYS)
    if command and " " in command:
        return "shell"
    return "other"


def command_line(command: object) -> str | None:
    """The script itself, from a string or an argument list, without a wrapping `bash -lc`."""
    if isinstance(command, str):
        return _unwrapped(command)
    if not isinstance(command, list):
        return None
    words = [str(word) for word in command]
    return _script_in(words) or shlex.join(words)


def shell_words(line: str) -> list[str]:
    """Split a line like `shlex.split`, which takes quadratic time on a long word."""
    words: list[list[str]] = [[]]
    for found in _PIECE.finditer(line):
        piece = found[0]
        if found["stray"]:
            raise ValueError("a quotation is not closed")
        if piece.isspace():
            words.append([])
        elif piece[0] == '"':
            words[-1].append(re.sub(r'\\(["\\])', r"\1", piece[1:-1]))
        elif piece[0] == "'":
            words[-1].append(piece[1:-1])
        else:
            words[-1].append(piece.removeprefix("\\"))
    return ["".join(pieces) for pieces in words if pieces]


def _unwrapped(command: str) -> str:
    program = command[:_SHELL_PATH_LENGTH].partition(" ")[0]
    if "sh" not in program or PurePath(program).stem not in _SHELLS:  # a path is slow to build
        return command
    try:
        return _script_in(shell_words(command)) or command
    except ValueError:
        return command


def _script_in(words: list[str]) -> str | None:
    match words:
        case [shell, flag, script] if PurePath(shell).stem in _SHELLS and flag in _SCRIPT_FLAGS:
            return script
    return None
