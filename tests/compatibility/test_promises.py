"""The names and routes of a release keep working. The lists beside this file only ever grow."""

from compatibility.observed import HERE, routes
from compatibility.surface import surface


def test_every_released_name_is_still_there_and_no_new_argument_is_required():
    released = set((HERE / "released.txt").read_text().splitlines())
    present = set(surface())
    assert released - present == set()
    demanding = [line for line in present - released if line.endswith("required")]
    assert [line for line in demanding if line.partition("(")[0] in released] == []


def test_every_released_route_still_answers_with_its_keys(user):
    released = set((HERE / "routes-1.txt").read_text().splitlines())
    assert released - routes(user) == set()
