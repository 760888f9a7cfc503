"""Which repositories of a run have gates, and which copy of each declaration holds."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from loopwarden.gates import scope
from loopwarden.gates.declaration import Declaration, declared
from loopwarden.gates.entries import GateEntry, Pinned
from loopwarden.gates.ledger import Gated, Ledger
from loopwarden.gates.ownership import was_touched
from loopwarden.gates.repository import submodules_of
from loopwarden.gates.trust import approval_of
from loopwarden.places import Places, repository_root
from loopwarden.settings import PROJECT_FILE, Settings


class Roots:
    """This is the gates' view of a run. It lasts for one hook, and adds to the run's ledger."""

    def __init__(
        self,
        *,
        run: str,
        ledger: Ledger,
        add: Callable[[GateEntry], None],
        find_project: Callable[[], Path],
        settings_of: Callable[[Path], Settings],
        places: Places,
        now: float,
    ) -> None:
        self.run = run
        self.ledger = ledger
        self.add = add
        self.now = now
        self.mistakes: list[str] = []
        self.receipts: list[str] = []  # for the agent
        self._find_project = find_project
        self._settings_of = settings_of
        self._places = places
        self._declarations: dict[Path, Declaration] = {}

    @cached_property
    def project(self) -> Path:
        """The run started in this folder. Finding it costs time, and most hooks after a call have no use for it."""
        return self._find_project()

    def declared(self, root: Path) -> Declaration:
        if root not in self._declarations:
            self._declarations[root] = declared(root, self._settings_of(root), self._places.state)
        return self._declarations[root]

    def root_of(self, path: Path) -> Path | None:
        """Outside any repository, the project counts as one."""
        if root := repository_root(path):
            return root
        if path.is_relative_to(self.project):
            return self.project
        return None

    def gated_roots(self, path: Path) -> list[Path]:
        """The innermost repository owns a path, but a submodule is also a part of the repository around it."""
        gated = []
        root = self.root_of(path)
        while root:
            if self._is_gated(root):
                gated.append(root)
            root = _superproject_of(root)
        return gated

    def scope_of(self, root: Path) -> scope.Patterns | None:
        for_task = scope.task_scope(self._places.state, root, self.run)
        if for_task is not None:
            return for_task
        gated = self.ledger.repositories.get(str(root))
        if gated and gated.pinned.scope is not None:
            return gated.pinned.scope
        return self.declared(root).scope

    def follow_the_person(self) -> None:
        """Take up a changed declaration, unless the agent changed it and the person has not approved that."""
        for name, gated in self.ledger.repositories.items():
            root = Path(name)
            declaration = self.declared(root)
            is_unchanged = (declaration.check_digest, declaration.scope) == (gated.pinned.check, gated.pinned.scope)
            if is_unchanged or declaration.mistakes:
                continue
            if self._is_approved(root) or not self._is_agents_change(root, gated):
                self._pin(root)

    def _is_approved(self, root: Path) -> bool:
        declaration, approval = self.declared(root), approval_of(root, self._places.state)
        return approval.scope == declaration.scope and declaration.check_digest in approval.checks

    def _is_agents_change(self, root: Path, gated: Gated) -> bool:
        if self.declared(root).digest == gated.declared:  # as the agent left it at the end of a turn
            return True
        if gated.is_idle:
            return False
        return any(was_touched(file, root, gated.work) for file in (root / PROJECT_FILE, self._places.settings_file))

    def _is_gated(self, root: Path) -> bool:
        """A repository's declaration is pinned when it is first found to have a gate."""
        if str(root) in self.ledger.repositories:
            return True
        declaration = self.declared(root)
        self.mistakes += declaration.mistakes
        may_have_check = declaration.check is not None or declaration.is_broken
        if may_have_check or self.scope_of(root) is not None:
            self._pin(root)
            return True
        return False

    def _pin(self, root: Path) -> None:
        declaration = self.declared(root)
        self.add(Pinned(str(root), declaration.check_digest, declaration.scope, self.now))


def _superproject_of(root: Path) -> Path | None:
    """Return the repository that has this one as a submodule."""
    outer = repository_root(root.parent)
    if outer is None or outer == root:
        return None
    if root.relative_to(outer).as_posix() in submodules_of(outer):
        return outer
    return None
