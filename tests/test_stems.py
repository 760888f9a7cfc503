import re
from importlib import import_module

import pytest
from hypothesis import HealthCheck, given, settings, strategies

from loopwarden.engine.observing import attempts, obstacles
from loopwarden.places import PACKAGE
from loopwarden.regexes import regex
from loopwarden.stems import Sieved, has_any

LETTERS = strategies.characters(codec="ascii") | strategies.sampled_from("✗✘❌…→")


def sieves():
    for path in sorted(PACKAGE.rglob("*.py")):
        if "Sieved(" in path.read_text():
            module = import_module(".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts))
            for name, value in vars(module).items():
                for key, each in value.items() if isinstance(value, dict) else [("", value)]:
                    if isinstance(each, Sieved):
                        yield pytest.param(each.pattern, each.stems, id=f"{path.stem} {name} {key}")
    yield pytest.param(attempts._NO_VERBS, attempts._NO_VERB_STEMS, id="attempts _NO_VERBS")
    codes = tuple(map(str, range(400, 600)))
    yield pytest.param(obstacles._STATUS, codes, id="obstacles _STATUS")


@pytest.mark.parametrize(("pattern", "stems"), list(sieves()))
@settings(max_examples=150, suppress_health_check=list(HealthCheck))
@given(data=strategies.data())
def test_every_match_of_a_pattern_holds_one_of_its_stems(pattern, stems, data):
    compiled = re.compile(pattern.pattern, pattern.flags)
    text = data.draw(strategies.from_regex(compiled, alphabet=LETTERS))
    assert has_any(compiled.search(text)[0].lower(), stems)


def test_a_sieved_pattern_is_tried_only_where_a_stem_stands():
    sieved = Sieved(regex("fail|error", re.IGNORECASE), "fail")
    assert sieved.search("It FAILED")[0] == "FAIL"
    assert sieved.search("error") is None
