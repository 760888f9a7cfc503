"""Work out what installing or uninstalling changes, then carry it out. Each file changes at once or not at all."""

import re
import shutil
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from loopwarden.digests import digest
from loopwarden.files import TextFile, content_of, decoded, replace_file
from loopwarden.hosts.install_plan import InstallPlan
from loopwarden.installing import hook_settings
from loopwarden.installing.json_edits import Document

_NEW_SETTINGS = "{}\n"

# Claude Code writes these beside a mod that it loads.
_GENERATED = ("tsconfig.json", ".claude-plugin/types")

# Every release leaves one of these in its files: the OpenCode plugin's first line, or the words that start the client.
_SIGNATURE = re.compile(rb'Written by `loopwarden install|"-S", "-I", "[^"]*/live/client\.py"')


class InstallError(Exception):
    """Nothing was changed. The message names the file and the cause."""


class Change(NamedTuple):
    path: Path
    before: bytes | None
    after: bytes | None


class _Receipt(msgspec.Struct):
    """How things were found, without a copy of the person's settings, which can hold keys."""

    absent: list[str] = []
    empty_tables: list[str] = []
    blank: str | None = None  # the settings file's text, if it held no setting


class Installation:
    def __init__(self, wiring: InstallPlan, state_folder: Path) -> None:
        self._wiring = wiring
        self._paths = [*wiring.files, *filter(None, [wiring.settings_file])]
        self._receipt_file = state_folder / "receipts" / f"{digest(str(self._paths[-1]))}.json"
        try:
            self._receipt = msgspec.json.decode(self._receipt_file.read_bytes(), type=_Receipt)
        except (OSError, msgspec.DecodeError):
            self._receipt = _Receipt()

    def is_present(self) -> bool:
        """Whether any part is installed."""
        settings_file = self._wiring.settings_file
        has_hooks = settings_file and hook_settings.registered(read_settings(settings_file)[1])
        return bool(has_hooks or self._own_files())

    def plan_install(self) -> list[Change]:
        """The hooks come last, so that they never run ahead of their files."""
        own_files = self._own_files()
        for file_path in self._wiring.files:
            if file_path not in own_files and content_of(file_path):
                raise InstallError(f"{file_path} was not written by `loopwarden install`; move it away first")
        changes = [Change(path, content_of(path), text.encode()) for path, text in self._wiring.files.items()]
        absent = {str(part) for path in self._paths for part in (path, *path.parents) if not part.exists()}
        self._receipt.absent = sorted({*self._receipt.absent, *absent})
        if path := self._wiring.settings_file:
            file, document = read_settings(path)
            if not hook_settings.registered(document):
                self._receipt.empty_tables = hook_settings.empty_tables(document)
                self._receipt.blank = None if document.value else file.text
            try:
                hook_settings.register(document, self._wiring.hooks, self._receipt.empty_tables)
            except ValueError as error:
                raise InstallError(f"{path}: {error}") from error
            changes.append(Change(path, content_of(path), file.encoded(document.text)))
        return [change for change in changes if change.before != change.after]

    def plan_uninstall(self) -> list[Change]:
        changes = [Change(path, content_of(path), None) for path in self._own_files()]
        if path := self._wiring.settings_file:
            file, document = read_settings(path)
            if hook_settings.registered(document):
                hook_settings.unregister(document, self._receipt.empty_tables)
                blank = self._receipt.blank if not document.value else None
                created = document.text == _NEW_SETTINGS and str(path) in self._receipt.absent
                after = None if created else file.encoded(document.text if blank is None else blank)
                changes.insert(0, Change(path, content_of(path), after))
        return [change for change in changes if change.before != change.after]

    def install(self, changes: list[Change]) -> None:
        replace_file(self._receipt_file, msgspec.json.encode(self._receipt))
        _apply(changes)

    def uninstall(self, changes: list[Change]) -> None:
        _apply(changes)
        removed = [change.path for change in changes if change.path in self._wiring.files]
        own = {folder for path in removed for folder in path.parents[:2] if folder.name == "loopwarden"}
        for generated in (folder / name for folder in own for name in _GENERATED):
            shutil.rmtree(generated) if generated.is_dir() else generated.unlink(missing_ok=True)
        for path in sorted(self._receipt.absent, key=len, reverse=True):
            with suppress(OSError):
                Path(path).rmdir()
        self._receipt_file.unlink(missing_ok=True)

    def _own_files(self) -> list[Path]:
        """Those of our files' paths that hold a file of ours, and not one that the person gave the same name."""
        found = {path: content for path in self._wiring.files if (content := content_of(path)) is not None}
        if any(_SIGNATURE.search(content) for content in found.values()):
            return list(found)
        return [path for path in found if str(path) in self._receipt.absent]


def read_settings(path: Path) -> tuple[TextFile, Document]:
    try:
        file = decoded(content_of(path) or b"")
        return file, Document(file.text if file.text.strip() else _NEW_SETTINGS)
    except OSError as error:
        raise InstallError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InstallError(f"{path}: not UTF-8 text; save it as UTF-8") from error
    except (ValueError, RecursionError) as error:
        raise InstallError(f"{path}: not valid settings: {error}") from error


def _apply(changes: list[Change]) -> None:
    for change in changes:
        if change.after is None:
            change.path.resolve().unlink(missing_ok=True)
        else:
            replace_file(change.path, change.after)
