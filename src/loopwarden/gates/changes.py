"""What a turn has changed in one repository, and whose each change is."""

from collections.abc import Container, Mapping
from pathlib import Path

from loopwarden.gates.entries import Baselined, RepositoryState
from loopwarden.gates.file_names import path_of
from loopwarden.gates.git import GitError
from loopwarden.gates.ownership import Owner, owner_of
from loopwarden.gates.repository import Repository, submodules_of
from loopwarden.gates.shortcuts.outlines import failing_tests, outlines_to_keep
from loopwarden.gates.trust import approval_of
from loopwarden.gates.turn import TurnInRepository
from loopwarden.gates.work import Work
from loopwarden.places import places, repository_root

_NO_BASELINE = "no baseline was recorded"


def baseline(root: str, environment: Mapping[str, str]) -> Baselined:
    try:
        state = _repository(Path(root), environment).state()
    except GitError as error:
        return Baselined(root, None, str(error))
    return Baselined(root, state, outlines=outlines_to_keep(Path(root), state.dirty), failing=failing_tests(Path(root)))


class Changes:
    def __init__(
        self, here: TurnInRepository, roots_with_check: Container[str], environment: Mapping[str, str]
    ) -> None:
        root = Path(here.root)
        self.doubt = ""  # why git cannot tell all that changed; any method that runs git can set it
        self.by_check: dict[str, str] = {}
        self._latest: tuple[Repository, RepositoryState] | None = None
        self.contents = self._since_baseline(root, here.work, environment)
        self.owners: dict[str, Owner] = {
            path: owner_of(path, content, root, here.work, here.others) for path, content in self.contents.items()
        }
        self._under_check = {path for path in self.contents if _is_under_check(path, root, roots_with_check)}

    def of(self, *owners: Owner) -> dict[str, str]:
        """Return the paths that these owners changed, with their content as the check has left it."""
        return {
            path: self.by_check.get(path, self.contents[path]) for path, owner in self.owners.items() if owner in owners
        }

    def under_check(self, *owners: Owner) -> dict[str, str]:
        """Return those of these owners' changes for which this repository's check answers."""
        return {path: content for path, content in self.of(*owners).items() if path in self._under_check}

    def whole_state(self) -> str:
        """Return a digest of all that the repository holds, or nothing if that is not known."""
        if self._latest is None:
            return ""
        repository, state = self._latest
        try:
            return repository.content_digest(state)
        except GitError as error:
            self.doubt = str(error)
            return ""

    @property
    def repository(self) -> Repository | None:
        """This is None where nothing could be compared with a baseline."""
        return self._latest[0] if self._latest else None

    def look_again(self) -> bool:
        """Note the files that a run of the check has changed, and say whether there are any."""
        if self._latest is None:
            return False
        try:
            changed = self._compare(*self._latest)
        except GitError as error:
            self.doubt = str(error)
            return False
        self.by_check |= changed
        return bool(changed)

    def _since_baseline(self, root: Path, work: Work, environment: Mapping[str, str]) -> dict[str, str]:
        if work.baseline is None:
            self.doubt = _NO_BASELINE
            return {}
        if work.baseline.state is None:
            self.doubt = work.baseline.error
            return {}
        if work.missed_start:
            self.doubt = _NO_BASELINE
        try:
            changed = self._compare(_repository(root, environment), work.baseline.state)
        except GitError as error:
            self.doubt = str(error)
            return {}
        return {path: content for path, content in changed.items() if work.by_check.get(path) != content}

    def _compare(self, repository: Repository, before: RepositoryState) -> dict[str, str]:
        after = repository.state(before)
        changed = repository.changes(before, after)
        self._latest = repository, after
        return changed


def _repository(root: Path, environment: Mapping[str, str]) -> Repository:
    approval = approval_of(root, places(environment).state)
    return Repository(root, environment, trusted=bool(approval.checks))


def _is_under_check(path: str, root: Path, roots_with_check: Container[str]) -> bool:
    """A nested repository stands alone, and so does a submodule that has a check of its own."""
    inner = repository_root(path_of(root, path).parent)
    is_nested = inner is not None and root in inner.parents
    if not is_nested:
        return True
    if str(inner) in roots_with_check:
        return False
    return any(path.startswith(f"{folder}/") for folder in submodules_of(root))
