"""The gates' part of a snapshot."""

from pathlib import Path
from typing import get_args

import msgspec
from msgspec.structs import replace

from loopwarden.gates.ledger import Ledger
from loopwarden.gates.stamps import Stage, stamps
from loopwarden.places import project_of
from loopwarden.views.snapshot import CheckView, EditView, Gates, LiveRun, StageView

_LISTED = 50


def gates_of(ledger: Ledger) -> Gates:
    return Gates(
        stage=StageView(ledger.stage.text, False, ledger.stage.time) if ledger.stage else None,
        checks=msgspec.convert(list(ledger.checks.values()), list[CheckView], from_attributes=True),
        decisions=msgspec.convert(ledger.decisions, list[CheckView], from_attributes=True),
        refused_edits=msgspec.convert(ledger.refused_edits, list[EditView], from_attributes=True),
        outside_scope=ledger.outside_scope[-_LISTED:],
        repositories=list(ledger.repositories),
    )


def with_stamped_stage(run: LiveRun) -> LiveRun:
    """Stages are read from the workspace when they are shown. Another's shows only while the run has none."""
    if not run.project:
        return run
    found = stamps(project_of(Path(run.project)), "stage")
    stages = [
        StageView(stamp.text, not stamp.is_by(run.id, run.thread), stamp.time)
        for stamp in found
        if stamp.text in get_args(Stage)
    ]
    best = max(
        filter(None, [run.gates.stage, *stages]), key=lambda stage: (not stage.foreign, stage.time), default=None
    )
    return replace(run, gates=replace(run.gates, stage=best))
