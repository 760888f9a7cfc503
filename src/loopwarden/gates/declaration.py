"""What a repository's settings ask of the gates."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from loopwarden.gates.ledger import declaration_digest
from loopwarden.gates.scope import Patterns
from loopwarden.gates.trust import approval_of, digest_of
from loopwarden.places import places
from loopwarden.settings import PROJECT_FILE, Check, file_layer, lenient_settings


class Declaration(NamedTuple):
    check: Check | None
    scope: Patterns | None
    mistakes: list[str]
    is_broken: bool  # a mistake has cost it a gate

    @property
    def check_digest(self) -> str | None:
        return digest_of(self.check) if self.check else None

    @property
    def digest(self) -> str:
        return declaration_digest(self.check_digest, self.scope)


def declared(root: Path, environment: Mapping[str, str]) -> Declaration:
    settings, _ = lenient_settings(root, environment)
    own = file_layer(root / PROJECT_FILE)
    scope = settings.scope.paths if settings.scope else None
    if own.mistakes and "scope" not in own.values:
        approved = approval_of(root, places(environment).state).scope
        scope = scope if approved is None else approved
    is_broken = "check" in own.lost_keys or ("scope" in own.lost_keys and scope is None)
    return Declaration(settings.check, scope, own.mistakes, is_broken)
