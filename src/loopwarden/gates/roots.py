"""Which repositories of a run have gates, and which copy of each declaration holds."""

from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path

from loopwarden.gates import scope
from loopwarden.gates.declaration import Declaration, declared
from loopwarden.gates.entries import GateEntry, Pinned
from loopwarden.gates.ledger import Ledger
from loopwarden.gates.ownership import was_touched
from loopwarden.gates.repository import submodules_of
from loopwarden.gates.trust import approval_of
from loopwarden.places import places, repository_root
from loopwarden.settings import PROJECT_FILE


class Roots:
    """It lasts for one hook, and adds to the run's ledger."""

    def __init__(
        self,
        ledger: Ledger,
        add: Callable[[GateEntry], None],
        run: str,
        find_project: Callable[[], Path],
        environment: Mapping[str, str],
        now: float,
    ) -> None:
        self.ledger, self.add = ledger, add
        self.now = now
        self.mistakes: list[str] = []
        self._run = run
        self._find_project = find_project
        self._environment = environment
        self._declarations: dict[Path, Declaration] = {}

    @cached_property
    def project(self) -> Path:
        """The folder that the run started in. Finding it costs time, and most hooks after a call have no use for it."""
        return self._find_project()

    def declared(self, root: Path) -> Declaration:
        if root not in self._declarations:
            self._declarations[root] = declared(root, self._environment)
        return self._declarations[root]

    def root_of(self, path: Path) -> Path | None:
        return repository_root(path) or (self.project if path.is_relative_to(self.project) else None)

    def gated_roots(self, path: Path) -> list[Path]:
        """The innermost repository owns a path, but a submodule is also a part of the repository around it."""
        roots = list(filter(None, [self.root_of(path)]))
        while roots and (outer := repository_root(roots[-1].parent)) and outer != roots[-1]:
            if roots[-1].relative_to(outer).as_posix() not in submodules_of(outer):
                break
            roots.append(outer)
        return [root for root in roots if self._is_gated(root)]

    def scope_of(self, root: Path) -> scope.Patterns | None:
        for_task = scope.task_scope(places(self._environment).state, root, self._run)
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
            now = self.declared(root)
            if now.mistakes or (now.check_digest, now.scope) == (gated.pinned.check, gated.pinned.scope):
                continue
            own_places = places(self._environment)
            approval = approval_of(root, own_places.state)
            approved = approval.scope == now.scope and now.check_digest in approval.checks
            left_so_by_agent = now.digest == gated.declared
            files = (root / PROJECT_FILE, own_places.settings_file)
            changed_by_agent = not gated.is_idle and any(was_touched(file, root, gated.work) for file in files)
            if approved or not (left_so_by_agent or changed_by_agent):
                self._pin(root)

    def _is_gated(self, root: Path) -> bool:
        if str(root) not in self.ledger.repositories:
            declaration = self.declared(root)
            self.mistakes += declaration.mistakes
            if declaration.check or declaration.is_broken or self.scope_of(root) is not None:
                self._pin(root)
        return str(root) in self.ledger.repositories

    def _pin(self, root: Path) -> None:
        declaration = self.declared(root)
        self.add(Pinned(str(root), declaration.check_digest, declaration.scope, self.now))
