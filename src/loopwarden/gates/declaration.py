"""What a repository's settings ask of the gates."""

from pathlib import Path

from msgspec import Struct

from loopwarden.gates.ledger import declaration_digest
from loopwarden.gates.scope import Patterns
from loopwarden.gates.trust import approval_of, digest_of
from loopwarden.settings import PROJECT_FILE, Check, Settings, file_layer


class Declaration(Struct, frozen=True):
    check: Check | None
    check_digest: str | None  # a field, since a check that has been through JSON can have another
    scope: Patterns | None
    mistakes: list[str]
    is_broken: bool  # a mistake has cost it a gate

    @property
    def digest(self) -> str:
        return declaration_digest(self.check_digest, self.scope)


def declared(root: Path, settings: Settings, state_folder: Path) -> Declaration:
    """`settings` are those that hold in the root. While its file is broken, the scope that was last approved holds."""
    own_file = file_layer(root / PROJECT_FILE)
    scope = scope_in(settings)
    if own_file.mistakes and "scope" not in own_file.values:
        approved = approval_of(root, state_folder).scope
        if approved is not None:
            scope = approved
    has_lost_scope = "scope" in own_file.lost_keys and scope is None
    return Declaration(
        check=settings.check,
        check_digest=digest_of(settings.check) if settings.check else None,
        scope=scope,
        mistakes=own_file.mistakes,
        is_broken=has_lost_scope or "check" in own_file.lost_keys,
    )


def scope_in(settings: Settings) -> Patterns | None:
    if settings.scope is None:
        return None
    return settings.scope.paths
