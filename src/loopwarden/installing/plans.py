"""Work out what installing or uninstalling changes, then carry it out. Each file changes at once or not at all."""

import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from loopwarden.digests import digest
from loopwarden.files import content_of, replace_file
from loopwarden.host_settings import hook_table
from loopwarden.host_settings.reading import NEW_SETTINGS, InstallError, read_settings
from loopwarden.hosts.install_plan import InstallPlan
from loopwarden.regexes import regex

RECEIPTS = "receipts"  # in the state folder

# Every release leaves one of these in its files: a plugin's first line, or the words that start the client.
_SIGNATURE = regex(rb'Written by `loopwarden install|"-S", "-I", "[^"]*/live/client\.py"')


class Change(NamedTuple):
    """A file's content before and after, where None stands for no file."""

    path: Path
    before: bytes | None
    after: bytes | None


class _Receipt(msgspec.Struct):
    """How things were found, without a copy of the person's settings, which can hold keys."""

    absent: list[str] = []
    empty_tables: list[str] = []
    blank: str | None = None  # the settings file's text, if it held no setting
    file: str = ""  # the one that holds the hooks; the first release did not note it


class Installation:
    def __init__(self, plan: InstallPlan, state_folder: Path) -> None:
        self._plan = plan
        self._paths = list(plan.files)
        if plan.settings_file:
            self._paths.append(plan.settings_file)
        self.file = self._paths[-1]
        self.receipt_file = state_folder / RECEIPTS / f"{digest(str(self.file))}.json"
        self._receipt = _receipt_in(self.receipt_file)

    def is_present(self) -> bool:
        """Whether any part is installed."""
        if self._plan.settings_file and _has_our_hooks(self._plan.settings_file):
            return True
        return bool(self._own_files())

    def changes_to_install(self) -> list[Change]:
        """The hooks come last, so that they never run ahead of their files."""
        own_files = self._own_files()
        for path in self._plan.files:
            if path not in own_files and content_of(path):
                raise InstallError(f"{path} was not written by `loopwarden install`; move it away first")
        absent = {str(part) for path in self._paths for part in (path, *path.parents) if not part.exists()}
        absent |= self._folders_made_for_others()
        self._receipt.absent = sorted({*self._receipt.absent, *absent})
        contents = {path: text.encode() for path, text in self._plan.files.items()}
        if settings_file := self._plan.settings_file:
            contents[settings_file] = self._with_our_hooks(settings_file)
        return changes_to(contents)

    def changes_to_uninstall(self) -> list[Change]:
        """The hooks go first, so that they never run without their files."""
        contents: dict[Path, bytes | None] = {}
        settings_file = self._plan.settings_file
        if settings_file and _has_our_hooks(settings_file):
            contents[settings_file] = self._without_our_hooks(settings_file)
        return changes_to(contents | dict.fromkeys(self._own_files()))

    def install(self, changes: list[Change]) -> None:
        self._receipt.file = _storable(self.file)
        replace_file(self.receipt_file, msgspec.json.encode(self._receipt))
        apply(changes)

    def uninstall(self, changes: list[Change]) -> None:
        apply(changes)
        if any(change.path in self._plan.files for change in changes):
            for generated in self._plan.generated:
                _remove(generated)
        for path in sorted(self._receipt.absent, key=len, reverse=True):
            with suppress(OSError):
                Path(path).rmdir()
        self.receipt_file.unlink(missing_ok=True)

    def _with_our_hooks(self, path: Path) -> bytes:
        file, document = read_settings(path)
        if not hook_table.registered(document):
            self._receipt.empty_tables = hook_table.empty_tables(document)
            self._receipt.blank = None if document.value else file.text
        try:
            hook_table.register(document, self._plan.hooks, self._receipt.empty_tables)
        except ValueError as error:
            raise InstallError(f"{path}: {error}") from error
        return file.encoded(document.text)

    def _without_our_hooks(self, path: Path) -> bytes | None:
        file, document = read_settings(path)
        hook_table.unregister(document, self._receipt.empty_tables)
        if document.text == NEW_SETTINGS and self._was_absent(path):
            return None
        if not document.value and self._receipt.blank is not None:
            return file.encoded(self._receipt.blank)
        return file.encoded(document.text)

    def _own_files(self) -> list[Path]:
        """Those of our files' paths that hold a file of ours, and not one that the person gave the same name."""
        found = {path: content for path in self._plan.files if (content := content_of(path)) is not None}
        if any(_SIGNATURE.search(content) for content in found.values()):
            return list(found)
        return list(filter(self._was_absent, found))

    def _folders_made_for_others(self) -> set[str]:
        """Two hosts can share a folder that we made, and it goes with the last of them."""
        made = {name for file in self.receipt_file.parent.glob("*.json") for name in _receipt_in(file).absent}
        return made & {str(folder) for path in self._paths for folder in path.parents}

    def _was_absent(self, path: Path) -> bool:
        return str(path) in self._receipt.absent


def paths_on_receipts(state_folder: Path) -> dict[Path, list[Path]]:
    """By receipt: the paths that it names, with the deepest first. One of the first release may name none."""
    found = {}
    for file in sorted((state_folder / RECEIPTS).glob(f"{'[0-9a-f]' * 16}.json")):
        receipt = _receipt_in(file)
        names = [receipt.file] if receipt.file else sorted(receipt.absent, key=len, reverse=True)
        found[file] = [Path(name) for name in names]
    return found


def _receipt_in(file: Path) -> _Receipt:
    try:
        return msgspec.json.decode(file.read_bytes(), type=_Receipt)
    except (OSError, msgspec.DecodeError):
        return _Receipt()


def _storable(path: Path) -> str:
    return str(path.absolute()).encode("utf-8", "replace").decode()


def _has_our_hooks(settings_file: Path) -> bool:
    _, document = read_settings(settings_file)
    return bool(hook_table.registered(document))


def changes_to(contents: Mapping[Path, bytes | None]) -> list[Change]:
    changes = [Change(path, content_of(path), content) for path, content in contents.items()]
    return [change for change in changes if change.before != change.after]


def apply(changes: list[Change]) -> None:
    for change in changes:
        if change.after is None:
            change.path.resolve().unlink(missing_ok=True)
        else:
            replace_file(change.path, change.after)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
