"""What a turn has changed in one repository, and whose each change is."""

from collections.abc import Mapping
from pathlib import Path

from loopwarden.gates.entries import Baselined
from loopwarden.gates.ledger import Span, Work
from loopwarden.gates.ownership import Owner, owner_of
from loopwarden.gates.repository import GitError, Repository, Snapshot
from loopwarden.gates.trust import approval_of
from loopwarden.places import places

_NO_BASELINE = "no baseline was recorded"


def baseline(root: str, environment: Mapping[str, str]) -> Baselined:
    try:
        return Baselined(root, _repository(Path(root), environment).snapshot())
    except GitError as error:
        return Baselined(root, None, str(error))


class Changes:
    def __init__(self, root: Path, work: Work, others: list[Span], environment: Mapping[str, str]) -> None:
        self.doubt = _NO_BASELINE if work.missed_start else ""  # why git cannot tell all that changed
        self.contents: dict[str, str] = {}
        self.by_check: dict[str, str] = {}
        self._latest: tuple[Repository, Snapshot] | None = None
        if work.baseline and work.baseline.snapshot:
            self._compare(root, work, work.baseline.snapshot, environment)
        else:
            self.doubt = work.baseline.error if work.baseline else _NO_BASELINE
        self.owners: dict[str, Owner] = {
            path: owner_of(path, content, root, work, others) for path, content in self.contents.items()
        }

    def of(self, *owners: Owner) -> dict[str, str]:
        """With their content as the check has left it."""
        return {
            path: self.by_check.get(path, self.contents[path]) for path, owner in self.owners.items() if owner in owners
        }

    def whole_state(self) -> str:
        """A digest of all that the repository holds, or nothing if that is not known."""
        if self._latest is None:
            return ""
        repository, snapshot = self._latest
        try:
            return repository.content_digest(snapshot)
        except GitError as error:
            self.doubt = str(error)
            return ""

    def look_again(self) -> bool:
        """After a run of the check. Says whether that changed any file."""
        if self._latest is None:
            return False
        repository, before = self._latest
        try:
            after = repository.snapshot(like=before)
            changed = repository.changes(before, after)
        except GitError as error:
            self.doubt = str(error)
            return False
        self._latest = repository, after
        self.by_check |= changed
        return bool(changed)

    def _compare(self, root: Path, work: Work, before: Snapshot, environment: Mapping[str, str]) -> None:
        try:
            repository = _repository(root, environment)
            after = repository.snapshot(like=before)
            changed = repository.changes(before, after)
        except GitError as error:
            self.doubt = str(error)
            return
        self._latest = repository, after
        self.contents = {path: content for path, content in changed.items() if work.by_check.get(path) != content}


def _repository(root: Path, environment: Mapping[str, str]) -> Repository:
    return Repository(root, environment, trusted=bool(approval_of(root, places(environment).state).checks))
