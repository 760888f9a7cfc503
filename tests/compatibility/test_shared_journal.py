"""The first release sets a journal aside if it cannot decode an entry or a snapshot. Format 1 must hold none."""

import json

import msgspec
from compatibility.observed import HERE

from loopwarden.live.journal.database import FORMAT
from loopwarden.live.journal.entries import Entry
from loopwarden.views.snapshot import LiveRun


def test_format_1_holds_no_value_that_the_first_release_would_refuse():
    _, now = msgspec.json.schema_components([Entry, LiveRun])
    now["SeenCall"] = now["StoredCall"]  # as the first release named it
    released = json.loads((HERE / "values-1.json").read_text())
    added = {
        field: set(choices(now[struct]["properties"][name])) - set(values)
        for field, values in released.items()
        for struct, name in [field.split(".")]
    }
    assert FORMAT > 1 or {field: values for field, values in added.items() if values} == {}


def choices(schema):
    """The fixed values anywhere in a field's schema."""
    if isinstance(schema, dict):
        yield from schema.get("enum", ())
        schema = list(schema.values())
    for part in schema if isinstance(schema, list) else ():
        yield from choices(part)
