"""One host's committed hooks in one repository. They have no receipt, since whoever removes them may be a teammate."""

from contextlib import suppress
from pathlib import Path

from loopwarden.files import content_of, text_in
from loopwarden.host_settings import hook_table
from loopwarden.host_settings.json_edits import Document
from loopwarden.host_settings.reading import InstallError, read_settings
from loopwarden.hosts.spec import Host
from loopwarden.hosts.team_hooks import SIGNATURE
from loopwarden.installing.plans import Change, apply, changes_to


class TeamHooks:
    def __init__(self, host: Host, root: Path) -> None:
        self.host = host
        self.plan = host.setup.team_plan(root)
        self.paths = list(self.plan.files)
        if self.plan.settings_file:
            self.paths.append(self.plan.settings_file)
        self.file = self.paths[-1]
        self._root = root

    def is_present(self) -> bool:
        """It goes by the text, so that hooks in a file with a mistake are not overlooked."""
        with suppress(OSError):
            if self.plan.settings_file and hook_table.TEAM_COMMAND.search(_text_of(self.plan.settings_file)):
                return True
            return bool(self._own_files())
        return False

    def is_current(self) -> bool:
        """Whether all is as this version writes it. The person's own hooks beside the team's make no difference."""
        if any(_text_of(path) != text for path, text in self.plan.files.items()):
            return False
        if self.plan.settings_file is None:
            return True
        _, document = read_settings(self.plan.settings_file)
        wanted = {event: [handler] for event, handler in self.plan.hooks.items()}
        return hook_table.registered(document, team=True) == wanted

    def holds_other_settings(self) -> bool:
        if self.plan.settings_file is None:
            return False
        _, document = read_settings(self.plan.settings_file)
        hook_table.unregister(document, [], team=True)
        return not _is_bare(document)

    def changes_to_write(self) -> list[Change]:
        for path in self.paths:
            require_inside(self._root, path)
        contents = {}
        for path, text in self.plan.files.items():
            if content_of(path) and path not in self._own_files():
                raise InstallError(f"{path} was not written by `loopwarden init`; move it away first")
            if _text_of(path) != text:
                contents[path] = text.encode()
        if self.plan.settings_file:
            contents[self.plan.settings_file] = self._with_hooks(self.plan.settings_file)
        return changes_to(contents)

    def changes_to_remove(self) -> list[Change]:
        contents: dict[Path, bytes | None] = dict.fromkeys(self._own_files())
        if self._has_hooks():
            file, document = read_settings(self.file)
            hook_table.unregister(document, [], team=True)
            is_needless = _is_bare(document) and not self.file.is_symlink()
            contents[self.file] = None if is_needless else file.encoded(document.text)
        for path in contents:
            require_inside(self._root, path)
        return changes_to(contents)

    def remove(self, changes: list[Change]) -> None:
        apply(changes)
        for change in changes:
            for folder in change.path.relative_to(self._root).parents[:-1]:
                with suppress(OSError):
                    (self._root / folder).rmdir()

    def _with_hooks(self, path: Path) -> bytes:
        """Hooks that are bound to one machine's paths make way."""
        file, document = read_settings(path)
        keep = hook_table.empty_tables(document)
        hook_table.unregister(document, keep)
        try:
            hook_table.register(document, self.plan.hooks, keep, team=True)
        except ValueError as error:
            raise InstallError(f"{path}: {error}") from error
        return file.encoded(document.text)

    def _has_hooks(self) -> bool:
        if self.plan.settings_file is None:
            return False
        _, document = read_settings(self.plan.settings_file)
        return bool(hook_table.registered(document, team=True))

    def _own_files(self) -> list[Path]:
        return [path for path in self.plan.files if SIGNATURE in _text_of(path)]


def require_inside(root: Path, path: Path) -> None:
    """A link can lead to the person's own settings, and git would commit only the link."""
    if not path.resolve().is_relative_to(root.resolve()):
        raise InstallError(f"{path} leads out of the repository, to {path.resolve()}; put a real file there")
    if path.exists() and not path.is_file():
        raise InstallError(f"{path}: not a regular file")


def write_shared(changes: list[Change]) -> None:
    """New files get the usual permissions, and not private ones: a container's agent may be another user."""
    for change in changes:
        if change.before is None:
            change.path.resolve().parent.mkdir(parents=True, exist_ok=True)
            change.path.touch()
    apply(changes)


def _is_bare(document: Document) -> bool:
    """It has neither a setting nor a comment."""
    return "".join(document.text.split()) == "{}"


def _text_of(path: Path) -> str:
    """Git may check a file out with other line endings."""
    if not path.is_file():  # a link to a device or a pipe would never end
        return ""
    return text_in(path).replace("\r\n", "\n")
