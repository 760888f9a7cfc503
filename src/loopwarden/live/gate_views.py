"""The gates' part of a snapshot."""

from pathlib import Path
from typing import get_args

import msgspec
from msgspec.structs import replace

from loopwarden.gates.ledger import Ledger
from loopwarden.gates.stamps import Stage, stamps
from loopwarden.gates.unverified import has_unchecked_work
from loopwarden.places import project_of
from loopwarden.views.snapshot import CheckView, EditView, Gates, LiveRun, StageView

_LISTED = 50


def gates_of(ledger: Ledger) -> Gates:
    return Gates(
        stage=_own_stage(ledger),
        checks=msgspec.convert(list(ledger.checks.values()), list[CheckView], from_attributes=True),
        decisions=msgspec.convert(list(ledger.decisions), list[CheckView], from_attributes=True),
        refused_edits=msgspec.convert(list(ledger.refused_edits), list[EditView], from_attributes=True),
        outside_scope=list(ledger.outside_scope)[-_LISTED:],
        repositories=list(ledger.repositories),
        has_unchecked_work=any(has_unchecked_work(ledger, root) for root in ledger.open_work),
    )


def with_stamped_stage(run: LiveRun) -> LiveRun:
    """Stages are read from the workspace when they are shown. Another's shows only while the run has none."""
    if not run.project:
        return run
    stages = [
        StageView(stamp.text, foreign=not stamp.is_by(run.id, run.thread), time=stamp.time)
        for stamp in stamps(project_of(Path(run.project)), "stage")
        if stamp.text in get_args(Stage)
    ]
    if run.gates.stage:
        stages.insert(0, run.gates.stage)
    best = max(stages, key=lambda stage: (not stage.foreign, stage.time), default=None)
    return replace(run, gates=replace(run.gates, stage=best))


def _own_stage(ledger: Ledger) -> StageView | None:
    if ledger.stage is None:
        return None
    return StageView(ledger.stage.text, foreign=False, time=ledger.stage.time)
