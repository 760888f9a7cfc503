"""Diagnoses that one printed line proves."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from loopwarden.engine.diagnoses.catalogue import Finding
from loopwarden.engine.observations import Diagnosis
from loopwarden.redact import name_excerpt, quoted


class Row(NamedTuple):
    finding: Finding
    wording: str  # a pattern, in which case does not matter
    fact: str  # `{}` stands for the first group that has matched


def first_that_fits(rows: Iterable[Row], text: str) -> Diagnosis | None:
    for row in rows:
        if found := re.search(row.wording, text, re.IGNORECASE):
            subject = next(filter(None, found.groups()), "")
            return row.finding.says(row.fact.format(named(subject)))
    return None


def named(subject: str) -> str:
    """A path or a name from the run, fit to stand in a fact."""
    return quoted(name_excerpt(subject))
