"""Find the hooks that a person has installed: for the user, in this project, and wherever a receipt leads."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from loopwarden.host_settings.reading import InstallError
from loopwarden.hosts import all_hosts
from loopwarden.installing.plans import Installation, paths_on_receipts
from loopwarden.installing.team import TeamHooks
from loopwarden.places import home_folder, places


class Installed(NamedTuple):
    host: str
    project: Path | None  # None for the user
    installation: Installation

    @property
    def label(self) -> str:
        return f"{self.host} ({'project' if self.project else 'user'})"

    def may_be_present(self) -> bool:
        """Where the file cannot be understood, the receipt has to tell."""
        try:
            return self.installation.is_present()
        except (InstallError, OSError):
            return self.installation.receipt_file.exists()


class Inventory:
    def __init__(self, root: Path, environment: Mapping[str, str]) -> None:
        self._root = root
        self._environment = environment
        self._state = places(environment).state
        self._receipts = paths_on_receipts(self._state)

    def installations(self) -> list[Installed]:
        """Those that are present, and those of which only a receipt is left."""
        by_receipt: dict[Path, Installed] = {}
        for installed in self._candidates():
            by_receipt.setdefault(installed.installation.receipt_file, installed)
        return [each for receipt, each in by_receipt.items() if receipt in self._receipts or self._is_at_hand(each)]

    def out_of_reach(self) -> dict[Path, Path | None]:
        """By receipt, a path of each installation that no plan leads to, as after a host's folder has been moved."""
        reached = {each.installation.receipt_file for each in self._candidates()}
        return {file: next(iter(paths), None) for file, paths in self._receipts.items() if file not in reached}

    def team_hooks(self) -> list[TeamHooks]:
        return [hooks for host in all_hosts() if (hooks := TeamHooks(host, self._root)).is_present()]

    def _candidates(self) -> Iterator[Installed]:
        """A receipt names no project, so each folder above its paths is tried as one."""
        above = sorted({folder for paths in self._receipts.values() for path in paths for folder in path.parents})
        for project in (None, self._root, *above):
            for host in all_hosts():
                installation = Installation(host.setup.plan(project, self._environment), self._state)
                yield Installed(host.name, project, installation)

    def _is_at_hand(self, installed: Installed) -> bool:
        """In the home folder, what looks like a project's files is the user's."""
        is_this_project = installed.project == self._root and self._root != home_folder(self._environment)
        return (installed.project is None or is_this_project) and installed.may_be_present()
