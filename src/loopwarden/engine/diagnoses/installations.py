"""Two installations: the installer or the edits write in one place, and the interpreter reads in another."""

import re

from loopwarden.engine.causes.cause import Cause
from loopwarden.engine.diagnoses import catalogue
from loopwarden.engine.diagnoses.rows import named
from loopwarden.engine.diagnoses.stretch import Stretch
from loopwarden.engine.observations import Diagnosis
from loopwarden.engine.observing.parsed import ParsedCall, ParsedResult
from loopwarden.redact import name_excerpt
from loopwarden.regexes import regex

_MAX_PACKAGES = 12
_MAX_FILES = 4
_NAME = r"[A-Za-z][\w.-]{0,80}"

_SATISFIED = regex(rf"^Requirement already satisfied: ({_NAME})\S* in (\S{{1,300}}) \((?!from [A-Za-z])", re.MULTILINE)
_INSTALLED = regex(r"^Successfully installed (.+)", re.MULTILINE)
_ADDED = regex(rf"^ \+ ({_NAME})==\d", re.MULTILINE)  # uv's
_SHOWN = regex(rf"^Name: ({_NAME})\n(?:.*\n){{0,12}}?Location: (.{{1,300}})", re.MULTILINE)
_PACKAGES_FOLDER = regex(r"(/\S{1,300}/(?:site|dist)-packages)(?:/(\S{1,200}))?")
_MISSING_MODULE = regex(r"(?:^(/\S{1,300}): )?(?:ModuleNotFoundError: )?No module named '?(\w{1,80})'?$")
_AFFIXES = regex(r"^py(?:thon)?_?|_?py(?:thon)?\d?(?:_runtime)?$|_(?:binary|headless)$")


def asks_installer(parsed: ParsedCall) -> bool:
    return parsed.command is not None and "pip" in parsed.command.core


def installed_by(result: ParsedResult) -> tuple[tuple[str, ...], str]:
    """The packages that an installer reports as present, and their folder if it says."""
    command = result.parsed.command
    if command is None or not asks_installer(result.parsed):
        return (), ""
    output = "\n".join(result.lines)
    located = _SATISFIED.findall(output) + _SHOWN.findall(output)
    versioned = [word.rpartition("-")[0] for line in _INSTALLED.findall(output) for word in line.split()]
    names = [name for name, _ in located] + versioned + _ADDED.findall(output)
    names.sort(key=lambda name: name.lower() not in command.core.lower())  # what was asked for comes first
    folder = next((folder for _, folder in located), "")
    return tuple(map(name_excerpt, names[:_MAX_PACKAGES])), name_excerpt(folder)


def missing_module(cause: Cause) -> tuple[str, str]:
    """A whole package that cannot be imported, and the interpreter or its folder of packages if that shows."""
    missing = _MISSING_MODULE.search(cause.text)
    if missing is None:
        return "", ""
    folders = (found[1] for frame in cause.frames if (found := _PACKAGES_FOLDER.match(frame.file)))
    return name_excerpt(missing[2]), name_excerpt(missing[1] or next(folders, ""))


def installed_files(cause: Cause) -> tuple[str, ...]:
    files = [found[2] for frame in cause.frames if (found := _PACKAGES_FOLDER.match(frame.file)) and found[2]]
    return tuple(map(name_excerpt, list(dict.fromkeys(files))[-_MAX_FILES:]))


def two_installations(stretch: Stretch) -> Diagnosis | None:
    failure = stretch.latest.clues
    module = failure.missing_module
    if not module:
        return None
    for call in reversed(stretch.acts):
        if "uninstall" in call.label:
            break
        if _plain(module) in map(_plain, call.clues.packages):
            return _installed_elsewhere(module, call.clues.packages_folder, failure.interpreter)
    return catalogue.MISSING_MODULE.says(f"This interpreter has no {named(module)} on its path.")


def installed_copy(stretch: Stretch) -> Diagnosis | None:
    for file in stretch.latest.clues.installed_files:
        edited = [path for path in stretch.edited if f"/{path}".endswith(f"/{file}")]
        if "/" in file and edited and not any(map(_PACKAGES_FOLDER.match, edited)):
            fact = f"The edits are in {named(edited[0])}, and the failure runs through an installed copy of that file."
            return catalogue.INSTALLED_COPY.says(fact)
    return None


def _installed_elsewhere(module: str, written: str, read: str) -> Diagnosis | None:
    if written and written == read:
        return None
    place = f"in {named(written)}" if written else "as installed"
    reader = f"the interpreter that fails uses {named(read)}" if read else "the interpreter that fails looks elsewhere"
    return catalogue.TWO_INSTALLATIONS.says(f"The installer reports {named(module)} {place}, and {reader}.")


def _plain(name: str) -> str:
    """A distribution is often its module's name with `py` at one end."""
    return _AFFIXES.sub("", name.lower().replace("-", "_")) or name
