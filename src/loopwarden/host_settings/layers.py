"""Which of a host's settings files decides a key."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from loopwarden.decoding.fields import Record, mapping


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


def deciding_layer(layers: Sequence[Layer], *keys: str) -> Layer | None:
    """The last of the layers that sets this key. They are given from the weakest to the strongest."""
    return next((layer for layer in reversed(layers) if layer.get(*keys) is not None), None)


def layer_that_sets(value: bool, layers: Sequence[Layer], *keys: str) -> Layer | None:
    """The deciding layer, if it gives the key this value."""
    layer = deciding_layer(layers, *keys)
    if layer and layer.get(*keys) is value:
        return layer
    return None
