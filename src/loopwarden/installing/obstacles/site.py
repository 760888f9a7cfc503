"""What the checks of all hosts share: where the agent would start, and layers of settings."""

import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from loopwarden.decoding.fields import Record, mapping


class Obstacle(NamedTuple):
    text: str
    fix: str
    # "broken": hooks do not run, and that needs mending.
    # "idle": they would not run here and now, but nothing is wrong.
    # "caveat": they run, with an exception that is worth knowing.
    effect: Literal["broken", "idle", "caveat"] = "broken"


class Site(NamedTuple):
    """One installation, seen from the folder in which the agent would start."""

    folder: Path
    root: Path  # of the folder's repository, or else the folder itself
    for_project: bool  # installed in the root, and not for the user
    environment: Mapping[str, str]

    def main_checkout(self) -> Path:
        """The root, unless that is a linked worktree of another checkout."""
        if not (self.root / ".git").is_file():
            return self.root
        with suppress(OSError, ValueError, subprocess.SubprocessError):
            command = ["git", "rev-parse", "--git-common-dir"]
            done = subprocess.run(
                command, cwd=self.root, env=self.environment, capture_output=True, text=True, timeout=10, check=True
            )
            shared = (self.root / done.stdout.rstrip("\n")).resolve()
            if shared.name == ".git":
                return shared.parent
        return self.root


class Layer(NamedTuple):
    """One of a host's settings files."""

    path: Path
    values: Record

    def get(self, *keys: str) -> object:
        return mapping(self.values, *keys[:-1]).get(keys[-1])


def deciding_layer(layers: Sequence[Layer], *keys: str) -> Layer | None:
    """The last of the layers that sets this key. They are given from the weakest to the strongest."""
    return next((layer for layer in reversed(layers) if layer.get(*keys) is not None), None)


def layer_that_sets(value: bool, layers: Sequence[Layer], *keys: str) -> Layer | None:
    """The deciding layer, if it gives the key this value."""
    layer = deciding_layer(layers, *keys)
    return layer if layer and layer.get(*keys) is value else None


def is_on(variable: object) -> bool:
    return str(variable).strip().lower() in ("1", "true", "yes", "on")
