"""Which of a host's settings files decides a key."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from loopwarden.decoding.fields import Record, mapping
from loopwarden.host_settings.reading import read_settings


class Layer(NamedTuple):
    """One of a host's settings files."""

    path: Path
    values: Record

    def get(self, *keys: str) -> object:
        return mapping(self.values, *keys[:-1]).get(keys[-1])

    def lists(self, item: str, *keys: str) -> bool:
        """Whether the key holds a list with this item."""
        value = self.get(*keys)
        return isinstance(value, list) and item in value


def layer_in(path: Path) -> Layer:
    """Of a JSON file that may have comments, or be missing. Raises `InstallError`."""
    return Layer(path, read_settings(path)[1].value)


def deciding_layer(layers: Sequence[Layer], *keys: str) -> Layer | None:
    """The last of the layers that sets this key. They are given from the weakest to the strongest."""
    return next((layer for layer in reversed(layers) if layer.get(*keys) is not None), None)


def layer_that_sets(value: bool, layers: Sequence[Layer], *keys: str) -> Layer | None:
    """The deciding layer, if it gives the key this value."""
    layer = deciding_layer(layers, *keys)
    if layer and layer.get(*keys) is value:
        return layer
    return None


def trust_level(folder: Path, rules: Layer) -> object:
    """Of the rules that cover the folder, the one with the longest path decides. Each is a path and its level."""
    for path in sorted(rules.values, key=len, reverse=True):
        level = rules.values[path]
        covered = Path(path).parent if level == "TRUST_PARENT" else Path(path)
        if folder.resolve().is_relative_to(covered.resolve()):
            return level
    return None
